"""A player's deadlines as a calendar."""

import re
from datetime import timedelta

import pytest
from icalendar import Calendar

from pbem.mail.blame import Blame
from pbem.mail.send.transports import DeliveryError
from tests.support.mailapp import ADA


def events(club, name="Ada", query=""):
    response = club.site.get(f"/players/{name}.ics{query}")
    assert response.content_type == "text/calendar; charset=utf-8"
    return Calendar.from_ical(response.data).walk("VEVENT")


def test_each_game_that_waits_for_the_player_has_an_event_at_its_deadline(club):
    club.start("evoq white clock 3d+1d/9d")
    club.start("evoq black")
    club.play(club.start("evoq white clock none"), "C@e3", "C@e7")
    (event,) = events(club, "ada")
    assert event.decoded("dtstart") == club.game().updated_at + timedelta(days=3)
    assert (event["summary"], event["url"]) == (
        "Deadline for your move: EVOQ! game 1: Ada vs Bo",
        "https://example.org/games/1",
    )
    assert [each["url"][-1] for each in events(club, "Bo")] == ["2"]
    assert "期限" in events(club, query="?lang=ja")[0]["summary"]


def test_a_changed_deadline_updates_its_event_and_time_alone_does_not(club):
    ada, _ = club.start()

    def play_on_with_a_late_mail():
        _, bo = club.reply(ada, "C@e3")
        assert events(club) == []
        club.relay_fault = DeliveryError("421 down", Blame.RELAY)
        club.reply(bo, "C@e7")

    def deliver_it():
        club.relay_fault = None
        club.after(hours=2)

    changes = [
        lambda: club.reply(ada, "vacation 2026-03-05 to 2026-03-10"),
        lambda: club.reply(ada, "vacation off"),
        lambda: club.reply(ada, "vacation 3"),
        lambda: club.reply(ada, "vacation off"),
        play_on_with_a_late_mail,
        deliver_it,
    ]
    for change in changes:
        (before,) = events(club)
        change()
        (after,) = events(club)
        assert (after["uid"], after["dtstart"] != before["dtstart"]) == (before["uid"], True)
        assert (after["sequence"] > before["sequence"], after["dtstamp"].dt > before["dtstamp"].dt) == (
            True,
            True,
        )
    tag = club.site.get("/players/Ada.ics").headers["ETag"]
    club.after(days=1)
    assert club.site.get("/players/Ada.ics", headers={"If-None-Match": tag}).status_code == 304


@pytest.mark.sqlite_only
def test_the_players_page_and_the_list_of_games_link_to_it(club):
    ada, _ = club.start()
    club.reply(ada, "name 花子")
    listed = next(mail for mail in club.command(ADA, "games") if mail.kind == "info")
    (path,) = re.findall(r"https://example.org(/players/\S+\.ics)", listed.text)
    assert (f'href="{path}"' in club.site.get("/players/花子").text, len(events(club, "花子"))) == (True, 1)


@pytest.mark.sqlite_only
def test_an_imported_name_with_dots_keeps_its_page_and_an_unknown_one_has_no_calendar(club, tmp_path):
    record = tmp_path / "game.pgn"
    record.write_text(
        '[Variant "EVOQ"]\n[White "J. R. Phys.ics"]\n[Black "Bo"]\n[Result "1-0"]\n\n1. C@e3 1-0\n'
    )
    assert club.pbem("import", record).exit_code == 0
    assert "from imported records" in club.site.get("/players/J. R. Phys.ics").text
    assert [club.site.get(f"/players/{name}.ics").status_code for name in ("Nobody", "anonymous")] == [
        404
    ] * 2
