"""A game that ends in a draw on the board, in records and in the engine."""

from dataclasses import replace
from functools import cache
from io import BytesIO

import pytest

import notation
from notation import Record, Side
from notation.engine.mining import puzzles_in
from notation.engine.proofs import Prover
from notation.engine.review import Grade, Review, review
from notation.engine.search import analyse, choose
from notation.game import Course
from notation.registry import COURSES, GAMES, STRATEGIES
from tests.notation.noughts_and_crosses import GAME, STRATEGY, Grid, from_fen

DRAWN = "Mb2 Ma1 Mc1 Ma3 Ma2 Mc2 Mb1 Mb3 Mc3"


class HastyGrid(Grid):
    """Marking c3 draws the game at once, so a draw can be chosen in place of a win."""

    def outcome(self):
        return super().outcome() or (notation.Outcome(None, "c3") if self.marks[8] != "." else None)

    def play(self, turn):
        return HastyGrid(**vars(super().play(turn)))


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(GAMES, GAME.name, GAME)
    monkeypatch.setitem(STRATEGIES, GAME.name, STRATEGY)
    monkeypatch.setitem(COURSES, GAME.name, Course([], (2,)))


@pytest.fixture
def hasty(monkeypatch):
    """White wins with c1, and draws with c3."""
    strategy = replace(
        STRATEGY,
        read=lambda fen: HastyGrid(**vars(from_fen(fen))),
        play=HastyGrid.play,
    )
    monkeypatch.setitem(STRATEGIES, GAME.name, strategy)
    return HastyGrid("ww.bb....")


def played(turns, start=GAME.default_start):
    record = Record(start)
    for turn in turns.split():
        record.play(turn)
    return record


def read(text):
    return next(notation.read(BytesIO(text.encode())))


@cache
def wins(position, within):
    """By trying every turn."""

    def is_lost(after):
        if after.outcome():
            return after.outcome().winner is position.side
        return within > 1 and all(wins(after.play(reply), within - 1) for reply in after.legal_turns())

    return any(is_lost(position.play(turn)) for turn in position.legal_turns())


def test_an_outcome_gives_its_result():
    results = [notation.Outcome(winner, "").result for winner in (Side.WHITE, Side.BLACK, None)]
    assert results == ["1-0", "0-1", "1/2-1/2"]


def test_a_record_takes_the_draw_from_the_board_and_refuses_a_winner():
    text = str(played(DRAWN))
    assert '[Result "1/2-1/2"]' in text
    assert text.endswith("Mc3 1/2-1/2\n\n")
    assert read(f'[Variant "Noughts"]\n\n{DRAWN}\n').result == read(text).result == "1/2-1/2"
    with pytest.raises(notation.RecordError, match="the board shows 1/2-1/2"):
        read(text.replace("1/2-1/2", "1-0"))


def test_the_prover_never_takes_a_draw_for_a_win():
    prover, layer, answers = Prover(GAME.name, 10**7), {played("Mb2 Ma1").end}, set()
    while layer:
        for position in layer:
            for within in (1, 2, 3):
                assert bool(prover.win(position, within)) == wins(position, within), position
                assert not prover.win_by_threats(position, within) or wins(position, within), position
                answers.add(wins(position, within))
        layer = {position.play(turn) for position in layer for turn in position.legal_turns()}
    assert answers == {True, False}


def test_the_bot_draws_against_itself_and_scores_the_last_turn_as_even():
    game = played("")
    while not game.end.outcome():
        game.play(choose(game.end, 3, 0, clock=lambda: 0.0))
    assert game.result == "1/2-1/2"
    (last,) = analyse(list(game.positions())[-2])
    assert (last.score, last.wins_in, last.loses_in) == (0, 0, 0)


def test_a_draw_does_not_stand_in_for_a_win_that_is_barred(hasty):
    assert not any(each.wins_in == 1 for each in analyse(hasty, barred=["Mc1"]))


def test_a_well_played_draw_is_even_throughout_and_has_no_puzzle():
    game = played(DRAWN)
    assert review(game) == Review([0] * 10, [])
    assert not any(puzzles_in(game))


def test_a_review_marks_a_draw_that_throws_a_win_away(hasty):
    reviewed = review(played("Mc3", hasty))
    (mark,) = reviewed.marks
    assert (mark.grade, mark.missed, mark.better) == (Grade.BLUNDER, 1, ["Mc1"])
    assert reviewed.leads[-1] == 0
