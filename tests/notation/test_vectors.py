import json
from pathlib import Path

import pytest

import notation

VECTORS = Path(__file__).parent.parent / "vectors"


def rows(name):
    return [json.loads(line) for line in (VECTORS / name).read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("row", rows("rules.jsonl"), ids=lambda row: row["rule"])
def test_rule(row):
    position = notation.position(row["variant"], row["fen"])
    listed = row["turn"] in map(str, position.legal_turns())
    assert listed == (row["after"] is not None)
    if listed:
        assert position.play(position.parse(row["turn"])).fen() == row["after"]
    else:
        with pytest.raises(notation.IllegalTurnError):
            position.parse(row["turn"])


@pytest.mark.parametrize("row", rows("typed.jsonl"), ids=lambda row: row["typed"])
def test_typed(row):
    position = notation.position(row["variant"], row["fen"])
    if row["turn"]:
        assert str(position.parse(row["typed"])) == row["turn"]
    else:
        with pytest.raises(notation.TurnError):
            position.parse(row["typed"])


@pytest.mark.parametrize("variant", ["evoq", "vocare"])
def test_sampled_positions(variant):
    for row in rows(f"{variant}.jsonl"):
        position = notation.position(variant, row["fen"])
        assert (position.fen(), position.result()) == (row["fen"], row["result"])
        for text, after in row["legal"].items():
            turn = position.parse(text)
            assert (str(turn), position.play(turn).fen()) == (text, after)
        for text in row["illegal"]:
            with pytest.raises(notation.TurnError) as refusal:
                position.parse(text)
            assert all(str(position.parse(meant)) == meant for meant in refusal.value.suggestions)
        if "count" in row:
            turns = sorted(map(str, position.legal_turns()))
            assert len(turns) == len(set(turns)) == row["count"], row["fen"]
            assert turns == sorted(row.get("all", turns))


@pytest.mark.parametrize("row", rows("perft.jsonl"), ids=lambda row: row["fen"])
def test_perft(row):
    position = notation.position(row["variant"], row["fen"])
    assert [notation.perft(position, depth + 1) for depth in range(len(row["counts"]))] == row["counts"]


def test_games_replay_to_their_last_position():
    records = list(notation.read(VECTORS / "games.pgn"))
    assert len(records) == 40
    assert [record.end.fen() for record in records] == [record.tags["EndFEN"] for record in records]


@pytest.mark.parametrize("name", ["games.pgn", "annotated.pgn"])
def test_export_form_is_written_back_byte_for_byte(name):
    assert "".join(map(str, notation.read(VECTORS / name))).encode() == (VECTORS / name).read_bytes()


@pytest.mark.parametrize("path", sorted((VECTORS / "untidy").iterdir()), ids=lambda path: path.name)
def test_untidy_file_reads_as_the_clean_one(path):
    warnings = []
    written = "".join(map(str, notation.read(path, on_warning=warnings.append)))
    assert written.encode() == (VECTORS / "untidy/clean.pgn").read_bytes()
    assert len(warnings) == (path.name == "title-above.pgn")
