"""A program that was written against release 0.1.0 keeps working."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

import notation
from pbem.play import search as released_search
from tests.made_up_language import MadeUpCatalogue
from tests.notation.public_names import public_names

HERE = Path(__file__).parent


def test_the_released_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = HERE / "released_examples.py.txt"
    exec(compile(examples.read_text(encoding="utf-8"), examples, "exec"), {})
    assert {path.name for path in tmp_path.iterdir()} == {"games.pgn", "board.svg", "board.png", "game.gif"}


def test_every_released_name_takes_the_arguments_that_it_took():
    released = json.loads((HERE / "released_names.json").read_text(encoding="utf-8"))  # its `public_names()`
    today = public_names()
    assert released.keys() - today.keys() == set()
    for name, parameters in released.items():
        if parameters is not None:
            assert today[name][: len(parameters)] == parameters, name
            assert all("=" in added for added in today[name][len(parameters) :]), name


@pytest.mark.parametrize(
    ("error", "text"),
    [
        (notation.NotationError(), ""),
        (notation.NotationError("a", 1), "('a', 1)"),
        (notation.PositionError("No {way}."), "No {way}."),
        (notation.TurnError("", "no {way}."), "An empty text cannot be played: no {way}."),
        (notation.IllegalTurnError("a1", "no.", ["b1", "c1"]), "a1 is not legal: no. Did you mean b1 or c1?"),
        (notation.RecordError("No.", "a.pgn", 3, 2, "x"), "a.pgn:3: game 2: No."),
        (notation.RecordWarning("Hm.", "a.pgn", 3, 2), "a.pgn:3: game 2: Hm."),
    ],
)
def test_errors_take_plain_text_and_survive_pickling(error, text):
    for each in (error, pickle.loads(pickle.dumps(error))):
        assert (type(each), str(each), each.message) == (type(error), text, text)
        assert isinstance(each.message, notation.Message)
        assert isinstance(getattr(each, "reason", each.message), notation.Message)


@pytest.mark.parametrize("kind", [notation.TurnError, *notation.TurnError.__subclasses__()])
def test_the_verdict_is_what_the_message_says(kind):
    assert str(kind("a1", "no.")) == f"a1 {kind.verdict}: no."


def test_a_picture_takes_a_plain_description():
    picture = replace(notation.position("evoq").picture(), description="My board")
    assert "<title>My board</title>" in notation.to_svg(picture, MadeUpCatalogue())


def test_the_search_is_still_at_its_released_path():
    position = notation.position("evoq")
    assert released_search.choose(position, 1, 0) in position.legal_turns()
    assert len(released_search.analyse(position, count=2, work=100)) == 2
