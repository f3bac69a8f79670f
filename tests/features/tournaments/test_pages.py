"""The pages of tournaments, and where other pages show them."""

import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest

from pbem.cli.opening import DemoStarted
from pbem.play.actions.unit_of_work import UnitOfWork
from tests.support.browsing import follow, links, listed, text_of
from tests.support.tournaments import ORGANISER, Members, words

NAME = '<script>"A" \\ {0} 100%s</script> 杯'


def cross_table(page):
    rows = re.findall(r"<tr.*?</tr>", page.text.partition("<tbody>")[2].partition("</tbody>")[0], re.DOTALL)
    return [
        [unescape(re.sub("<.*?>", "", cell)) for cell in re.findall(r"<t[hd].*?</t[hd]>", row)]
        for row in rows
    ]


def test_the_cross_table_has_results_forfeits_and_live_boards(club):
    members = Members(club, 4)
    members.start("round-robin evoq at-once 1")
    members.beat("Di", "Ada")
    members.end(members.game_of("Bo", "Cy"))
    members.send("Ada", "leave 1")
    page = club.site.get("/tournaments/1")
    assert cross_table(page) == [
        ["1 Bo", "1½", "", "½", "", "+", "¾"],
        ["1 Cy", "1½", "½", "", "•", "+", "¾"],
        ["3 Di", "1", "", "•", "", "1", "0"],
        ["4 Ada", "0", "−", "−", "0", "", "0"],
    ]
    boards = re.findall(r'<img src="(/games/\d+.svg)', page.text)
    assert boards == [f"/games/{game.id}.svg" for game in members.running()]
    assert club.site.get(boards[0]).status_code == 200
    members.send("Bo", "name Bob")
    assert cross_table(club.site.get("/tournaments/1"))[0][0] == "1 Bob"
    club.start()
    assert sorted(set(listed(follow(club.site, page, "All its games")))) == [1, 2, 3, 4]
    assert len(members.records()) == 4


def test_a_ladders_page_has_its_order_its_games_and_at_last_its_winner(club):
    members = Members(club, 3)
    members.open("ladder evoq")
    members.send("Cy", "climb 1")
    members.beat("Cy", "Ada")
    members.send("Bo", "climb 1")
    members.send("Ada", "leave 1")
    page, first = club.site.get("/tournaments/1"), club.game(1)
    assert cross_table(page) == [["1", "Cy", "1"], ["2", "Bo", "0"]]
    assert re.findall(r'<img src="(/games/\d+).svg', page.text) == ["/games/2"]
    assert f"{first.white.name} vs {first.black.name} {first.result}" in text_of(page)
    members.beat("Cy", "Bo")
    club.after(days=366)
    assert "The winner is Cy." in text_of(club.site.get("/tournaments/1"))


@pytest.mark.sqlite_only
def test_a_shared_first_place_is_not_called_a_win(club):
    members = Members(club, 2)
    members.start()
    members.end(*members.running())
    shared = "First place is shared by Ada and Bo."
    assert shared in text_of(club.site.get("/tournaments/1"))
    assert "You share first place." in words("Ada", club.run())


def test_an_open_tournament_is_offered_with_a_ready_mail_and_a_private_one_is_not(club):
    members = Members(club, 1)
    members.open("round-robin evoq players 8")
    members.send(ORGANISER, "tournament new ladder evoq private named Inner Circle")
    front = club.site.get("/")
    assert links(front)["Join Spring Cup"] == "mailto:play@example.org?body=join%201"
    assert "1 of 8 players" in text_of(front)
    assert "Inner Circle" not in front.text
    everything = follow(club.site, front, "Tournaments")
    assert "Join Inner Circle" not in links(everything)
    assert "Who has joined Ada" in text_of(follow(club.site, everything, "Spring Cup"))
    assert "Join" not in links(follow(club.site, everything, "Inner Circle"))


@pytest.mark.sqlite_only
def test_a_name_stays_text(club):
    members = Members(club, 2)
    members.send(ORGANISER, f"tournament new round-robin evoq players 2 repeat named {NAME}")
    for name in members.names:
        members.send(name, "join 1")
    assert members.json()["name"] == members.records()[0].tags["Event"] == NAME
    for path in ("/", "/tournaments", "/tournaments/1", "/games/1", "/players/Ada"):
        page = club.site.get(path)
        assert NAME in unescape(page.text)
        assert "<script>" not in page.text
    assert NAME in club.sent[-1].text
    assert not [mail for mail in club.sent if "<script>" in mail.html]


def test_the_demo_has_a_finished_round_robin_and_a_ladder_whose_players_answer(club):
    for _ in range(2):
        with club.database.write() as db:
            UnitOfWork(db, club.settings, club.now).signal(DemoStarted())
    members = Members(club, 1)
    assert [(row.format, row.status) for row in club.rows("tournaments")] == [
        ("round-robin", "finished"),
        ("ladder", "running"),
    ]
    place, winner, _ = members.table()[0]
    assert f"Computer-made sample cup {place}" in text_of(club.site.get(f"/players/{winner}"))
    assert len(set(listed(club.site.get("/tournaments/2")))) == 2
    members.send("Ada", "join\nclimb")
    (game,) = members.running("Ada")
    members.move(game, game.to_move.name == "Ada")
    assert club.bot.run_next()
    assert club.game(game.id).to_move.name == "Ada"


def filled_in(club, **fields):
    return club.site.get("/tournaments/new", query_string={"format": "ladder", "game": "vocare"} | fields)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("name", ["Club private", NAME])
def test_the_form_hands_over_a_mail_that_makes_the_tournament(club, name):
    assert "Write the mail" in text_of(
        follow(club.site, club.site.get("/tournaments"), "Organise a tournament")
    )
    options = {"players": "８", "at-once": "2", "ends": "2026-12-31", "clock": "3d+1d/5d", "size": "6"}
    page = filled_in(club, name=name, repeat="yes", unrated="yes", soft="yes", **options)
    link = urlsplit(links(page)["Open it in your mail app"])
    (line,) = parse_qs(link.query)["body"]
    assert (link.path, unescape(re.search("<pre.*?>(.*)</pre>", page.text)[1])) == ("play@example.org", line)
    assert (club.rows("tournaments"), "<script>" in page.text) == ([], False)

    club.command("olga@example.com", line)
    (made,) = club.rows("tournaments")
    assert (made.name, made.format, made.starts_with, made.at_once) == (name, "ladder", 8, 2)
    assert (made.is_private, made.repeats, str(made.ends_at.date())) == (False, True, "2026-12-31")
    assert [made.terms[each] for each in ("size", "rated", "clock", "is_soft")] == [
        6,
        False,
        "3d+1d/5d",
        True,
    ]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"name": " "}, "Give the tournament a name."),
        ({"players": "1"}, "give a number from 2 to 256"),
        ({"ends": "2020-01-01"}, "must be in the future"),
        ({"clock": "fast"}, "A clock is"),
        ({"clock": "none", "soft": "yes"}, "no clock runs out"),
        ({"game": "evoq", "size": "6"}, "size"),
        ({"size": "99"}, "99"),
        ({"format": "swiss"}, "needs a format"),
        ({"players": "1", "lang": "ja"}, "256"),
    ],
)
def test_the_form_says_what_is_wrong_and_keeps_what_was_typed(club, fields, reason):
    page = filled_in(club, **{"name": "Cup", "at-once": "3"} | fields)
    fault = unescape(re.search('role="alert">(.*?)</p>', page.text)[1])
    assert (page.status_code, reason in fault, fault.isascii()) == (400, True, "lang" not in fields), fault
    assert ('name="at-once" value="3"' in page.text, "<pre" in page.text) == (True, False)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("path", ["2", "2.json", "2.pgn", "9" * 30, "1?group=5"])
def test_what_is_not_there(club, path):
    Members(club, 0).open()
    assert club.site.get(f"/tournaments/{path}").status_code == 404
