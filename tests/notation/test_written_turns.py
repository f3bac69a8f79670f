"""The short cut for turns in the written form must be invisible."""

import pickle
import random
from dataclasses import FrozenInstanceError, replace
from itertools import islice

import pytest

import notation
from tests.notation.positions import crowded_evoq, crowded_vocare
from tests.notation.test_records import EVOQ, read


def stepped(position, text):
    try:
        return position.step(text)
    except notation.TurnError:
        return None


@pytest.mark.parametrize("crowded", [crowded_evoq, crowded_vocare])
def test_it_takes_every_legal_turn_and_nothing_that_the_long_way_reads_otherwise(crowded):
    dice = random.Random(1)
    for position in map(crowded, range(25)):
        turns = list(islice(position.legal_turns(), 2000))
        for turn in dice.sample(turns, min(20, len(turns))):
            text = str(turn)
            assert position.step_written([text]) == ([turn], position, position.play(turn))
            at = dice.randrange(len(text) + 1)
            slip = (
                text[:at]
                + dice.choice(["", *"-x+=/,@KSCa1", "=K", text[-3:]])
                + text[at + dice.randrange(2) :]
            )
            if quick := position.step_written([slip]):
                assert (*quick[0], quick[2]) == stepped(position, f" {slip}")  # a space is not written


@pytest.mark.parametrize(("name", "text"), [("evoq", "Ud1-d3"), ("vocare", "Sb1-b2")])
def test_its_turns_are_frozen_values_like_any_other(name, text):
    (turn,), _, _ = notation.position(name).step_written([text])
    assert {turn, replace(turn), pickle.loads(pickle.dumps(turn))} == {turn}
    with pytest.raises(FrozenInstanceError):
        turn.origin = 0


def test_a_run_is_added_whole_or_not_at_all_and_can_be_branched():
    record = notation.Record(notation.position("evoq"))
    assert [record.play_written(["C@e3", last]) for last in ("C@e3", "c@e7", "C@e7")] == [0, 0, 2]
    record.branch().play("U@e7")
    assert str(record).endswith("1. C@e3 C@e7 (1... U@e7) *\n\n")


def test_runs_count_toward_the_limit_of_turns():
    _, (error,), _ = read(EVOQ + "Ud1-d2 Sd8-d7 Ud2-d1 Sd7-d8\n" * 5001 + "*\n")
    assert (error.line, "limit of 20,000" in error.reason) == (5002, True)
