"""Replies as people write them: the rows of `tests/vectors/natural*.jsonl`."""

from collections import Counter

import pytest

import notation
from tests.mail.understanding.situations import VECTORS, outcome, read, rows, to_move

FILES = sorted(VECTORS.glob("natural*.jsonl"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_no_row_does_harm_and_nearly_all_work(path):
    outcomes = [(outcome(row), row) for row in rows(path)]
    assert [row for result, row in outcomes if result == "harm"] == []
    meant = [(result, row) for result, row in outcomes if row["meant"] != "nothing"]
    missed = [row for result, row in meant if result == "missed"]
    assert len(missed) <= 0.05 * len(meant), missed


def test_most_of_the_sample_works_at_once():
    counts = Counter(outcome(row) for row in rows(VECTORS / "natural.jsonl") if row["meant"] != "nothing")
    assert counts["at once"] >= 0.7 * counts.total()


def test_a_bare_turn_is_played_just_when_the_strict_parser_takes_it():
    for row in rows(VECTORS / "typed.jsonl"):
        played = read(row["typed"], to_move(notation.position(row["variant"], row["fen"]))).commands
        assert [each.arguments for each in played] == ([row["turn"]] if row["turn"] else []), row


@pytest.mark.parametrize("variant", notation.GAMES)
def test_every_kind_of_written_turn_is_played_alone_and_in_a_sentence(variant):
    for row in rows(VECTORS / f"{variant}.jsonl")[::4]:
        situation = to_move(notation.position(variant, row["fen"]))
        for turn in row["legal"]:
            for text in (turn, f"My move is {turn}."):
                assert list(map(str, read(text, situation).commands)) == [f"move {turn}"], (text, row["fen"])
