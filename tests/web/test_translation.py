"""In a made-up language, no page has any English left but names, turns, commands and the rules' prose."""

import gzip
import re
from html.parser import HTMLParser
from io import BytesIO

import pytest
from babel.messages.extract import extract_from_dir

import notation
from pbem import languages, resources
from pbem.features.demo import samples
from pbem.web import create_app, templating
from tests.made_up_language import MadeUpCatalogue, english_in
from tests.support.mailapp import ADA, BO
from tests.support.process import ROOT

pytestmark = pytest.mark.sqlite_only

NAMES = [
    "pbem play@example.org Ada Bo bot PGN JSON NDJSON GIF SVG PNG",
    "Sun Mar UTC",  # Babel has no dates for a made-up language
    *(
        f"{game.name} {game.title} {game.designer} {game.default_start.fen()}"
        for game in notation.GAMES.values()
    ),
]
READ_OUT = ("alt", "aria-label", "title", "placeholder", "data-copied", "data-selected")
EXTRACTION = {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}


class Words(HTMLParser):
    """What a visitor reads or hears, without what is to be typed or is marked as not translated."""

    def __init__(self, html):
        super().__init__()
        self.found, self._open = [], [("", True)]
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        given, counts = dict(attrs), self._open[-1][1]
        if "lang" in given:
            counts = given["lang"] != "en"
        if tag in ("code", "pre", "textarea", "id") or given.get("translate") == "no":
            counts = False
        is_about_the_page = given.get("name") == "description" or given.get("property") == "og:title"
        if counts or tag == "textarea":
            self.found += [given.get(name) or "" for name in READ_OUT + ("content",) * is_about_the_page]
        if tag not in ("img", "input", "link", "meta", "br"):
            self._open.append((tag, counts))

    def handle_endtag(self, tag):
        if tag == self._open[-1][0]:
            self._open.pop()

    def handle_data(self, data):
        if self._open[-1][1]:
            self.found.append(data)


def english_on(page, *allowed):
    text = " ".join(Words(page.text).found)
    assert not text.isascii(), page.request.url
    return english_in(text, [*NAMES, *allowed])


def use_catalogue(monkeypatch, catalogue):
    """Makes it the catalogue of the language `xx`."""
    real = languages.catalogue
    monkeypatch.setattr(languages, "catalogue", lambda code: catalogue if code == "xx" else real(code))


def site_in_xx(club):
    settings = club.settings.model_copy(update={"language": "xx"})
    return create_app(settings, club.database, demo=True, clock=club.clock).test_client()


@pytest.fixture
def site(club, monkeypatch):
    use_catalogue(monkeypatch, MadeUpCatalogue())
    return site_in_xx(club)


def assert_translated(site, paths, *allowed):
    pages = {path: site.get(path) for path in paths}
    assert {path: page.status_code for path, page in pages.items()} == dict.fromkeys(paths, 200)
    assert {path: words for path, page in pages.items() if (words := english_on(page, *allowed))} == {}


def test_an_empty_site(site):
    paths = ["/", "/games", "/leaders", "/explorer", "/upload", "/games.atom"]
    assert_translated(site, paths)
    assert all('lang="xx"' in site.get(path).text for path in paths)


def test_games_players_and_feeds(club, site):
    for ending in ("resign", "resign", "draw"):
        ada, bo = club.play(club.start(), "C@e3", "C@e7")
        _, bo = club.reply(ada, ending)
    club.reply(bo, "accept")
    club.reply(club.start()[0], "resign")
    club.start("vocare unrated soft")
    club.command(ADA, "challenge bot evoq black level 1")
    club.command(BO, "seek vocare white size 7 unrated")
    record = '[White "Ada"] [Black "Bo"] [Event "Open"] 1. C@e3 $1 {Ada} (1. U@e3) C@e7 '
    club.pbem("import", "-", stdin=f"{record} 1-0\n\n{record} *")
    statuses = "finished finished finished cancelled running running finished unfinished"
    assert [club.game(number).status for number in range(1, 9)] == statuses.split()
    assert_translated(
        site,
        [
            *(f"/games/{number}{page}" for number in range(1, 9) for page in ("", "?ply=0", "/move", ".svg")),
            *("/", "/games", "/games?before=5", "/games?after=1", "/games?player=ada&opponent=bo"),
            *("/players/ada", "/players/ada?imported=yes", "/players/bot", "/leaders", "/explorer?skip=1"),
            *("/explorer", "/explorer?turns=C@e3+C@e7&ply=1", "/games.atom", "/games.atom?player=ada"),
            *("/games.atom?variant=evoq", "/games.atom?variant=evoq&player=ada"),
        ],
    )


def test_whole_games_by_the_bot(club, site):
    with club.database.write() as db:
        samples.add_to_empty_archive(db, club.settings, club.now)
    games = [club.game(number) for number in range(1, 7)]
    paths = [f"/games/{game.id}?ply={ply}" for game in games for ply in range(game.ply, 0, -7)]
    paths += [f"/analysis/{game.variant}?fen={game.fen}" for game in games]
    assert_translated(
        site, ["/", "/games", *paths], *(game.white.name + " " + game.black.name for game in games)
    )


def test_the_composer_and_the_analysis_board(club, site, monkeypatch):
    _, bo = club.play(club.start(), "Ud1-d2", "Uf8-f7", "Ud2-d1", "Uf7-f8", "Ud1-d2")
    assert_translated(site, ["/games/1/move", "/games/1/move?ply=1"])
    club.reply(bo, "revert")
    assert_translated(site, ["/games/1/move?steps=d1", "/games/1/move?steps=d1+d3"])
    subject = re.search(r"subject=([^&]+)", site.get("/games/1/move?steps=d1+d3").text)[1]
    assert "game" not in subject

    monkeypatch.setattr("pbem.web.views.analysis.MOST_TURNS", 2)
    assert_translated(
        site,
        [
            "/analysis",
            "/analysis/vocare?steps=b1",
            "/analysis/vocare?steps=b1&fen=5s/6/6/6/6/1K4 w - - 7",
            "/analysis?turns=C@e3+C@e7",
        ],
    )
    refused = site.get("/analysis/evoq?turn=Sd1-d3")
    assert (refused.status_code, english_on(refused)) == (400, [])


@pytest.mark.parametrize("variant", notation.GAMES)
def test_the_rules_but_for_their_prose(site, variant):
    assert_translated(site, [f"/rules/{variant}", f"/rules/{variant}/0.svg"])


def test_uploads(site):
    good, doubtful = "1. C@e3 C@e7 *\n\n", 'Ada\n\n[White "Ada"]\n[Black "Bo"]\n\n1. C@e3 *\n\n'
    pages = [
        site.post("/upload", data={"record": text})
        for text in ("", good, "1. Ud1-d7 *\n\n" + doubtful * 25, good * 101)
    ]
    assert all(kind in pages[2].text for kind in ("notice bad", "notice doubt", '"notice"'))
    assert [english_on(page) for page in pages] == [[]] * 4


def test_unsubscribing(club, site):
    path = re.search(r"/unsubscribe/[^>]+", club.start()[0].message["List-Unsubscribe"])[0]
    assert [(page.status_code, english_on(page)) for page in (site.get(path), site.post(path))] == [
        (200, [])
    ] * 2


def test_the_practice_mailbox(club, site):
    (club.settings.maildir / "new").mkdir(parents=True)
    (club.settings.maildir / "new" / "1").write_text(
        "To: ada@example.com\nSubject: 1\nX-PBEM-Kind: turn\n\n1"
    )
    assert "<iframe" in site.get("/practice/").text
    assert_translated(site, ["/practice/", "/practice/bo"], "example.com example.net")


def test_error_pages(club, site, monkeypatch):
    club.start()
    paths = [
        *("/nowhere", "/metrics", "/games/9", "/games/1?ply=3", "/games?before=1&after=2", "/rules/go"),
        *("/rules/evoq/99.svg", "/games/1/move?steps=e8", f"/games/1/move?steps={'d1+' * 151}"),
        *("/players/x", "/players/anonymous", "/explorer?turns=Ud1-d7", "/analysis?fen=8/8"),
        *(f"/analysis?fen={'8' * 2000}", f"/analysis?turns={'a+' * 201}", "/games.atom?result=1-0"),
        *("/games.atom?player=x", "/unsubscribe/x", "/practice/x", "/practice/ada?mail=x"),
    ]
    pages = [site.get(path) for path in paths]
    pages += [
        site.post("/games"),
        site.get("/practice/", headers={"X-Forwarded-For": "192.0.2.1"}),
        site.get("/practice/", headers={"Origin": "null"}),
        site.post("/practice/ada", data={"text": "x" * 100_000}),
        site.post("/upload", data={"record": "x" * 600_000}),
        site.post("/upload", data={"record": "{}" * 40_000}),
        site.post("/upload", data={"file": (BytesIO(gzip.compress(b"1. C@e3 *")[:-9]), "x")}),
    ]
    running = site.application.extensions["pbem"]
    with running.heavy_slots, running.heavy_slots:
        pages.append(site.get("/games.pgn"))
    with running.downloads.place({}), running.downloads.place({}), running.downloads.place({}):
        pages.append(site.get("/games.pgn"))
    monkeypatch.setattr("pbem.features.archive.views.players.find_variant", None)
    pages.append(site.get("/leaders"))
    club.database.close()
    club.settings.database.write_bytes(b"not a database" * 1000)
    pages.append(site.get("/games"))

    assert {page.status_code for page in pages} == {400, 403, 404, 405, 413, 500, 503}
    assert {page.request.url: words for page in pages if (words := english_on(page, "ply"))} == {}


def test_refused_filters(site):
    pages = [site.get(f"/games?{query}") for query in ("variant=go", "since=1", "player=%00")]
    assert [(page.status_code, english_on(page, "variant since player")) for page in pages] == [(400, [])] * 3


def test_nothing_cached_passes_between_languages_or_path_prefixes(club, site, monkeypatch):
    club.play(club.start(), "C@e3")
    for path in ("/games", "/games/1", "/players/ada", "/rules"):
        monkeypatch.setattr(templating, "visitor_language", lambda: "en")
        english = site.get(path, environ_overrides={"SCRIPT_NAME": "/club"}).text
        assert site.get(path).text == english.replace('"/club/', '"/')
        monkeypatch.setattr(templating, "visitor_language", lambda: "xx")
        assert_translated(site, [path])


def test_a_translation_escapes_a_visitors_text_and_cannot_end_an_attribute(club, monkeypatch):
    class Quoting(MadeUpCatalogue):
        def gettext(self, message):
            return f'"{super().gettext(message)}"'

    use_catalogue(monkeypatch, Quoting())
    club.pbem("import", "-", stdin='[White "<b>"] [Black "<b>"] 1. C@e3 1-0')
    site = site_in_xx(club)
    for path in ("/", "/games/1", "/players/<b>", "/players/<b>x", "/explorer"):
        page = site.get(path).text
        assert ("&lt;b&gt;" in page, "<b>" in page, 'label=""' in page) == (True, False, False), path


def test_babel_extracts_every_message_that_a_template_asks_for(club, monkeypatch):
    asked = set()

    class Listening(MadeUpCatalogue):
        def gettext(self, message):
            asked.add(message)
            return super().gettext(message)

    use_catalogue(monkeypatch, Listening())
    club.play(club.start(), "C@e3")
    site = site_in_xx(club)
    for path in ("/", "/games", "/games/1", "/games/1/move", "/explorer", "/upload", "/rules", "/practice/"):
        site.get(path)
    found = [
        *extract_from_dir(resources.TEMPLATES, [("**", "jinja2")], {"**": EXTRACTION}),
        *(
            each
            for package in ("notation", "pbem")
            for each in extract_from_dir(
                ROOT / package, keywords={"msg": (1,), "template": (1,), "plural": (1, 2), "gettext": (1,)}
            )
        ),
    ]
    extracted = {text for _, _, texts, *_ in found for text in ([texts] if isinstance(texts, str) else texts)}
    assert len(asked) > 150
    assert asked - extracted <= {"{text}"}  # `verbatim` has nothing to translate
