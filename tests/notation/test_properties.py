import contextlib
import pickle
import random
from collections import Counter
from itertools import islice, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import notation
from tests.notation.positions import HEXES, evoq_positions, playout, positions, seeds, vocare_positions
from tests.support.budgets import examples


@given(positions)
def test_position_strings_round_trip(position):
    again = notation.position(position.variant, position.fen())
    assert (again, again.fen(), hash(again)) == (position, position.fen(), hash(position))
    assert pickle.loads(pickle.dumps(position)) == position


@given(positions)
def test_every_listed_turn_parses_to_itself(position):
    turns = list(islice(position.legal_turns(), 2000))
    assert bool(turns) == (position.result() == "*")
    assert len(set(map(str, turns))) == len(turns)
    for turn in turns:
        assert position.step(str(turn)) == position.step(str(turn).swapcase()) == (turn, position.play(turn))
        assert position.describe(turn).startswith(position.side.label)


def accepted(position, texts):
    found = set()
    for text in texts:
        with contextlib.suppress(notation.TurnError):
            found.add(str(position.parse(text)))
    return found


@settings(max_examples=examples(10))
@given(evoq_positions, seeds)
def test_evoq_accepts_only_listed_turns(position, seed):
    dice, listed = random.Random(seed), set(map(str, position.legal_turns()))
    sorceries = ["", "", "", "Guard,", "Delay,", "Fly,", "Boost,", "Clock,", "Dragonize,"]
    movers = sorted({text.split(",")[-1][:3] for text in listed if "@" not in text} | {"C@", "S@", "G@"})
    texts = [
        dice.choice(sorceries)
        + dice.choice(movers)
        + dice.choice(HEXES)
        + dice.choice(["", "", "", "=", "/C"])
        for _ in range(200)
    ]
    assert accepted(position, [*texts, "pass"]) <= listed


@settings(max_examples=examples(10))
@given(vocare_positions, seeds)
def test_vocare_accepts_only_listed_turns(position, seed):
    dice, listed = random.Random(seed), set(map(str, islice(position.legal_turns(), 50_000)))
    size = position.fen().count("/") + 1
    tiles = [f"{c}{row}" for c, row in product("abcdefghijkl"[size - 5 : size], range(size - 4, size + 1))]
    acts = sorted(text for text in listed if "@" not in text)
    texts = [dice.choice(acts) + dice.choice("-x+~") + dice.choice(tiles) for _ in range(300)]
    assert {text for text in accepted(position, texts) if "@" not in text} <= listed


def army(position):
    board, _, *off_board, _ = position.fen().split()
    return Counter(letter for letter in board + "".join(off_board) if letter.isalpha())


@given(st.one_of(st.just(notation.position("evoq")), evoq_positions), seeds)
def test_evoq_never_gains_or_loses_a_piece(start, seed):
    for position in playout(start, seed, 120):
        captured_elf = {"*": "", "1-0": "e", "0-1": "E"}[position.result()]
        assert army(position) + Counter(captured_elf) == army(start)


WORDS = "a1 e5 e2 d1 b1 b2 k3 z9 e10 U S K x - + ~ = @ / , # fuse merge summon all evoke boost pass return"


@settings(max_examples=examples(50))
@given(
    positions,
    st.one_of(st.text(max_size=20), st.lists(st.sampled_from(WORDS.split()), max_size=6).map(" ".join)),
)
def test_any_text_is_a_turn_or_a_turn_error(position, text):
    try:
        turn = position.parse(text)
    except notation.TurnError as error:
        assert accepted(position, error.suggestions) == set(error.suggestions)
    else:
        assert position.parse(str(turn)) == turn


@settings(max_examples=examples(100))
@given(st.one_of(evoq_positions, vocare_positions), st.data())
def test_a_damaged_position_string_is_read_or_refused(position, data):
    fen = position.fen()
    at = data.draw(st.integers(0, len(fen) - 1))
    damaged = fen[:at] + data.draw(st.text("Ee0129/ -:,aS²", max_size=2)) + fen[at + 1 :]
    try:
        read = notation.position(position.variant, damaged)
    except notation.PositionError as error:
        assert str(error).endswith(".")
    else:
        assert notation.position(position.variant, read.fen()) == read


@pytest.mark.parametrize("variant", notation.GAMES)
def test_positions_and_turns_are_immutable(variant):
    position = notation.position(variant)
    turn = next(position.legal_turns())
    position.play(turn)
    assert position == notation.position(variant)
    with pytest.raises(AttributeError):
        position.side = notation.Side.BLACK
    with pytest.raises(AttributeError):
        turn.origin = 0
