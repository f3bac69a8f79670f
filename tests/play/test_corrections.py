"""Deciding, cancelling and reopening games that are over."""

from datetime import timedelta
from random import Random

import pytest

from pbem.db import savepoint
from pbem.features.archive import indexing
from pbem.features.archive.tables import DERIVED
from pbem.features.demo import samples
from pbem.play.actions import moderation
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Refusal
from pbem.play.games import ratings
from pbem.play.games.games import GAMES
from pbem.play.games.ratings import RATING_CHANGES, RATINGS
from pbem.play.games.terms import Terms
from pbem.play.referee import turns
from tests.support.club import kinds
from tests.support.mailapp import BO
from tests.support.process import ROOT
from tests.support.setup import SETUP, account

RESULTS = ("1-0", "0-1", "1/2-1/2", "*")


def resigned_by_ada(club, terms="evoq white"):
    ada, _ = club.play(club.start(terms), "C@e3", "C@e7")
    return club.reply(ada, "resign")


def test_a_result_is_corrected_and_both_players_get_the_new_record(club):
    resigned_by_ada(club)
    ended_at, (loser, winner) = club.game().updated_at, club.rows("ratings")
    club.wait(days=3)
    assert club.pbem("game", "decide", 1, "1-0").exit_code == 0
    told = club.run()
    assert kinds(told) == ["finished"] * 2
    for mail in told:
        assert "result to 1-0" in mail.text and "0-1, no longer counts" in mail.text
        assert b'[Result "1-0"]' in mail.record() and b'[Termination "adjudication"]' in mail.record()
    assert [(row.mu, row.games) for row in club.rows("ratings")] == [(winner.mu, 1), (loser.mu, 1)]
    assert club.game().updated_at == ended_at
    assert '[Result "1-0"]' in club.pbem("export", "--result", "1-0").output
    assert club.pbem("export", "--result", "0-1").output == ""


@pytest.mark.sqlite_only
def test_a_cancelled_result_leaves_no_rating_and_can_be_given_again(club):
    resigned_by_ada(club)
    before = club.rows("ratings")
    club.pbem("game", "cancel", 1)
    assert (kinds(club.run()), club.rows("ratings"), club.rows("rating_changes")) == (
        ["finished"] * 2,
        [],
        [],
    )
    club.pbem("game", "decide", 1, "0-1")
    assert club.rows("ratings") == before


@pytest.mark.sqlite_only
@pytest.mark.parametrize(("terms", "played"), [("evoq white unrated", ["C@e3", "C@e7"]), ("evoq white", [])])
def test_a_correction_never_rates_an_unrated_game_or_a_no_show(club, terms, played):
    club.play(club.start(terms), *played)
    club.pbem("game", "cancel", 1)
    club.pbem("game", "decide", 1, "1-0")
    assert (club.game().result, club.rows("ratings")) == ("1-0", [])


def test_a_reopened_game_goes_on_with_the_starting_time_and_old_mail_cannot_play(club):
    ada, _ = club.play(club.start("evoq white clock 7d+1h/7d"), "C@e3", "C@e7")
    club.wait(days=6, hours=22)
    old, _ = club.play(club.reply(ada, "Ud1-d3"), "Sd8-d6")
    assert "finished" in kinds(club.after(days=1))
    club.wait(days=40)
    assert club.pbem("game", "reopen", 1).output == "Game 1 goes on, with Ada to move.\n"
    ada, bo = club.run()
    assert (ada.kind, "reopened" in ada.text, "reopened" in bo.text) == ("turn", True, True)
    assert (club.rows("ratings"), club.game().white_seconds) == ([], timedelta(days=7).total_seconds())
    club.reply(old, "resign")
    assert "finished" not in kinds(club.after(days=6, hours=23)) and club.game().is_running
    assert kinds(club.after(hours=2)) == ["finished"] * 2
    assert [row.games for row in club.rows("ratings")] == [1, 1]


@pytest.mark.sqlite_only
def test_the_bot_plays_on_in_a_reopened_game(club):
    club.command(BO, "challenge bot evoq black level 1")
    club.pbem("game", "cancel", 1)
    assert not club.bot.run_next()
    club.pbem("game", "reopen", 1)
    assert (club.bot.run_next(), club.game().ply) == (True, 1)


def refusal_of(club, *command):
    before, result = club.state(), club.pbem("game", *command)
    assert (result.exit_code, club.state()) == (1, before)
    return result.output


@pytest.mark.sqlite_only
def test_what_cannot_be_corrected_says_why(club):
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    assert "still running" in refusal_of(club, "reopen", 1)
    club.reply(ada, "resign")
    assert "0-1 already" in refusal_of(club, "decide", 1, "0-1")
    club.command(BO, "delete account")
    assert "no account" in refusal_of(club, "reopen", 1)
    club.pbem("game", "decide", 1, "1-0")
    assert [mail.to for mail in club.run()] == ["ada@example.com"]
    club.pbem("import", ROOT / "tests/vectors/untidy/clean.pgn")
    assert "was imported" in refusal_of(club, "cancel", 2)


@pytest.mark.sqlite_only
def test_a_game_that_ended_on_the_board_cannot_be_reopened_even_after_a_correction(club):
    with club.database.write() as db:
        samples.add_to_empty_archive(db, club.settings, club.now)
    number = next(row.id for row in club.rows("games") if row.termination == "normal")
    assert "ended by the rules" in refusal_of(club, "reopen", number)
    club.pbem("game", "cancel", number)
    assert "ended by the rules" in refusal_of(club, "reopen", number)


def derived(db):
    wanted = (RATINGS, RATING_CHANGES, *DERIVED)
    return [db.execute(table.select().order_by(*table.primary_key)).all() for table in wanted]


def test_after_any_corrections_the_ratings_and_the_archive_equal_a_rebuild(club):
    chance, count = Random(14), 10
    with club.database.write() as db:
        people = [account(db, f"{name}@example.com", name, club.now) for name in "abcd"]
        work = UnitOfWork(db, SETUP, club.now, chance=chance)
        for number in range(1, count + 1):
            work.start_game(
                *chance.sample(people, 2), Terms(chance.choice(["evoq", "vocare"]), rated=number > 1)
            )
            for _ in range(1 if number == 2 else 3):
                locked = work.lock(number)
                turns.play(locked, chance.choice(list(locked.game.position.legal_turns())), None)
        work.announce()
    done = 0
    for _ in range(45):
        club.wait(hours=1)
        number, result = chance.randint(1, count), chance.choice([*RESULTS, None])
        with club.database.write() as db:
            work = UnitOfWork(db, SETUP, club.now)
            try:
                moderation.end_game(work, number, result) if result else moderation.reopen_game(work, number)
            except Refusal:
                continue
            work.announce()
            kept, done = derived(db), done + 1
            counted = {row.game_id for row in kept[1]}
            games = db.execute(GAMES.select()).all()
            assert counted == {row.id for row in games if row.id > 2 and row.result != "*"}
            with savepoint(db, keep=False):
                ratings.rebuild(db)
                indexing.rebuild(db)
                assert derived(db) == kept
    assert done > 30
