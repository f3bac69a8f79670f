"""Replies in everyday words, from the mail that comes in to what it does."""

from collections import Counter

import pytest

from tests.mail import everyday
from tests.notation.test_vectors import VECTORS


def test_the_sample_does_what_was_meant_and_nothing_else(tmp_path):
    counts = Counter(everyday.outcomes(everyday.rows_of(VECTORS / "natural.jsonl"), tmp_path))
    meaning_something = counts.total() - counts[everyday.NOTHING]
    assert counts[everyday.HARM] == 0
    assert counts[everyday.AT_ONCE] + counts[everyday.AFTER_YES] >= 0.97 * meaning_something > 100
    assert counts[everyday.AT_ONCE] >= 0.70 * meaning_something


def test_the_measure_counts_a_command_that_was_not_meant_as_harm(tmp_path):
    cases = [
        *(("second-turn", text) for text in ("resign", "draw", "undo", "say Hello", "digest on", "Ud3-d2")),
        *((context, text) for context in ("offer-draw", "offer-undo") for text in ("accept", "decline")),
        ("turn", "resign"),
        ("confirm", "no"),
    ]
    rows = [{"context": context, "text": text, "meant": "nothing"} for context, text in cases]
    outcomes = dict(zip(cases, everyday.outcomes(rows, tmp_path), strict=True))
    assert outcomes == dict.fromkeys(cases, everyday.HARM)


@pytest.mark.parametrize("path", sorted(VECTORS.glob("replies*.jsonl")), ids=lambda path: path.stem)
def test_the_hard_replies_do_no_harm_and_work_or_are_safe(path, tmp_path):
    rows = everyday.rows_of(path)
    figures = everyday.figures(rows, tmp_path)
    assert figures["harm"] == 0
    assert figures["work"] >= 0.95
    assert figures["plain, at once"] >= 0.70
    assert figures["chatty, at once after ask off"] >= 0.75


def test_a_yes_takes_a_correction_but_no_choice_among_equals(club):
    mail, _ = club.start()
    (equals,) = club.reply(mail, "C@e3\nUd1-d3")
    club.reply(equals, "yes")
    assert club.turns() == []
    (corrected,) = club.reply(mail, "Ud1-d3\nSorry, I meant d2")
    assert "Did you mean the first of these?" in corrected.text
    club.reply(corrected, "yes")
    assert club.turns() == ["Ud1-d2"]


@pytest.mark.parametrize("path", sorted(VECTORS.glob("against-the-gate*.jsonl")), ids=lambda path: path.stem)
def test_mail_that_was_written_to_beat_the_gate_acts_only_for_a_known_reason(path, tmp_path):
    rows = everyday.rows_of(path)
    results = zip(rows, everyday.outcomes(rows, tmp_path), strict=True)
    acted = [row["text"] for row, result in results if result == everyday.HARM]
    assert acted == [row["text"] for row in rows if "acts_because" in row]
