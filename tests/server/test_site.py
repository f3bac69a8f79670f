import re
from html import unescape
from io import BytesIO

import pytest

import notation
from pbem.play import archive, samples
from pbem.settings import Settings
from pbem.web import create_app, pages


def numbers(response):
    return [int(record.tags["Site"].rpartition("/")[2]) for record in notation.read(BytesIO(response.data))]


@pytest.fixture
def archive_of_three(club):
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    club.reply(ada, "resign")
    club.wait(days=2)
    club.start("vocare size 6")
    club.reply(club.invite(opponent="cy@example.net"), "accept", From="Cy <cy@example.net>")
    return club.site


def test_the_lists_link_to_every_game(archive_of_three):
    for path in ("/", "/games"):
        assert re.findall(r'href="/games/(\d+)"', archive_of_three.get(path).text) == ["3", "2", "1"]


def test_filters_and_batches(archive_of_three, monkeypatch):
    monkeypatch.setattr(archive, "_EXPORT_BATCH", 2)
    expected = {
        "": [1, 2, 3],
        "variant=vocare": [2],
        "player=BO": [1, 2],
        "player=ada&opponent=cy": [3],
        "player=' OR 1=1 --": [],
        "result=0-1": [1],
        "status=running": [2, 3],
        "since=2026-03-02": [2, 3],
        "until=2026-03-01": [1],
    }
    assert {query: numbers(archive_of_three.get(f"/games.pgn?{query}")) for query in expected} == expected


def test_paging(archive_of_three, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    older = re.search(r'href="([^"]+)">Older', archive_of_three.get("/games?player=ada").text)[1]
    page = archive_of_three.get(unescape(older)).text
    assert (re.findall(r'href="/games/(\d+)"', page), "Older" in page) == (["1"], False)


def test_a_game_page_shows_the_board_and_turns_at_any_ply(archive_of_three):
    page = unescape(archive_of_three.get("/games/1").text)
    assert all(text in page for text in ("<svg", "C@e3", "Cerberus e7", "Bo (Black) won by resignation"))
    earlier = archive_of_three.get("/games/1?ply=1").text
    assert ("Cerberus e3" in earlier, "Cerberus e7" in earlier) == (True, False)


def test_downloads(archive_of_three):
    record = archive_of_three.get("/games/1.pgn")
    assert record.headers["Content-Disposition"] == 'attachment; filename="game-1.pgn"'
    assert record.text == (
        '[Event "Rated game"]\n[Site "https://example.org/games/1"]\n[Date "2026.03.01"]\n[Round "-"]\n'
        '[White "Ada"]\n[Black "Bo"]\n[Result "0-1"]\n[Variant "EVOQ"]\n[BlackRating "1500"]\n'
        '[Clock "7d+2d/14d"]\n[EndDate "2026.03.01"]\n[Mode "EM"]\n[Termination "resignation"]\n'
        '[WhiteRating "1500"]\n\n1. C@e3 C@e7 0-1\n\n'
    )
    assert re.search(
        r'\[Dice "\d-\d"\].*\[FEN "ssssss/', archive_of_three.get("/games/2.pgn").text, re.DOTALL
    )
    start = notation.position("evoq").picture()
    assert archive_of_three.get("/games/1.png?ply=0").data == notation.to_png(start)
    assert archive_of_three.get("/games/1.svg?ply=0").text == notation.to_svg(start)


@pytest.mark.parametrize("game", notation.GAMES.values(), ids=lambda game: game.name)
def test_rules_credit_the_designer_and_mark_our_rulings(club, game):
    page = club.site.get(f"/rules/{game.name}").text
    assert game.designer in page
    assert page.count("our ruling") > 5


def test_bad_requests_get_a_reason(archive_of_three):
    expected = {
        "/games/9": (404, "no game 9"),
        f"/games/{'9' * 30}.pgn": (404, "no game"),
        "/rules/chess": (404, "Try evoq or vocare"),
        "/practice/": (404, "not found"),
        "/games/1?ply=3": (400, "from 0 to 2"),
        "/games/1.png?ply=-1": (400, "from 0 to 2"),
        "/games?variant=go": (400, "evoq, vocare"),
        "/games?player=%00": (400, "name"),
        "/games.pgn?since=soon": (400, "a date such as"),
    }
    for path, (status, reason) in expected.items():
        response = archive_of_three.get(path)
        assert (response.status_code, reason in response.text) == (status, True), path


def test_a_query_stays_text(club):
    response = club.site.get('/games?player="><script>')
    assert "<script>" not in response.text
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert "Set-Cookie" not in response.headers


def test_health_follows_the_database(club):
    assert club.site.get("/healthz").status_code == 200
    club.database.close()
    club.settings.database.write_bytes(b"not a database" * 1000)
    assert [club.site.get(path).status_code for path in ("/healthz", "/games", "/games.pgn")] == [503] * 3


def test_sample_games_are_marked_and_added_once(club):
    for _ in range(2):
        with club.database.write() as db:
            samples.add_to_empty_archive(db, club.now)
    records = list(notation.read(BytesIO(club.site.get("/games.pgn").data)))
    assert {(record.tags["Variant"], record.result == "*") for record in records} == {
        (variant, is_running) for variant in ("EVOQ", "Vocare") for is_running in (True, False)
    }
    assert all(record.tags["WhiteType"] == record.tags["BlackType"] == "program" for record in records)
    assert club.site.get("/games").text.count("computer-made") == len(records) == 6


@pytest.mark.parametrize("unsafe", [{"PBEM_HOST": "0.0.0.0"}, {"PBEM_RELAY": "smtp://127.0.0.1:9"}], ids=str)
def test_the_practice_mailbox_needs_loopback_and_no_relay(club, unsafe):
    site = create_app(Settings(**unsafe), club.database, demo=True).test_client()
    assert site.get("/practice/").status_code == 404


@pytest.mark.parametrize(
    ("method", "request_"),
    [
        ("GET", {"headers": {"Host": "rebound.example:8000"}}),
        ("GET", {"headers": {"X-Forwarded-For": "192.0.2.1"}}),
        ("GET", {"environ_base": {"REMOTE_ADDR": "192.0.2.1"}}),
        ("GET", {"headers": {"Origin": "https://other.example"}}),
        ("POST", {"headers": {"Origin": "http://localhost:9999"}}),
        ("POST", {"headers": {"Origin": "null"}}),
        ("POST", {"headers": {"Referer": "https://other.example/"}}),
        ("POST", {"headers": {"Sec-Fetch-Site": "cross-site"}}),
    ],
    ids=str,
)
def test_the_practice_mailbox_refuses_other_hosts_and_origins(club, method, request_):
    site = create_app(club.settings, club.database, demo=True).test_client()
    assert site.get("/practice/ada").status_code == 200
    # The mail to answer does not exist, so a request that got past the guard would send nothing.
    assert site.open("/practice/ada", method=method, data={"mail": "none"}, **request_).status_code == 403
