"""Exercises in a game that can end in a draw on the board."""

from dataclasses import replace

import pytest

from notation.game import Course
from notation.registry import COURSES, GAMES, STRATEGIES
from pbem.features.exercises import events
from pbem.features.exercises.solving import Exercise
from tests.notation.noughts_and_crosses import GAME, STRATEGY, Grid

NEARLY_FULL = GAME.default_start
for each in ["Mb2", "Ma1", "Mc1", "Ma3", "Ma2", "Mc2", "Mb1", "Mb3"]:
    NEARLY_FULL = NEARLY_FULL.step(each)[1]


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    lesson = replace(COURSES["evoq"].lessons[0], fen=NEARLY_FULL.fen(), goal=lambda _: True, answer="Mc3")
    monkeypatch.setattr(Grid, "describe", lambda *_: None)
    monkeypatch.setitem(GAMES, GAME.name, GAME)
    monkeypatch.setitem(STRATEGIES, GAME.name, STRATEGY)
    monkeypatch.setitem(COURSES, GAME.name, Course([lesson], (2,)))


def told_after_the_drawing_turn(exercise):
    verdict = exercise.judge(exercise.position.parse("Mc3"))
    return verdict.is_right, events.reasons(exercise, verdict)[-1]


def test_a_lesson_that_ends_in_a_draw_is_not_called_a_win():
    assert told_after_the_drawing_turn(Exercise.of_lesson(GAME.name, 1)) == (True, "The game is a draw.")


def test_a_draw_does_not_solve_a_puzzle():
    puzzle = Exercise(GAME.name, 1, NEARLY_FULL.fen(), solution=("another turn",))
    is_right, told = told_after_the_drawing_turn(puzzle)
    assert not is_right
    assert told.startswith("That is legal, but it ends the game without a win.")
