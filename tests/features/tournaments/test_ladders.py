"""Ladders."""

import pytest

from tests.support.tournaments import ORGANISER, Members, to, words

pytestmark = pytest.mark.sqlite_only  # test_anything_goes runs this SQL on PostgreSQL too


@pytest.fixture
def members(club):
    members = Members(club, 5)
    members.open("ladder evoq at-once 1")
    return members


def test_a_challenger_who_wins_takes_the_losers_place(members):
    mails = members.send("Ed", "climb")
    assert 'Ed challenges you for your place in "Spring Cup"' in words("Bo", mails)
    assert len(to("Ed", mails)) == 1
    assert "Ed climbs to place 2 on the ladder." in words("Bo", members.beat("Ed", "Bo"))
    assert members.table() == [(1, "Ada", 0), (2, "Ed", 1), (3, "Bo", 0), (4, "Cy", 0), (5, "Di", 0)]
    assert [members.records()[0].tags[tag] for tag in ("Event", "Round")] == ["Spring Cup", "-"]

    members.send(ORGANISER, "tournament score 1 1 draw")
    assert members.order() == members.names


def test_the_same_challenger_waits_a_week_and_the_loser_does_not(members):
    members.send("Bo", "climb 1 ada")
    members.beat("Ada", "Bo")
    members.club.after(days=6)
    assert "can challenge them again from" in members.refused("Bo", "climb 1 Ada")
    members.club.after(days=1)
    members.send("Bo", "climb 1")
    members.beat("Bo", "Ada")
    members.send("Ada", "climb 1")
    assert members.game_of("Ada", "Bo")


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("Bo", "vacation 5", "Bo is on vacation until"),
        ("Bo", "climb 1", "Bo has as many games on this ladder as it allows"),
        ("Bo", "block Ed", "Bo cannot be challenged at present."),
        ("Bo", "stop", "Bo cannot be challenged at present."),
    ],
)
def test_the_highest_who_is_free_defends(members, name, text, reason):
    members.send(name, text)
    assert reason in members.refused("Ed", "climb 1 Bo")
    members.send("Ed", "climb 1")
    assert members.game_of("Ed", "Cy")


def test_challenges_that_cannot_be(members):
    assert "Ada is not among the three players just above you." in members.refused("Ed", "climb 1 Ada")
    assert "Ed is not among" in members.refused("Di", "climb 1 Ed")
    assert "at the top" in members.refused("Ada", "climb 1")
    assert "You are not in tournament 1." in members.refused(ORGANISER, "climb 1")
    assert "Zed" in members.refused("Ed", "climb 1 Zed")
    members.send("Ed", "climb 1 Di")
    assert "You are playing Di on this ladder already." in members.refused("Ed", "climb 1 Di")
    assert "Finish one first." in members.refused("Ed", "climb 1")


def test_an_address_names_a_defender_and_a_refusal_does_not_say_whose_it_is(members):
    members.send("Cy", "vacation 5")
    assert "cy@example.com is on vacation" in members.refused("Ed", "climb 1 cy@example.com")
    for address in ("ada@example.com", "nobody@example.com"):
        assert f"{address} is not among the three" in members.refused("Ed", f"climb 1 {address}")
    members.send("Ed", "climb 1 di@example.com")
    assert members.game_of("Ed", "Di")


def test_a_no_show_leaves_the_ladder_and_the_challenger_gains_nothing(members):
    members.send("Ed", "climb 1 Bo")
    game = members.game_of("Ed", "Bo")
    members.move(game, game.white.name == "Ed")
    members.club.run()
    assert "You are off the ladder" in words("Bo", members.club.after(days=8))
    assert members.table() == [(1, "Ada", 0), (2, "Cy", 0), (3, "Di", 0), (4, "Ed", 0)]
    assert "in place 5" in words("Bo", members.send("Bo", "join 1"))
    assert members.order() == ["Ada", "Cy", "Di", "Ed", "Bo"]


def test_a_ladder_runs_at_once_and_finishes_at_its_end_date(members):
    assert members.send(ORGANISER, "tournament start 1")[0].kind == "info"
    members.send("Bo", "climb")
    members.beat("Bo", "Ada")
    assert members.json()["status"] == "running"
    assert "The winner is Bo." in words("Ed", members.club.after(days=366))
    assert "is over" in members.refused("Ed", "climb 1")


def test_a_ladder_may_wait_for_its_players(club):
    members = Members(club, 4)
    members.open("ladder evoq players 3", joining=["Ada", "Bo"])
    assert "has not started" in members.refused("Bo", "climb")
    assert '"climb 1"' in words("Bo", members.send("Cy", "join"))
    members.send("Di", "join")
    assert (members.json()["status"], members.order()) == ("running", members.names)
