"""Ladders."""

import pytest

from pbem.play.accounts import mailboxes
from tests.support.browsing import text_of
from tests.support.tournaments import ORGANISER, Members, address, to, words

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


def test_the_highest_who_is_free_defends(members):
    members.send("Bo", "climb 1")
    assert "Bo has as many games on this ladder as it allows" in members.refused("Ed", "climb 1 Bo")
    members.send("Ed", "climb 1")
    assert members.game_of("Ed", "Cy")


def test_those_on_vacation_are_not_challenged_and_do_not_count_toward_the_three(members):
    members.send("Bo", "vacation 5")
    assert "Bo is on vacation until" in members.refused("Ed", "climb 1 Bo")
    members.send("Ed", "climb 1")
    assert members.game_of("Ed", "Ada")


def test_below_only_players_on_vacation_there_is_nobody_to_challenge(members):
    members.send("Ada", "vacation 5")
    assert "Ada is on vacation until" in members.refused("Bo", "climb 1")


def bounce_all_mail(members, name):
    with members.club.database.write() as db:
        mailboxes.change(db, address(name), bounces=mailboxes.BOUNCES_TO_PAUSE)


@pytest.mark.parametrize("way", ["stop", "block Di", f"block {address('Di')}", "bounces"])
def test_a_leader_who_is_out_of_reach_yields_the_place(members, way):
    members.send("Bo", "climb 1")  # being busy is no shelter
    bounce_all_mail(members, "Ada") if way == "bounces" else members.send("Ada", way)
    mails = members.send("Di", "climb 1")
    assert "Ada cannot be reached for a game, and so yields their place" in words("Di", mails)
    assert ("you have moved down to place 2" in words("Ada", mails)) == way.startswith("block")
    assert members.table() == [(1, "Di", 0), (2, "Ada", 0), (3, "Bo", 0), (4, "Cy", 0), (5, "Ed", 0)]
    assert members.running("Di") == []
    assert "Ada yielded to Di" in text_of(members.club.site.get("/tournaments/1"))


def test_a_block_gives_the_place_only_to_whoever_is_blocked(members):
    members.send("Ada", "block Di")
    members.send("Cy", "climb 1")
    assert (members.game_of("Cy", "Ada").is_running, members.order()) == (True, members.names)


@pytest.mark.parametrize("plies", [0, 2])
@pytest.mark.parametrize("way", ["leave 1", "delete account"])
def test_a_defender_who_leaves_during_a_game_loses_it_first(members, way, plies):
    members.send("Ed", "climb 1 Bo")
    members.move(members.game_of("Ed", "Bo"), plies)
    members.club.run()
    mails = members.send("Bo", way)
    mails = members.club.reply(*mails, "yes") if way == "delete account" else mails
    assert members.order() == ["Ada", "Ed", "Cy", "Di"]
    assert "You are in place 2 on the ladder." in words("Ed", mails)


def test_a_challenger_who_leaves_moves_nobody(members):
    members.send("Di", "climb 1 Bo")
    members.send("Di", "leave 1")
    assert members.order() == ["Ada", "Bo", "Cy", "Ed"]


@pytest.mark.parametrize(("plies", "order"), [(0, ["Bo", "Cy"]), (2, ["Cy", "Bo"])])
def test_a_no_shows_other_challenger_gains_only_from_a_game_that_was_played(club, plies, order):
    members = Members(club, 3)
    members.open("ladder evoq")
    members.send("Bo", "climb 1 Ada")
    members.move(game := members.game_of("Bo", "Ada"), game.white.name == "Bo")
    club.run()
    club.after(days=5)
    members.send("Cy", "climb 1 Ada")
    members.move(members.game_of("Cy", "Ada"), plies)
    club.run()
    club.after(days=3)
    assert members.order() == order


def test_places_and_points_are_the_same_when_a_correction_replays_the_history(members):
    members.send("Ed", "climb 1 Bo")
    members.beat("Ed", "Bo")
    members.send("Ada", "block Cy")
    for name, text in [("Cy", "climb 1 Ada"), ("Ed", "leave 1"), ("Ed", "join 1"), ("Ed", "climb 1 Di")]:
        members.send(name, text)
    members.beat("Di", "Ed")
    table = [(1, "Cy", 0), (2, "Ada", 0), (3, "Bo", 0), (4, "Di", 1), (5, "Ed", 1)]
    assert members.table() == table
    result = members.club.game(2).result
    members.send(ORGANISER, "tournament score 1 2 draw")
    members.send(ORGANISER, f"tournament score 1 2 {result}")
    assert members.table() == table


def test_a_finished_games_mail_offers_climb_and_a_rematch_says_that_it_does_not_count(members):
    members.send("Bo", "climb 1")
    mails = members.beat("Bo", "Ada")
    ada, bo = (to(name, mails)[-1] for name in ("Ada", "Bo"))
    assert 'You are in place 2 on the ladder. To challenge someone above you, reply "climb 1".' in ada.text
    assert ("You are at the top of the ladder." in bo.text, '"climb 1"' in bo.text) == (True, False)

    mails = members.club.reply(ada, "rematch", From=ada.to)
    assert all('does not count for "Spring Cup"' in words(name, mails) for name in ("Ada", "Bo"))
    assert 'For a game that counts on the ladder, send "climb 1".' in words("Ada", mails)
    members.club.reply(ada, "climb", From=ada.to)
    assert members.game_of("Ada", "Bo").topic


def test_a_leader_who_never_moved_does_not_win(members):
    members.send("Cy", "climb 1 Bo")
    members.beat("Cy", "Bo")
    mails = members.club.after(days=366)
    assert all("There is no winner" in words(name, mails) for name in members.names)


def test_challenges_that_cannot_be(members):
    assert "Ada is not among the three players just above you." in members.refused("Ed", "climb 1 Ada")
    assert "Ed is not among" in members.refused("Di", "climb 1 Ed")
    assert "at the top" in members.refused("Ada", "climb 1")
    assert "You are not in tournament 1." in members.refused(ORGANISER, "climb 1")
    assert "Zed" in members.refused("Ed", "climb 1 Zed")
    members.send("Ed", "climb 1 Di")
    assert "You are playing Di on this ladder already." in members.refused("Ed", "climb 1 Di")
    assert "Finish one first." in members.refused("Ed", "climb 1")


def test_a_no_show_leaves_the_ladder_and_the_challenger_gains_nothing(members):
    members.send("Ed", "climb 1 Bo")
    game = members.game_of("Ed", "Bo")
    members.move(game, game.white.name == "Ed")
    members.club.run()
    assert "You are off the ladder" in words("Bo", members.club.after(days=8))
    assert members.table() == [(1, "Ada", 0), (2, "Cy", 0), (3, "Di", 0), (4, "Ed", 0)]
    assert "in place 5" in words("Bo", members.send("Bo", "join 1"))
    assert members.order() == ["Ada", "Cy", "Di", "Ed", "Bo"]


def test_a_no_show_whose_game_is_reopened_has_their_place_again(members):
    members.send("Ed", "climb 1 Bo")
    members.move(game := members.game_of("Ed", "Bo"), game.white.name == "Ed")
    members.club.run()
    members.club.after(days=8)
    members.club.pbem("game", "reopen", 1)
    assert members.order() == members.names


def test_a_ladder_runs_at_once_and_finishes_at_its_end_date(members):
    assert members.send(ORGANISER, "tournament start 1")[0].kind == "info"
    members.send("Bo", "climb")
    members.beat("Bo", "Ada")
    assert members.json()["status"] == "running"
    assert "The winner is Bo." in words("Ed", members.club.after(days=366))
    assert "is over" in members.refused("Ed", "climb 1")


def test_a_ladder_may_wait_for_its_players(club):
    members = Members(club, 4)
    members.open("ladder evoq players 3", joining=["Di", "Ada"])
    members.send("Di", "leave")
    assert members.table() == [(1, "Ada", 0)]
    members.send("Bo", "join")
    assert "has not started" in members.refused("Bo", "climb")
    assert '"climb 1"' in words("Bo", members.send("Cy", "join"))
    members.send("Di", "join")
    assert (members.json()["status"], members.order()) == ("running", members.names)
