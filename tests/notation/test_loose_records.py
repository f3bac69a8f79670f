"""Records as people write and save them: repeated tags, loose results, Black first, older encodings."""

import gzip
import subprocess
import sys
import tracemalloc
from io import BytesIO

import pytest

import notation
from notation.records.source import text_of
from tests.notation.test_records import EVOQ, GOOD, read
from tests.notation.test_vectors import VECTORS

VOCARE = '[Variant "Vocare"]\n'
TAGS = {"Event": "Study", "White": "Ada", "Black": "Bo", "Variant": "EVOQ"}


def loose(name):
    return read((VECTORS / "loose" / f"{name}.pgn").read_bytes())


def header(tags, end="\n"):
    return "".join(f'[{name} "{value}"]{end}' for name, value in tags.items())


def only(found):
    (record,), errors, warnings = found
    assert (errors, warnings) == ([], [])
    return record


def test_a_repeated_first_tag_does_not_split_a_game():
    record = only(loose("event-twice-same"))
    assert (record.tags["White"], record.result, len(record.turns)) == ("Ada", "1-0", 3)


@pytest.mark.parametrize("name", TAGS)
@pytest.mark.parametrize(("end", "gap"), [("\n", ""), ("\n", "\n"), ("\n\n", ""), (" ", ""), (" ; c\n", "")])
@pytest.mark.parametrize("is_first", [True, False])
def test_any_tag_may_come_twice_with_one_value_but_not_with_two(name, end, gap, is_first):
    def with_second(value):
        tags = {name: TAGS[name]} | TAGS if is_first else TAGS
        return read(f"{header(tags, end)}{gap}{header({name: value, 'Result': '1-0'}, end)}C@e3 1-0\n{GOOD}")

    (record, _), errors, _ = with_second(TAGS[name])
    assert (record.tags.items() >= TAGS.items(), len(record.turns), errors) == (True, 1, [])
    records, (error,), _ = with_second("Other")
    assert (error.game, error.reason) == (1, f"The tag {name} is given twice, with different values.")
    assert [record.tags["Event"] for record in records] == ["Good"]


@pytest.mark.parametrize("gap", ["", "\n"])
def test_tags_pasted_twice_are_one_game_and_other_players_are_another(gap):
    assert len(only(read(f"{header(TAGS)}{gap}" * 3 + "C@e3 *")).turns) == 1
    text = gap.join(header(TAGS | {"White": name}) for name in "abc") + "C@e3 *"
    records, errors, _ = read(text)
    assert [(each.tags["White"], len(each.turns)) for each in records] == [("a", 0), ("b", 0), ("c", 1)]
    assert (errors, [tags["White"] for tags in notation.scan(BytesIO(text.encode()))]) == ([], list("abc"))


def test_repeated_tags_count_toward_the_limit_of_a_game():
    records, (error,), _ = read(f'{EVOQ}[Note "{"x" * 100_000}"]\n' * 50 + f"*\n{GOOD}")
    assert (len(records), "4 MB" in error.reason) == (1, True)


SPELLINGS = {
    "1/2-1/2": "1/2|½|½:½|½ ½|1/2 - 1/2|1/2–1/2|0.5-0.5|.5-.5|0,5:0,5|0.5|draw|Drawn.|引き分け|１／２",
    "1-0": "1:0|1 - 0|1 : 0|1–0|1 — 0|1-0.|1.0-0.0|1F-0F|１－０|White wins|白の勝ち",
    "0-1": "0:1|0 - 1|0- 1|0-1.|black won",
}
RESULTS = [(text, result) for result, texts in SPELLINGS.items() for text in texts.split("|")]


def test_half_a_point_is_a_draw():
    assert only(loose("draw-as-half")).result == "1/2-1/2"


@pytest.mark.parametrize(("text", "result"), RESULTS)
def test_a_loose_result_reads_in_the_tag_and_closes_a_game(text, result):
    tag = f'[Result "{text}"]\n'
    for game in (f"{tag}C@e3 {result}", f"C@e3 {text}", f"{tag}C@e3\n{text} {{late}}", text):
        (first, second), errors, warnings = read(f"{EVOQ}{game}\n1. U@e3 *\n")
        assert (first.result, len(second.turns), errors, warnings) == (result, 1, [], [])
        assert len(list(notation.scan(BytesIO(f"{EVOQ}{game}\n1. U@e3 *\n".encode())))) == 2


@pytest.mark.parametrize(("text", "result"), [("=", "1/2-1/2"), ("+/-", "1-0"), ("- : +", "0-1")])
def test_signs_are_a_result_only_if_the_tag_has_them(text, result):
    for closing in ("", f" {text}\n"):
        assert only(read(f'{EVOQ}[Result "{text}"]\n1. C@e3{closing}')).result == result
    assert read(f"{EVOQ}C@e3 {text}")[0] == []


def test_a_loose_result_is_checked_like_any_other():
    _, (error,), _ = read(f'{EVOQ}[Result "1:0"]\nC@e3 1/2')
    assert error.reason == "The Result tag says 1-0, and the game closes with 1/2-1/2."
    _, (error,), _ = read(f"{EVOQ}C@e3 (U@e3 1/2) C@e7 *")
    assert "no result of its own" in error.reason


def test_a_double_forfeit_is_an_error_about_the_result():
    (record,), (error,), _ = loose("double-forfeit")
    assert (record.tags["Event"], error.line, error.token) == ("Next", 4, "0-0")
    assert "The Result tag must be" in error.reason


@pytest.mark.parametrize("text", ["-/-", "-:-", "--", "remis", "1-O", "no show"])
def test_an_unknown_result_that_also_closes_the_game_is_not_taken_for_a_turn(text):
    records, (error,), _ = read(f'{EVOQ}[Result "{text}"]\n\n1. C@e3 {text}\n\n{GOOD}')
    assert len(records) == 1
    assert error.reason == f"The Result tag must be 1-0, 0-1, 1/2-1/2 or *, not {text!r}."


@pytest.mark.parametrize("score", ["0-0", "0F-0F", "0 - 0", "0–0", "0:0", "1-1", "2-0", "1/2-0", "0-½"])
@pytest.mark.parametrize("before", ["", "1. C@e3 ", '[Result "1-0"]\n1. C@e3 ', '[Result "*"]\n'])
def test_a_score_that_no_game_can_have(score, before):
    records, (error,), _ = read(f"{EVOQ}{before}{score}\n\n{GOOD}")
    assert (len(records), "is not one that a game can have" in error.reason) == (1, True)


def test_castling_and_titles_are_no_results():
    _, (error,), _ = read('[Result "1-0"]\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. 0-0\nNf6 1-0\n')
    assert "chess" in error.reason
    for title in ("Club games (1/2)", "Notes on Ud1-d3 and a draw", "Rounds 1-3"):
        records, errors, warnings = read(f"{title}\n{GOOD}")
        assert (len(records), errors, len(warnings)) == (1, [], 1)


def test_black_may_start_without_a_fen_tag():
    record = only(loose("black-starts"))
    assert (record.start, len(record.turns)) == (notation.GAMES["vocare"].black_start, 2)
    assert str(only(read(str(record)))) == str(record)


@pytest.mark.parametrize("tags", ["", VOCARE, f'{VOCARE}[Dice "2–5"]\n'])
@pytest.mark.parametrize("number", ["1... ", "1...", "1. ... ", "1 ... ", "1… ", "... ", "{Mine.} 1... ", ""])
def test_the_ways_in_which_black_starts(tags, number):
    record = only(read(f"{tags}{number}Sb8+b7! (Sc8-c7) 2. Sb1-b2 *"))
    assert (record.start.side, len(record.turns)) == (notation.Side.BLACK, 2)


@pytest.mark.parametrize(
    ("text", "side"),
    [
        (f"{EVOQ}1... Sd8-d6 2. C@e3", "b"),
        (f"{EVOQ}1... Se5", "b"),  # either Siren can go there
        (f"{EVOQ}1. Se5", "w"),
        (f"{EVOQ}1... C@e3", "w"),
        (f'{VOCARE}[Dice "2-5"]\n1. Sb1-b2', "w"),
        (f'{VOCARE}[Dice "2-5"]\n*', "w"),  # as it is written, so as it was stored
    ],
)
def test_who_starts(text, side):
    assert only(read(text)).start.side.letter == side


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"{EVOQ}1. Sd8-d6", "Sd8-d6 is not legal"),
        (f"{EVOQ}7... Sd8-d6", "Sd8-d6 is not legal"),
        (f"{EVOQ}1... Sd8-d1", "your Siren has speed 3"),
        (f'{VOCARE}[Dice "2-5"]\nSb8-b7=K', "b7"),
        (f'{VOCARE}[Dice "5-3"]\n1... Sb8-b7', "The Dice tag gives White the first turn"),
        (f'{VOCARE}[FEN "{notation.position("vocare").fen()}"]\n1... Sb8-b7', "Sb8-b7 is not legal"),
    ],
)
def test_a_wrong_first_turn_is_explained(text, reason):
    _, (error,), _ = read(text)
    assert reason in error.reason


def test_shift_jis():
    record = only(loose("shift-jis"))
    assert (record.tags["White"], record.tags["Black"], record.notes) == (
        "山田太郎",
        "ユーコ",
        {1: ["良い手です"]},
    )


def game_of(words):
    return f'[White "{words}"]\n{EVOQ}\n1. C@e3 {{{words}}} *\n\n'


# The second byte of 表, ソ, 本 and マ is a backslash or a brace.
JAPANESE = "山田太郎 鈴木 林 さくら 表 ソウタ 山本 マリ 髙橋 ①の変化 ﾕｰｺ 第1回 Ud1-d3が良い"
# Most of these are valid Shift_JIS as well.
WESTERN = "José Müller Renée Léa Åsa Öl Hélène João O’Brien Weiß Núñez it’s £5 ½ déjà"


@pytest.mark.parametrize(
    ("words", "encoding"),
    [(each, encoding) for each in JAPANESE.split() for encoding in ("cp932", "utf-8")]
    + [(each, encoding) for each in WESTERN.split() for encoding in ("cp1252", "utf-8")],
)
def test_one_short_word_is_enough_to_tell_the_encoding(words, encoding):
    record = only(read(game_of(words).encode(encoding)))
    assert (record.tags["White"], record.notes[1]) == (words, [words])


@pytest.mark.parametrize("comment", ["déjà", "l’été", "± é"])
def test_an_accent_does_not_swallow_the_brace_after_it(comment):
    assert only(read(f"{EVOQ}C@e3 {{{comment}}} *".encode("cp1252"))).notes[1] == [comment]


@pytest.mark.parametrize(
    ("turns", "encoding"),
    [
        ("Ud1–d3 Sd8—d6 ½-½", "cp1252"),
        ("1.\xa0Ud1-d3 Sd8-d6 ½", "cp1252"),
        ("１．　Ｕｄ１－ｄ３　Ｓｄ８－ｄ６　引き分け", "cp932"),
    ],
)
def test_turns_in_an_older_encoding(turns, encoding):
    record = only(read(f"{EVOQ}{turns}".encode(encoding)))
    assert (list(map(str, record.turns)), record.result) == (["Ud1-d3", "Sd8-d6"], "1/2-1/2")


@pytest.mark.parametrize(("name", "encoding"), [("鈴木", "cp932"), ("Léa", "cp1252")])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_name_late_in_a_long_file_joined_to_utf_8(name, encoding, pack):
    data = (
        game_of("Zoë").encode("utf-8-sig") + game_of("a" * 999).encode() * 99 + game_of(name).encode(encoding)
    )
    records, errors, _ = read(pack(data))
    assert (records[0].tags["White"], records[-1].tags["White"], errors) == ("Zoë", name, [])


def test_a_long_file_in_shift_jis_is_streamed():
    def peak(games):
        file = BytesIO(game_of("良い手です、" * 200).encode("cp932") * games)
        tracemalloc.start()
        assert sum(tags["White"].startswith("良い") for tags in notation.scan(file)) == games
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(50) * 1.5 > peak(400)


def test_bytes_of_no_encoding_are_read_with_a_warning():
    (record,), errors, warnings = read(game_of("Zo?").encode().replace(b"?", b"\x81"))
    assert (record.tags["White"], errors, sorted(each.line for each in warnings)) == ("Zo\ufffd", [], [1, 4])
    assert "Save the file as UTF-8" in warnings[0].reason


def test_one_byte_of_no_encoding_does_not_spoil_the_other_lines():
    records, _, _ = read(game_of("José").encode("cp1252") + game_of("Zo?").encode().replace(b"?", b"\x81"))
    assert [record.tags["White"] for record in records] == ["José", "Zo\ufffd"]


def test_valid_utf_8_that_the_library_would_take_for_shift_jis():
    words = "Heardön och McDonaldöarna"
    assert only(read(f'[White "{words}"]\n{EVOQ}C@e3 *'.encode())).tags["White"] == words


def test_shift_jis_through_a_pipe():
    command = [sys.executable, "-c", "from pbem.cli import main; main()", "format", "-"]
    done = subprocess.run(command, input=game_of("山田").encode("cp932"), capture_output=True, check=True)
    assert '[White "山田"]' in done.stdout.decode()


@pytest.mark.parametrize(
    ("name", "encoding"), [("山田", "cp932"), ("Léa", "cp1252"), ("Léa", "utf-8-sig"), ("山田", "utf-16")]
)
def test_a_spreadsheet_is_decoded_in_the_same_way(name, encoding):
    assert text_of(f"name,rating\r\n{name},1500\r\n".encode(encoding)) == f"name,rating\n{name},1500\n"
    with pytest.raises(notation.NotationError, match="gzip"):
        text_of(gzip.compress(name.encode(encoding))[:-4])
