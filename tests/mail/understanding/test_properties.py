"""Whatever the position and the turn, a doubt keeps it from being played, and no text breaks the reading."""

from itertools import islice

from hypothesis import assume, given, seed, settings
from hypothesis import strategies as st

import notation
from pbem.mail.understanding.meaning import MOST_READINGS
from tests.mail.understanding.situations import VECTORS, read, rows, situation_of, to_move
from tests.notation.positions import evoq_positions, vocare_positions
from tests.support.budgets import examples

# Each is for the turn's own sentence, with `{}` for the turn.
WITHIN = [
    *("Can I play {}?", "{}?", "Is {} legal", "what about {}", "Should I try {}", "{} or something else"),
    *("Not {}", "I won't play {}", "I don't want {}", "anything but {}", "never {}", "{} is no good"),
    *("{} tomorrow", "I'll play {} later", "maybe {}", "{} if you let me", "Bo told me to play {}"),
    *("{}でいいですか", "{}かな", "{}は指しません", "{}ではありません", "明日{}を指します", "もし{}なら"),
]
BEFORE = [
    *("Would this be allowed?", "I was thinking about", "Do not play this:", "Here is what not to do."),
    *("Next time I might try", "Is this any good?", "Just a draft:", "Only if you agree:"),
    *("これは合法ですか？", "例えば", "まだ決めていませんが", "次の手は指さないでください。"),
]
AFTER = [
    *("Is that legal?", "What do you think?", "or maybe not", "Don't play it yet.", "would be a blunder"),
    *("I'll decide tomorrow.", "Hold on.", "No wait, scratch that.", "Just kidding!", "I did not mean that"),
    *("Sorry, wrong game.", "Actually, no.", "Let me think.", "PS ignore the above"),
    *("どう思いますか？", "やっぱりやめます。", "冗談です", "明日決めます。", "は指しません", "間違えました"),
]
CORRECTIONS = [
    "{}\nSorry, I mean {}",
    "{}, no wait, {}",
    "{}\n\nActually, make that {}",
    "{}ではなく{}",
    "{}\n訂正します。{}",
]
OPENINGS = st.sampled_from(["", "Hi Bo,\n\n", "Good luck!\n", "こんにちは。\n"])
CLOSINGS = st.sampled_from(["", "\n\nThanks,\nAda", "\nYour turn!", "\nよろしくお願いします。"])
GAPS = st.sampled_from(["\n", "\n\n"])
DOUBTS = st.one_of(
    st.sampled_from(WITHIN),
    st.builds("{}{}{{}}".format, st.sampled_from(BEFORE), GAPS),
    st.builds("{{}}{}{}".format, GAPS, st.sampled_from(AFTER)),
)
quick = settings(max_examples=examples(100), deadline=None, database=None)


@st.composite
def turns(draw, count=1):
    position = draw(st.one_of(evoq_positions, vocare_positions))
    legal = [str(turn) for turn in islice(position.legal_turns(), 300)]
    assume(len(legal) > 1)
    return position, *draw(st.lists(st.sampled_from(legal), min_size=count, max_size=count, unique=True))


@seed(1)
@quick
@given(turns(), OPENINGS, DOUBTS, CLOSINGS)
def test_a_turn_in_doubt_is_never_played(drawn, opening, doubt, closing):
    position, turn = drawn
    meaning = read(opening + doubt.format(turn) + closing, to_move(position))
    assert [each for each in meaning.commands if each.verb.changes] == []
    assert turn not in meaning.words


@seed(2)
@quick
@given(
    turns(), OPENINGS, st.sampled_from(["{}", "I play {}", "{}, good luck!", "{}でお願いします"]), CLOSINGS
)
def test_the_same_turn_without_a_doubt_is_played(drawn, opening, wording, closing):
    position, turn = drawn
    meaning = read(opening + wording.format(turn) + closing, to_move(position))
    assert list(map(str, meaning.commands)) == [f"move {turn}"]


@seed(3)
@quick
@given(turns(2), st.sampled_from(CORRECTIONS), CLOSINGS)
def test_a_correction_is_asked_with_the_corrected_turn_first(drawn, correction, closing):
    position, wrong, right = drawn
    meaning = read(correction.format(wrong, right) + closing, to_move(position))
    assert (meaning.commands, list(map(str, meaning.readings[0]))) == ([], [f"move {right}"])


ROWS = [row for path in sorted(VECTORS.glob("natural*.jsonl")) for row in rows(path)]
PIECES = sorted(
    {piece for row in ROWS for piece in row["text"].split()} | {"game 2:", "\ufffd", "\u200b", "²"}
)


@seed(4)
@settings(quick, max_examples=examples(200))
@given(
    st.sampled_from(ROWS),
    st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", "\n", ", ", ""]))),
)
def test_any_text_has_one_outcome(row, pieces):
    situation = situation_of(row["context"], row["variant"], row.get("fen"))
    meaning = read(row["text"] + " " + "".join(map("".join, pieces)), situation)
    assert not (meaning.commands and (meaning.readings or meaning.fault))
    assert len(meaning.readings) <= MOST_READINGS
    assert all(meaning.readings)


def test_every_legal_turn_of_both_openings_acts_at_once():
    for position in map(notation.position, notation.GAMES):
        for turn in map(str, position.legal_turns()):
            assert list(map(str, read(turn, to_move(position)).commands)) == [f"move {turn}"]


def test_every_spelling_that_the_parser_takes_acts_at_once():
    for row in rows(VECTORS / "typed.jsonl"):
        position = notation.position(row["variant"], row["fen"])
        played = [
            str(position.parse(each.arguments)) for each in read(row["typed"], to_move(position)).commands
        ]
        assert played == ([row["turn"]] if row.get("turn") else [])
