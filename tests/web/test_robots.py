import re

import pytest

import notation
from pbem.features.exercises import solving
from pbem.web import create_app
from tests.support.browsing import links

pytestmark = pytest.mark.sqlite_only

OPEN = """
    / /games /games?before=40 /games/12 /games/12.png?ply=3 /players/ada /players/a.b /leaders/evoq
    /rules/evoq /learn/evoq /tournaments/3 /static/site.css
"""
CLOSED = """
    /games/12?ply=3 /games/12?side=black&ply=3 /games/12/move /games?since=2026-01-01 /games?player=a&before=4
    /games?before=4&player=a /games.pgn /games.ndjson /games/12.gif /games/12.pgn /analysis /analysis/evoq.pgn
    /explorer/evoq /upload /unsubscribe/abc /practice/ada /tournaments/3.pgn /puzzles/evoq/1?steps=d1
"""


def allows(robots, path):
    """By RFC 9309: the longest rule that fits decides."""
    fitting = [
        (len(pattern), verb == "Allow")
        for verb, pattern in re.findall(r"^(Allow|Disallow): (.+)", robots, re.MULTILINE)
        if re.match(".*".join(map(re.escape, pattern.split("*"))), path)
    ]
    return max(fitting, default=(0, True))[1]


@pytest.mark.parametrize(
    ("in_setting", "in_request"), [("", ""), ("/club", "/club"), ("/club", ""), ("", "/club")]
)
def test_crawlers_get_games_players_and_rules_and_nothing_endless(new_club, in_setting, in_request):
    club, prefix = new_club(PBEM_URL=f"https://example.org{in_setting}"), in_setting or in_request
    site = create_app(club.settings, club.database, demo=True).test_client()
    robots = site.get("/robots.txt", base_url=f"https://example.org{in_request}")
    assert (robots.mimetype, robots.text.splitlines()[0]) == ("text/plain", "User-agent: *")
    paths = (OPEN + CLOSED).split()
    assert [path for path in paths if allows(robots.text, prefix + path)] == OPEN.split()
    assert allows(robots.text, "/shop?page=2") == bool(prefix)


def test_a_crawl_ends_and_finds_every_game(club, monkeypatch):
    monkeypatch.setattr("pbem.features.archive.views.games.PAGE_SIZE", 2)
    club.pbem("import", "-", stdin="".join(f'[Variant "EVOQ"] [White "w{n}"] C@e3 1-0\n' for n in range(12)))
    robots, found = club.site.get("/robots.txt").text, ["/"]
    for path in found:
        page = club.site.get(path, follow_redirects=True)
        for link in links(page).values() if page.mimetype == "text/html" else ():
            link = (path.partition("?")[0] + link if link[0] == "?" else link).partition("#")[0]
            if link.startswith("/") and allows(robots, link) and link not in found:
                found.append(link)
        assert len(found) < 100 + sum(len(solving.puzzles_of(name)) for name in notation.GAMES)
    assert {f"/games/{number}" for number in range(1, 13)} <= set(found)
