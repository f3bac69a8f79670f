import json
from io import BytesIO

import pytest
from PIL import Image

import notation
from pbem.web.views import game as game_views
from tests.support.browsing import text_of
from tests.support.mailapp import BO
from tests.support.process import ROOT

TYPES = {
    "/games/1.pgn": ("application/x-chess-pgn", "game-1.pgn"),
    "/games/1.json": ("application/json", "game-1.json"),
    "/games/1.svg": ("image/svg+xml", "game-1-ply-1.svg"),
    "/games/1.png": ("image/png", "game-1-ply-1.png"),
    "/games/1.gif": ("image/gif", "game-1.gif"),
    "/games.pgn": ("application/x-chess-pgn", "games.pgn"),
    "/games.ndjson": ("application/x-ndjson", "games.ndjson"),
}


def test_each_has_a_type_a_name_and_an_etag_that_follows_the_game(club):
    def statuses():
        asked = {
            path: club.site.get(path, headers={"If-None-Match": tag}, buffered=True)
            for path, tag in tags.items()
        }
        tags.update({path: response.headers["ETag"] for path, response in asked.items()})
        return [response.status_code for response in asked.values()]

    mails, tags = club.play(club.start(), "C@e3"), {}
    for path, (kind, name) in TYPES.items():
        response = club.site.get(path, buffered=True)
        assert (response.mimetype, response.headers["Content-Disposition"].split('"')[1]) == (kind, name)
        tags[path] = response.headers["ETag"]
    assert statuses() == [304] * 7
    club.play(mails, "C@e7")
    assert statuses() == [200] * 7
    club.command(BO, "name Zed")
    assert statuses() == [200, 200, 304, 304, 304, 200, 200]


def test_imported_records_come_back_as_they_were(club):
    vectors = ROOT / "tests" / "vectors"
    records = [*notation.read(vectors / "annotated.pgn"), *notation.read(vectors / "games.pgn")]
    records[2].tags["Event"] = "Spring [open]"
    records[1].tags["Annotator"] = 'A "quoted" \\ (name)'
    club.pbem("import", "-", stdin="".join(map(str, records)))
    assert club.site.get("/games.pgn").text == "".join(map(str, records))
    lines = club.site.get("/games.ndjson").text.splitlines()
    assert list(map(json.loads, lines)) == [record.to_dict() for record in records]
    for number, record in enumerate(records, 1):
        assert club.site.get(f"/games/{number}.pgn").text == str(record)
        picture = list(record.pictures())[-2]
        assert club.site.get(f"/games/{number}.svg?ply={len(record.turns) - 1}").text == notation.to_svg(
            picture
        )
    assert 'Annotator A "quoted" \\ (name)' in text_of(club.site.get("/games/2"))
    assert "Event Spring [open]" in text_of(club.site.get("/games/3"))


@pytest.mark.sqlite_only
def test_a_gif_ends_at_the_ply_and_has_a_limit(club, monkeypatch):
    club.play(club.start(), "C@e3", "C@e7", "Ud1-d3", "Sd8-d6")
    assert Image.open(BytesIO(club.site.get("/games/1.gif").data)).n_frames == 5
    monkeypatch.setattr(game_views, "MOST_GIF_TURNS", 2)
    gif, png = (
        Image.open(BytesIO(club.site.get(f"/games/1.{kind}?ply=3&side=black").data))
        for kind in ("gif", "png")
    )
    gif.seek(2)
    assert (gif.n_frames, gif.convert("RGB").tobytes()) == (3, png.convert("RGB").tobytes())
