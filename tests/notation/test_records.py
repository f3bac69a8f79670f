import gzip
import json
import os
import random
import re
from io import BytesIO
from itertools import islice, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import notation
from tests.notation.positions import positions
from tests.notation.test_vectors import VECTORS
from tests.support.budgets import examples

CLEAN = (VECTORS / "untidy/clean.pgn").read_bytes()
EVOQ = '[Variant "EVOQ"]\n'
GOOD = f'[Event "Good"]\n{EVOQ}\n1. C@e3 {{fine}} *\n'


def read(text):
    """The records, errors and warnings of a text."""
    errors, warnings = [], []
    data = text if isinstance(text, bytes) else text.encode()
    return (
        list(notation.read(BytesIO(data), on_error=errors.append, on_warning=warnings.append)),
        errors,
        warnings,
    )


def movetext(text):
    (record,), errors, _ = read(text)
    assert not errors
    return str(record).split("\n\n")[1]


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(CLEAN, mtime=0),
        gzip.compress(CLEAN.decode().encode("utf-16"), mtime=0),
        CLEAN.replace(b"\n", b"\r"),
        CLEAN.replace(b"\n", b" "),
        CLEAN.replace(b"\n[Event", b"\n\xef\xbb\xbf[Event"),
        CLEAN.replace(b"\n", b"\n\t").replace(b"\t1. ", b"% skipped\n1. "),
        CLEAN.replace(b"[Site", b"[SITE").replace(b'"EVOQ"', b'"evoq!"').replace(b'[SetUp "1"]\n', b""),
        CLEAN.replace(b"2026.03.01", b"2026/3/1").replace(b"1...", "1…".encode()),
        CLEAN.replace(b"Ud1xd3", "d1×\u200bd3".encode()).replace(b" 2. ", b" ").replace(b"b1 *", b"b1*"),
    ],
    ids=range(9),
)
def test_lenient_forms(data):
    records, errors, warnings = read(data)
    assert ("".join(map(str, records)).encode(), errors, warnings) == (CLEAN, [], [])


@pytest.mark.parametrize(
    ("given_text", "written"),
    [
        ("", "*"),
        ("{only this}", "{only this} *"),
        ("{first} c@e3! d8d6?!", "{first} 1. C@e3 $1 Sd8-d6 $6 *"),
        ("C@e3 ; a } b\nSd8-d6", "1. C@e3 ; a } b\n1... Sd8-d6 *"),
        ("C@e3(U@e3(S@e3 C@e7))Sd8-d6", "1. C@e3 (1. U@e3 (1. S@e3 C@e7)) 1... Sd8-d6 *"),
        ('C@e3 {a\n\n[Event "b"]\n% c} 0-1 {gave up}', '1. C@e3 {a [Event "b"] % c} {gave up} 0-1'),
    ],
)
def test_movetext(given_text, written):
    assert movetext(EVOQ + given_text) == written


BAD_GAMES = [
    (EVOQ + "\n1. C@e3\nSd8-d1 *", 4, "Sd8-d1 is not legal: your Siren has speed 3"),
    (EVOQ + "1. C@e3 (1. C@e5) *", 2, "C@e5 is not legal"),
    (EVOQ + "1. C@e3 (1. U@e3 *", 2, "never closed"),
    (EVOQ + "1. C@e3 ) *", 2, "closes no variation"),
    (EVOQ + "1. C@e3 {oops *", 2, "never closed"),
    (EVOQ + "1. C@e3 $999 *", 2, "no glyph"),
    (EVOQ + '[Result "1-0"]\n1. C@e3 0-1', 3, "The Result tag says 1-0"),
    (EVOQ + '[FEN "5/6/7/8/1E7/8/7/6/5 b - - - 9"]\n0-1', 3, "the board shows 1-0"),
    (EVOQ + '[FEN "5/6 w - - - 1"]\n*', 2, "9 columns"),
    (EVOQ + '[White "ada\n*', 2, 'like [White "value"]'),
    (EVOQ + '[White ada]\n[Black "bo"]\nC@e3 *', 2, 'like [White "value"]'),
    (EVOQ + '[White "ada] [Black "bo"]\n*', 2, 'like [White "value"]'),
    (EVOQ + "1. C@e3 (1. d1d3 *) Sd8-d6 *", 2, "no result of its own"),
    ("1. e2-e4 e7-e5 2. Ng1-f3 *", 1, "chess"),
    (EVOQ + '[White "a"]\n[White "b"]\n*', 3, "given twice"),
    ('[Variant "Go"]\n*', 1, "no game called 'Go'"),
    ('[Event "?"]\n1. e4 e5 2. Nf3 *', 1, "chess"),
    ('[Event "?"]\n*', 1, "no Variant tag"),
    (EVOQ + "C@e3 " + "(C@e3 " * 101 + "*", 2, "limit of 100"),
    (EVOQ + "d1d2 d8d7 d2d1 d7d8 " * 5001 + "*", 2, "limit of 20,000"),
    (EVOQ + "{" + "x" * 5_000_000 + "} *", 2, "4 MB"),
]


@pytest.mark.parametrize(("text", "line", "reason"), BAD_GAMES, ids=lambda value: str(value)[-24:])
def test_a_bad_game_is_reported_and_hides_no_other(text, line, reason):
    records, (error,), _ = read(f"{text}\n\n{GOOD}")
    assert (error.line, error.game, [record.tags["Event"] for record in records]) == (line, 1, ["Good"])
    assert reason in str(error)


def test_an_error_is_raised_with_its_file_and_line(tmp_path):
    path = tmp_path / "club.pgn"
    path.write_text(GOOD + EVOQ + "1. Sd1-d3 *\n")
    records = notation.read(path)
    assert next(records).tags["Event"] == "Good"
    with pytest.raises(
        notation.RecordError, match=r"club\.pgn:6: game 2: .* Did you mean Ud1-d3\?"
    ) as caught:
        next(records)
    assert caught.value.token == "Sd1-d3"


def test_an_ambiguous_date_is_kept_with_a_warning():
    with pytest.warns(notation.RecordWarning, match="Date tag"):
        (record,) = notation.read(BytesIO(f'[Date "01/03/2026"]{EVOQ}*'.encode()))
    assert record.tags["Date"] == "01/03/2026"


@pytest.mark.parametrize(
    ("data", "reason"), [(b"Dear club,\n", "no tags"), (gzip.compress(CLEAN, mtime=0)[:40], "gzip")]
)
def test_a_file_that_is_no_record_is_an_error(data, reason):
    _, (error,), _ = read(data)
    assert reason in error.reason


@pytest.mark.parametrize(
    ("text", "players"),
    [
        (f'{EVOQ}[White "a"] ; a note\n[Black "b"]\nC@e3 *', ["ab"]),
        (f'{EVOQ}[White "a"]\n\n[Event "2"]\n{EVOQ}C@e3 *', ["a?", "??"]),
        (f'{EVOQ}[White "a"]\n{EVOQ}[White "b"]\nC@e3 *', ["a?", "b?"]),
        (f'{EVOQ}[White "a"]\n{{only a comment}}\n\n[Black "b"]\n{EVOQ}*', ["a?", "?b"]),
        (f'Notes on Ud1-d3\n[Ada\'s games]\n{EVOQ}[White "a"]\nC@e3 *', ["a?"]),
    ],
)
def test_where_one_game_ends_and_the_next_begins(text, players):
    records, errors, _ = read(text)
    assert ([record.tags["White"] + record.tags["Black"] for record in records], errors) == (players, [])


def test_an_unclosed_comment_swallows_nothing_silently():
    records, errors, _ = read('[Variant "EVOQ"] 1. C@e3 {oops *\n[Variant "EVOQ"] 1. U@e3 {ok} *')
    assert (len(errors), [str(record.turns[0]) for record in records]) == (1, ["U@e3"])
    _, _, (warning,) = read(EVOQ + "1. C@e3 {oops Sd8-d6\n2. Ud1-d3 {ok} C@e7 *")
    assert "may lack its }" in warning.reason


def test_the_games_before_damage_in_a_gzip_file_are_read():
    records, (error,), _ = read(gzip.compress(CLEAN * 10, mtime=0)[:-6])
    assert (len(records), error.game) == (30, 31)


def test_a_line_may_be_longer_than_a_game():
    records, errors, _ = read(f'[Event "a"][Variant "EVOQ"] {{{"x" * 50_000}}} * ' * 100)
    assert (len(records), errors) == (100, [])


def test_games_without_tags_or_markers():
    records, errors, _ = read(f'1. C@e3 *\n1. Sb1+b2 1-0\n[Event "a"]\n{EVOQ}[Event "b"]\n{EVOQ}')
    assert not errors
    assert [(record.tags["Variant"], record.result) for record in records] == [
        ("EVOQ", "*"),
        ("Vocare", "1-0"),
        ("EVOQ", "*"),
        ("EVOQ", "*"),
    ]


def test_a_record_built_in_code_checks_its_turns():
    record = notation.Record(notation.GAMES["vocare"].start(10), {"White": 'a "b"\\', "Zebra": "z"})
    record.play("c1 merge d1")
    with pytest.raises(notation.TurnError):
        record.play("c1 merge d1")
    assert '[White "a \\"b\\"\\\\"]' in str(record)
    assert str(record).endswith(
        f'[FEN "{record.start.fen()}"]\n[SetUp "1"]\n[Zebra "z"]\n\n1. Sc1-d1=K *\n\n'
    )


def grow(line, data, depth):
    for _ in range(data.draw(st.integers(0, 6))):
        turn = next(islice(line.end.legal_turns(), data.draw(st.integers(0, 20)), None), None)
        if turn is None:
            return
        line.play(turn)
        for kind in data.draw(st.lists(st.sampled_from(["comment", "glyph", "variation"]), max_size=2)):
            if kind == "comment":
                line.annotate(data.draw(st.text('ab {}();%>[]"*é\n', max_size=90)))
            elif kind == "glyph":
                line.annotate(data.draw(st.integers(0, 255)))
            elif depth:
                grow(line.branch(), data, depth - 1)


@settings(max_examples=examples(30))
@given(positions, st.text('ab "\\[]é', max_size=12), st.data())
def test_what_we_write_reads_back_the_same(start, event, data):
    record = notation.Record(start, {"Event": event})
    grow(record, data, 2)
    (again,), errors, warnings = read(str(record))
    assert (str(again), again.tags["Event"], again.end, errors, warnings) == (
        str(record),
        event,
        record.end,
        [],
        [],
    )
    assert all(
        a.play(turn) == b for (a, b), turn in zip(pairwise(again.positions()), again.turns, strict=True)
    )


def test_walking_meets_each_turn_where_it_is_written():
    (record,) = notation.read(VECTORS / "annotated.pgn")
    steps = list(record.walk())
    assert [(step.depth, str(step.turn)) for step in steps] == [
        (0, "C@e3"), (0, "Sd8-d6"), (0, "Ud1-d3"), (1, "Sf1-e1"), (1, "C@e7"), (0, "C@e7"),
    ]  # fmt: skip
    assert (steps[0].comments, steps[2].glyphs, steps[3].before) == (["A solid start."], [2], steps[2].before)


def test_json_has_the_position_after_each_turn():
    (record,) = notation.read(VECTORS / "annotated.pgn")
    data = json.loads(record.to_json())
    assert [data["start"], *(turn["fen"] for turn in data["turns"])] == [
        each.fen() for each in record.positions()
    ]
    assert (data["variant"], data["tags"]["Result"], data["turns"][2]["glyphs"]) == ("evoq", "0-1", [2])
    assert [turn["turn"] for turn in data["turns"][2]["variations"][0]["turns"]] == ["Sf1-e1", "C@e7"]


def test_the_deepest_variations_are_written_walked_and_given_as_json():
    (record,), _, _ = read(EVOQ + "C@e3 " + "(C@e3 " * 100 + ")" * 100)
    assert (str(record).count("("), len(list(record.walk())), record.to_json().count("C@e3")) == (
        100,
        101,
        101,
    )


@pytest.mark.parametrize(
    "mistake",
    [
        lambda record: record.branch(),
        lambda record: record.annotate(256),
        lambda record: record.tags.update({"Two words": "x"}) or str(record),
        lambda record: record.tags.update(Result="won") or str(record),
    ],
)
def test_code_cannot_build_what_could_not_be_read_back(mistake):
    with pytest.raises(notation.NotationError):
        mistake(notation.Record(notation.position("evoq")))


def test_a_scan_gives_tags_and_plays_no_turn():
    text = f'[white "a"]\n{EVOQ}1. Sd1-d9 {{\n[Note "in a comment"]\n}} *\n[White "b\n*\n{GOOD}'
    errors = []
    tags = list(notation.scan(BytesIO(text.encode()), on_error=errors.append))
    assert tags == [{"White": "a", "Variant": "EVOQ"}, {"Event": "Good", "Variant": "EVOQ"}]
    assert [error.game for error in errors] == [2]


PIECES = [EVOQ, '[event "x"]\n', "\n", "1. C@e3 ", "C@e7\n", "*\n", "1-0\n", "0-1 ", "{a}", "{", "(", ")"]
PIECES += ["1/2\n", "1:0 ", "0.5\n", "1 - 0\n", "0 -1 ", "0-0\n", "2-2\n", "draw\n", "White wins\n"]


@pytest.mark.parametrize("reader", [notation.read, notation.scan])
def test_the_short_cut_for_tidy_games_reads_as_the_long_way_does(reader):
    def findings(text):
        found = []
        source = BytesIO(text.encode())
        for game in reader(source, on_error=found.append, on_warning=found.append):
            found.append(game)
        return list(map(str, found))

    dice = random.Random(1)
    for _ in range(1000):
        games = ("".join([EVOQ, *dice.choices(PIECES, k=dice.randrange(5)), "*\n"]) for _ in range(3))
        text = GOOD + "".join(games)
        assert findings(text) == findings(text.replace("\n", "\t\n")), text


def on_turn_lines(change):
    return lambda text: re.sub(r"(?m)^(?!\[).+$", lambda line: change(line[0]), text)


# In an order in which each leaves the later ones something to work on.
UNTIDINESS = [
    lambda text: text.replace('[SetUp "1"]\n', ""),
    lambda text: re.sub(r'\[Variant ".*\n', "", text),
    lambda text: text.replace("2026.03.01", "2026-3-1"),
    lambda text: text.replace('\\"', '"'),
    lambda text: text.replace("1/2-1/2", "½-½"),
    on_turn_lines(str.lower),
    on_turn_lines(lambda line: line.replace("1...", "1. ...")),
    on_turn_lines(lambda line: line.replace(". ", ".")),
    on_turn_lines(lambda line: line.replace("x", "×").replace("...", "…")),
    lambda text: text.replace("-", "–"),
    lambda text: re.sub(r'(?m)^(\[\w+ )"(.*)"\]$', r"\1“\2”]", text),
    lambda text: text.replace("\n\n", "\n"),
    lambda text: text.replace("]\n[Date", "]\n \n[Date").replace("]\n[Black", "] [Black"),
    lambda text: "Club games, spring\n" + text,
    on_turn_lines(lambda line: line.replace(" ", "\u00a0")),
    lambda text: re.sub(r"(?m)^", "> ", text),
    lambda text: text.replace("\n", "\r\n"),
]


@settings(max_examples=examples(100))
@given(
    st.sets(st.sampled_from(range(len(UNTIDINESS)))),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.booleans(),
)
def test_any_mixture_of_untidiness(faults, encoding, is_zipped):
    text = CLEAN.decode()
    for index in sorted(faults):
        text = UNTIDINESS[index](text)
    records, errors, _ = read(
        gzip.compress(text.encode(encoding), mtime=0) if is_zipped else text.encode(encoding)
    )
    assert ("".join(map(str, records)).encode(), errors) == (CLEAN, [])


def test_a_damaged_file_gives_records_or_our_own_errors():
    scraps = [
        *(bytes([byte]) for byte in b'\0\x1f\x81\xff\r\n {}()[]"\\;$%*!?.>0x'),
        b"1-0",
        b'[FEN "',
        b"\xff\xfe",
    ]
    scraps += [char.encode() for char in "²٣…（｛；＄\u200b\u2028½"]
    originals, dice = [CLEAN, (VECTORS / "annotated.pgn").read_bytes()], random.Random(1)
    read_whole = 0
    for _ in range(int(os.environ.get("FUZZ_RUNS", "1500"))):
        data = bytearray(dice.choice(originals))
        for _ in range(dice.randint(1, 4)):
            at = dice.randrange(len(data))
            data[at : at + dice.choice([0, 1, 9])] = b"".join(dice.choices(scraps, k=dice.randint(0, 2)))
        records, errors, _ = read(bytes(data))
        written = "".join(map(str, records))
        assert "".join(map(str, read(written)[0])) == written, data
        read_whole += not errors
    assert read_whole > 0


def test_a_title_with_brackets_and_a_comment_between_games_lose_nothing():
    warnings = []
    text = f"Games [Round one]\n\n{GOOD}{{Black resigned}}\n\n{GOOD}"
    _, second = notation.read(BytesIO(text.encode()), on_warning=warnings.append)
    assert (second.notes[0], [warning.line for warning in warnings]) == (["Black resigned"], [1, 7])
