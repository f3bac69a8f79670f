import re
from html import unescape
from io import BytesIO
from urllib.parse import unquote

import pytest
from flask import url_for
from markupsafe import escape

import notation
from pbem.features.archive import exporting
from pbem.features.demo import samples
from pbem.settings import Settings
from pbem.web import create_app, links
from pbem.web.views import rules
from tests.support.browsing import follow, listed, text_of
from tests.support.mailapp import ADA, BO, write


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
    for path in ("/", "/games", "/players/ada"):
        assert listed(archive_of_three.get(path)) == [3, 2, 1]


def test_filters_and_batches(archive_of_three, monkeypatch):
    monkeypatch.setattr(exporting, "_EXPORT_BATCH", 2)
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


@pytest.mark.sqlite_only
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
@pytest.mark.sqlite_only
def test_rules_credit_the_designer_and_mark_our_rulings(club, game):
    page = club.site.get(f"/rules/{game.name}").text
    assert game.designer in page
    assert page.count("our ruling") > 5


@pytest.mark.sqlite_only
@pytest.mark.parametrize("variant", notation.GAMES)
def test_each_diagram_of_the_rules_is_served_and_stays_out_of_mail(club, variant):
    """Drawing them also checks that each turn is legal, and each refused one is not."""
    sources = re.findall(r'<img src="(/rules/[^"]+)"', club.site.get(f"/rules/{variant}").text)
    pictures = rules.page(variant).pictures
    assert len(sources) > 20
    assert [club.site.get(source).text for source in sources] == list(map(notation.to_svg, pictures))
    (mail,) = club.deliver(write(ADA, f"rules {variant}"))
    assert all("our ruling" in part and "caption:" not in part for part in (mail.text, mail.html))


def test_a_seek_on_the_front_page_is_accepted_by_its_link(club):
    club.command(ADA, "seek vocare white size 7 unrated")
    link = re.search(r'href="mailto:play@example.org\?body=([^"]+)"[^>]*>Accept', club.site.get("/").text)
    club.command(BO, unquote(link[1]))
    assert (club.game().white.name, club.game().fen.count("/")) == ("Ada", 6)
    assert "Nobody is waiting" in club.site.get("/").text


def test_a_page_follows_an_undo_and_shows_nothing_private(club):
    ada, bo = club.play(club.start(), "C@e3")
    assert "Cerberus e3" in club.site.get("/games/1").text
    _, bo = club.reply(ada, "undo\nsay whispered")
    ada, bo = club.reply(bo, "accept")
    assert "Cerberus e3" not in club.site.get("/games/1").text
    ada, bo = club.reply(ada, "U@e3")
    club.reply(ada, "if Sd8-d6 then Ud1-d3")
    assert club.rows("conditions")
    secrets = ["whispered", "Ud1-d3", "@example.com", "bo@", *(mail.key for mail in club.sent)]
    for path in (
        "/",
        "/games",
        "/games/1",
        "/games/1/move",
        "/games/1.json",
        "/games.ndjson",
        "/players/ada",
    ):
        page = club.site.get(path)
        assert (page.status_code, [each for each in secrets if each in page.text]) == (200, []), path


@pytest.mark.sqlite_only
def test_variations_are_replayed_and_lead_back_to_their_parent(club):
    record = "{Hello} 1. C@e3 (1. U@e3 C@e7 (1... U@e7 $1 {Deep} 2. Ud1-d3) ()) 1... Sd8-d6 *"
    club.pbem("import", "-", stdin=record)
    assert "Black moves the Siren from d8 to d6." in club.site.get("/games/1").text
    page = follow(club.site, club.site.get("/games/1"), "U@e7!")
    assert all(words in page.text for words in ("Unicorn e3", "Unicorn e7", '<p class="comment">Deep'))
    assert "Unicorn from d1 to d3" in follow(club.site, page, "Next").text
    earlier = follow(club.site, page, "Back")
    assert "White evokes a Unicorn on e3" in earlier.text
    assert "Black evokes a Cerberus on e7" in follow(club.site, earlier, "Next").text
    assert "The starting position. Hello" in text_of(follow(club.site, earlier, "Back"))


@pytest.mark.sqlite_only
def test_links_stay_under_the_path_that_the_site_is_served_at(archive_of_three):
    for path in (
        "/",
        "/games",
        "/games/1",
        "/games/3/move",
        "/players/ada",
        "/explorer",
        "/rules",
        "/leaders",
    ):
        page = archive_of_three.get(path, environ_overrides={"SCRIPT_NAME": "/club"}).text
        assert re.findall(r'(?:href|src|action)="/(?!club/)[^"]*', page) == [], path


@pytest.mark.sqlite_only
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
        "/games?before=1&after=2": (400, "not both"),
        "/games/1?line=1": (400, "from 0 to 0"),
        "/games/3/move?steps=e8": (400, "not possible here"),
        f"/games/3/move?steps={'d1+' * 151}": (400, "at most 150 steps"),
        "/players/nobody": (404, "no player called nobody"),
        "/players/%00": (400, "name"),
        "/leaders/go": (404, "Try evoq or vocare"),
        "/rules/evoq/99.svg": (404, "no such diagram"),
        "/explorer/evoq?turns=Ud1-d7": (400, "speed 2"),
        "/analysis/vocare?fen=8/8": (400, "5 fields"),
        f"/analysis/evoq?turns={'a+' * 201}": (400, "at most 200 turns"),
        "/games.atom?result=1-0": (400, "only the filters"),
        "/games.atom?player=nobody": (404, "no account"),
        "/games.pgn?since=soon": (400, "a date such as"),
    }
    for path, (status, reason) in expected.items():
        response = archive_of_three.get(path)
        assert (response.status_code, reason in response.text) == (status, True), path


def test_no_value_of_any_parameter_is_a_fault_of_ours(archive_of_three):
    values = [
        "",
        " ",
        "0",
        "-1",
        "2147483647",
        "9" * 30,
        "%00",
        "%ff",
        "%ED%A0%80",
        "0001-01-01",
        "9999-12-31",
    ]
    routes = {
        "/games": "before after player since until",
        "/games.pgn": "opponent until",
        "/games/1": "ply line side",
        "/games/3/move": "ply steps",
        "/analysis/evoq": "fen turns turn steps ply",
        "/explorer/vocare": "fen before skip",
    }
    urls = [
        f"{path}?{name}={value}"
        for path, names in routes.items()
        for name in names.split()
        for value in values
    ]
    assert [
        url for url in urls if archive_of_three.get(url, buffered=True).status_code not in (200, 400)
    ] == []


@pytest.mark.parametrize("name", ['<b id="x">&amp;', "../<b>//"])
@pytest.mark.sqlite_only
def test_names_tags_and_comments_stay_text(club, name):
    record = notation.Record(notation.position("evoq"), {"White": name, "Event": name, "Result": "1-0"})
    record.play("C@e3")
    record.annotate(name)
    club.pbem("import", "-", stdin=str(record))
    pages = [club.site.get(path) for path in ("/", "/games", "/games/1", "/explorer")]
    pages += [follow(club.site, pages[1], name), club.site.post("/upload", data={"record": str(record)})]
    for page in pages:
        assert (name in text_of(page), "<b id" in page.text, "<b>/" in page.text) == (True, False, False)
    assert listed(pages[-2]) == [1]


@pytest.mark.sqlite_only
def test_a_query_is_spelled_as_url_for_spells_it(club):
    text = "".join(map(chr, range(300)))
    with club.site.application.test_request_context():
        assert "/" + str(links.Links(club.settings).query({"a": text, "b": None}, c=0)) == str(
            escape(url_for("front.front", a=text, c=0))
        )


def test_a_query_stays_text(club):
    response = club.site.get('/games?player="><script>')
    assert "<script>" not in response.text
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert "Set-Cookie" not in response.headers


@pytest.mark.sqlite_only
def test_health_follows_the_database(club):
    assert club.site.get("/healthz").status_code == 200
    club.database.close()
    club.settings.database.write_bytes(b"not a database" * 1000)
    assert [club.site.get(path).status_code for path in ("/healthz", "/games", "/games.pgn")] == [503] * 3


def test_sample_games_are_marked_and_added_once(club):
    for _ in range(2):
        with club.database.write() as db:
            samples.add_to_empty_archive(db, club.settings, club.now)
    records = list(notation.read(BytesIO(club.site.get("/games.pgn").data)))
    assert {(record.tags["Variant"], record.result == "*") for record in records} == {
        (variant, is_running) for variant in ("EVOQ", "Vocare") for is_running in (True, False)
    }
    assert all(record.tags["WhiteType"] == record.tags["BlackType"] == "program" for record in records)
    assert club.site.get("/games").text.count("computer-made") == len(records) == 6


@pytest.mark.parametrize("unsafe", [{"PBEM_HOST": "0.0.0.0"}, {"PBEM_RELAY": "smtp://127.0.0.1:9"}], ids=str)
@pytest.mark.sqlite_only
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
@pytest.mark.sqlite_only
def test_the_practice_mailbox_refuses_other_hosts_and_origins(club, method, request_):
    site = create_app(club.settings, club.database, demo=True).test_client()
    assert site.get("/practice/ada").status_code == 200
    # The mail to answer does not exist, so a request that got past the guard would send nothing.
    assert site.open("/practice/ada", method=method, data={"mail": "none"}, **request_).status_code == 403


@pytest.mark.sqlite_only
def test_the_front_page_leads_to_lessons_puzzles_and_tournaments(club):
    club.command(ADA, "tournament new round-robin evoq players 4 named Our Cup")
    front = club.site.get("/")
    labels = ("Learn Vocare", "Solve a puzzle", "All tournaments", "Lessons", "Puzzles", "Tournaments")
    reached = [follow(club.site, front, label).request.path.split("/")[1] for label in labels]
    assert reached == ["learn", "puzzles", "tournaments"] * 2
    assert "body=join%201" in front.text
