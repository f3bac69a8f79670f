"""The operator's commands and the metrics."""

import shlex

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from pbem.cli import main
from pbem.mail.pipeline import screening
from pbem.play.queues import backlog
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, CY, reply, write
from tests.support.process import PATIENCE, ROOT, free_port

TOKEN = "a token for the metrics"


def test_a_ban_silences_an_account_both_ways(club):
    ada, bo = club.start()
    club.store(reply(bo, "seek evoq"))
    club.worker.handle_next()
    assert club.pbem("ban", "BO@example.net").output == "Banned: bo@example.net.\n"
    assert "bo@example.net (banned)" in club.pbem("player", "show", "bo").output
    assert (club.reply(bo, "resign"), club.deliver(write(BO, "start")), club.rows("seeks")) == ([], [], [])
    assert kinds(club.reply(ada, "C@e3")) == ["receipt"]
    assert "Lift the ban" in club.pbem("player", "address", "Bo", "bo@example.com").output
    club.pbem("unban", "Bo")
    assert "turn" in kinds(club.reply(bo, "games"))


def test_an_address_with_no_account_can_be_banned(club):
    club.pbem("ban", "cy@example.org")
    assert club.deliver(write(CY, "help")) == []


def test_rename(club):
    ada, _ = club.start()
    assert "is taken" in club.pbem("player", "rename", "ada", "BO").output
    assert club.pbem("player", "rename", "ada@example.com", "Zed").exit_code == 0
    assert "from Ada to Zed" in club.run()[0].text
    assert club.reply(ada, "C@e3")[1].message["Subject"] == "EVOQ! game 1: Zed vs Bo"


def test_a_new_address_gets_the_games_and_the_old_one_loses_them(club):
    old, _ = club.start()
    assert "another player" in club.pbem("player", "address", "Ada", "bo@example.net").output
    club.pbem("player", "address", "Ada", "ada@example.org")
    _, turn = club.run()
    assert (turn.to, kinds(club.reply(old, "resign"))) == ("ada@example.org", ["refused"])
    assert kinds(club.reply(turn, "C@e3")) == ["receipt", "turn"]


@pytest.mark.parametrize(("command", "result", "rated"), [("decide 1 0-1", "0-1", 2), ("cancel 1", "*", 0)])
def test_a_game_is_ended_once(club, command, result, rated):
    club.play(club.start(), "C@e3", "C@e7")
    assert club.pbem("game", *command.split()).exit_code == 0
    assert kinds(club.run()) == ["finished"] * 2
    assert "is over" in club.pbem("game", *command.split()).output
    assert f"Rated games: {rated // 2}." in club.pbem("rebuild-ratings").output
    assert (club.game().result, len(club.rows("ratings"))) == (result, rated)


@pytest.mark.parametrize(
    "command", ["ban a@", "ban nobody", "player show x@y.org", "game cancel 9", "mail drop in-1"]
)
def test_what_does_not_exist_gets_one_line(club, command):
    result = club.pbem(*command.split())
    assert (result.exit_code, len(result.output.splitlines())) == (1, 1)


def test_dropping_a_set_aside_mail_lets_its_clock_run_out(club, monkeypatch):
    ada, _ = club.start()
    with monkeypatch.context() as broken:
        broken.setattr(screening, "answering", None)
        club.reply(ada, "C@e3")
    assert "so it stays" in club.pbem("mail", "drop", "in-4", "in-1").output
    assert club.after(days=8) == []
    club.pbem("mail", "drop", "in-4")
    assert kinds(club.after(days=6, hours=23)) == ["reminder"]
    assert kinds(club.after(hours=2)) == ["finished"] * 2


def test_dropping_a_mail_that_could_not_be_drawn_lets_its_readers_clock_run(club, monkeypatch):
    ada, _ = club.start()
    with monkeypatch.context() as broken:
        broken.setattr("notation.to_png", None)
        club.reply(ada, "C@e3")
    club.pbem("mail", "drop", *(f"out-{row.id}" for row in club.rows("outbox")[-2:]))
    assert kinds(club.after(days=8)) == ["finished"] * 2


def test_a_retry_never_reopens_a_mail_that_was_handled_meanwhile(club):
    club.store(write(ADA, "help"))
    with club.database.read() as db:
        (entry,) = backlog.items(db, backlog.NEEDING_ATTENTION, 9)
    club.run()
    with club.database.write() as db:
        backlog.retry(db, entry, club.now)
    assert club.run() == []


def test_metrics_are_off_by_default_and_need_their_token(club, new_club):
    assert club.site.get("/metrics").status_code == 404
    club = new_club(PBEM_METRICS_TOKEN=TOKEN)
    assert club.site.get("/metrics", headers={"Authorization": "Bearer é"}).status_code == 401
    ada, bo = club.start()
    club.reply(ada, "C@e9")
    bounce = write("MAILER-DAEMON@example.net", "Action: failed", To=bo.return_path)
    club.deliver(bounce, envelope_sender="")
    club.store(reply(ada, "C@e3"))
    club.wait(seconds=90)
    text = club.site.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    values = {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert [values[f"pbem_queue_{what}", "inbox", "waiting"] for what in ("depth", "age_seconds")] == [1, 90]
    assert (values["pbem_refusals_total",], values["pbem_bounces_total",]) == (1, 1)


def test_a_database_out_of_reach_gets_one_line(launch):
    server = launch("pbem", "serve", DATABASE_URL=f"postgres://club:secret@127.0.0.1:{free_port()}/pbem")
    assert server.expect("Error: The database cannot be used")
    assert (server.process.wait(PATIENCE), "secret" in server.output, server.output.count("\n")) == (
        1,
        False,
        1,
    )


@pytest.mark.parametrize(
    ("set_up", "url", "reason"),
    [
        ("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0", "{}latin", "encoding is LATIN1"),
        ("CREATE USER guest", "{}postgres?user=guest", "permission denied"),
        ("", "{}postgres?ssl=true", "invalid connection option"),
        ("", "postgresql://pbem:p@secret@127.0.0.1/pbem", "%40"),
    ],
)
def test_a_database_that_is_set_up_wrongly_gets_one_line(postgres_server, set_up, url, reason):
    server, admin = postgres_server
    admin.execute(set_up)
    result = CliRunner().invoke(main, ["migrate"], env={"DATABASE_URL": url.format(server)})
    assert (reason in result.output, "secret" in result.output, result.output.count("\n")) == (True, False, 1)


def test_the_procfiles_site_gives_one_line_too(launch):
    command = shlex.split((ROOT / "Procfile").read_text().splitlines()[0])[1:]
    site = launch(*command, PBEM_URL="x")
    assert site.expect("Error: PBEM_URL")
    assert (site.process.wait(PATIENCE), site.stop(), site.output.count("\n")) == (1, 1, 1)


@pytest.mark.sqlite_only
def test_a_url_with_other_letters_is_ascii_in_headers(new_club):
    (mail,) = new_club(PBEM_URL="https://münchen.example/zäh/").deliver(write(ADA, "help"))
    assert mail.headers["List-Unsubscribe"].startswith(
        "<https://xn--mnchen-3ya.example/z%C3%A4h/unsubscribe/"
    )
