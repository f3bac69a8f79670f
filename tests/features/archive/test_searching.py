"""Finding games: the filters, names, dates, counts and deadlines, on the site and in exports."""

import gzip
import json
import random
import re
from calendar import monthrange
from contextlib import closing
from datetime import date, timedelta
from io import BytesIO

import pytest
import sqlalchemy as sa

import notation
from notation import Side
from pbem.db import Database, columns, schema
from pbem.features.archive import indexing, listing
from pbem.play.accounts import players
from pbem.play.actions import moderation
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.games import games
from pbem.play.games.games import GAMES
from pbem.play.notices.game_status import GameStatus
from tests.db.test_releases import RELEASES
from tests.features.archive.test_archive import add_game, add_import, derived, rivals
from tests.support.browsing import follow, links, listed, text_of
from tests.support.club import Club
from tests.support.mailapp import ADA, BO
from tests.support.setup import SETUP
from tests.support.tournaments import Members

__all__ = ["rivals"]

ACCOUNTS, IMPORTED = ("Ada", "Bo", "Mia", "Mío"), ("ADA", "Di", "Mika", "Mío")
# Whom each text stands for: accounts, and names in imported records.
MEANT = {
    "ada": ({"Ada"}, set()),
    "bo": ({"Bo"}, set()),
    "di": (set(), {"Di"}),
    "mi": ({"Mia", "Mío"}, {"Mika", "Mío"}),
    "mio": ({"Mío"}, {"Mío"}),
    "d": ({"Ada"}, {"ADA", "Di"}),
}


def exported(text):
    return [(record.tags["White"], record.tags["Black"]) for record in notation.read(BytesIO(text.encode()))]


def fill(db, now, dice):
    """Games of every kind. Gives the first and the last day on which each may have started."""
    spans = {}
    for number in range(1, 81):
        variant, moves = dice.choice([("evoq", "C@e3 C@e7"), ("vocare", "b1b2 b8b7")])
        result, day = dice.choice([*listing.RESULTS, None]), now - timedelta(dice.randrange(2500))
        if number % 3 == 0:
            add_game(db, day, *dice.sample(ACCOUNTS, 2), moves, result, variant)
            spans[number] = day.date(), day.date()
            continue
        year, month = day.year, day.month
        written, spans[number] = dice.choice(
            [
                (f"{day:%Y.%m.%d}", (day.date(), day.date())),
                (f"{day:%Y.%m}.??", (date(year, month, 1), date(year, month, monthrange(year, month)[1]))),
                (f"{year}.??.??", (date(year, 1, 1), date(year, 12, 31))),
                ("????.??.??", (date.min, date.max)),
            ]
        )
        white, black = dice.choices(IMPORTED, k=2)
        tags = {
            "White": white,
            "Black": black,
            "Result": result or "*",
            "Round": str(number),
            "Date": written,
        }
        add_import(db, now, tags, moves, variant)
    return spans


def passes(game, span, wanted):
    def has(text, side):
        accounts, imported = ((), {"ADA"}) if text == "ada" and wanted.imported else MEANT.get(text, ((), ()))
        return not text or game.player(side).name in (imported if game.is_imported else accounts)

    def outcome(side):
        return {side.wins: "won", side.other.wins: "lost", "1/2-1/2": "drawn"}.get(game.result)

    return (
        all(getattr(wanted, name) in (None, getattr(game, name)) for name in ("variant", "result", "status"))
        and wanted.imported in (None, game.is_imported)
        and any(
            has(wanted.player, side)
            and has(wanted.opponent, side.other)
            and wanted.colour in (None, side)
            and wanted.outcome in (None, outcome(side))
            for side in Side
        )
        and not (wanted.player and wanted.opponent and game.white.name == game.black.name)
        and not ((wanted.since or wanted.until) and span[0] == date.min)
        and (wanted.since or date.min) <= span[0]
        and span[1] <= (wanted.until or date.max)
    )


def test_every_mix_of_filters_finds_and_counts_what_a_plain_search_does(club):
    dice, found = random.Random(1), 0
    with club.database.write() as db:
        spans = fill(db, club.now, dice)
        everything = [games.get(db, number) for number in sorted(spans, key=lambda n: (spans[n][0], n))[::-1]]
        order = [game.id for game in everything]
        days = [
            day + timedelta(off)
            for span in spans.values()
            for day in span
            if 1 < day.year < 9999
            for off in (-1, 0, 1)
        ]
        values = {
            "variant": ["vocare"],
            "opponent": list(MEANT),
            "result": ["*", "1-0"],
            "status": list(games.Status),
            "since": days,
            "until": days,
            "imported": [True, False],
            "outcome": ["won", "drawn", "lost"],
            "colour": list(Side),
        }
        for _ in range(400):
            player = dice.choice([None, None, *MEANT])
            names = dice.sample(list(values)[: None if player else -2], dice.randrange(4))
            wanted = listing.Filter(player=player, **{name: dice.choice(values[name]) for name in names})
            expected = [game.id for game in everything if passes(game, spans[game.id], wanted)]
            chosen, middle = listing.resolve(db, wanted), len(expected) // 2
            at = dice.randrange(len(everything))  # a game that need not pass
            assert listing.count(db, chosen) == len(expected), wanted
            assert list(listing.numbers(db, wanted)) == sorted(expected), wanted
            for beside, newer, part in [
                (order[at], False, [number for number in order[at + 1 :] if number in expected][:5]),
                (order[at], True, [number for number in order[:at] if number in expected][-5:]),
                (999, bool(at % 2), []),
                (None, False, expected[:5]),
                *((number, False, expected[middle + 1 :][:5]) for number in expected[middle:][:1]),
                *((number, True, expected[:middle][-5:]) for number in expected[middle:][:1]),
            ]:
                assert [game.id for game in listing.page(db, chosen, 5, beside, newer)] == part, wanted
            found += bool(expected)
    assert found > 250


def test_the_migration_gives_an_old_archive_what_a_rebuild_does(club, backend, new_postgres_url, tmp_path):
    with club.database.write() as db:
        fill(db, club.now, random.Random(2))
        add_import(db, club.now, {"White": "Søren O'Ｎeil", "Black": "ｺﾞﾄｳ", "Date": "2024.7"})
        players.rename(db, bo := players.by_name(db, "bo"), players.ANONYMOUS)
        UnitOfWork(db, SETUP, club.now).renamed(bo, players.ANONYMOUS)
    with closing(
        Database(new_postgres_url() if backend == "postgresql" else tmp_path / "old.sqlite3")
    ) as old:
        with old.write() as db, club.database.read() as source:
            schema.run_migrations(db, "0005")
            for name in ("players", "games", "imports"):
                table, present = (
                    sa.Table(name, sa.MetaData(), autoload_with=db),
                    columns.metadata.tables[name],
                )
                kept = [each for each in present.c if each.name in table.c]
                rows = source.execute(sa.select(*kept)).mappings()
                db.execute(table.insert(), [as_released(dict(row), name) for row in rows])
            listings = sa.Table("listings", sa.MetaData(), autoload_with=db)
            db.execute(listings.insert(), list(map(released_listing, games.in_order_of(source, GAMES.c.id))))
        moderation.upgrade(old, SETUP, club.now)
        upgraded, fresh = derived(old), derived(club.database)
    for name in ("listings", "monthly_counts", "name_endings"):
        assert upgraded[name] == fresh[name], name


def test_a_released_database_has_the_new_filters(tmp_path):
    (tmp_path / "pbem.sqlite3").write_bytes(
        gzip.decompress((RELEASES / "0.2.0/pbem.sqlite3.gz").read_bytes())
    )
    with closing(Club(tmp_path)) as club:
        for query, numbers in {
            "player=ada&outcome=lost": [1],
            "player=ada&colour=black": [3],
            "player=ÁD&outcome=lost&colour=white": [4, 1],
            "player=ada&imported=yes": [4],
        }.items():
            page = club.site.get(f"/games?{query}")
            assert (listed(page), f"{len(numbers)} game" in text_of(page)) == (numbers, True), query


def plan_of(club, query):
    """Returns SQLite's steps for all the statements of one page of the archive."""
    queries = []

    def note(_connection, _cursor, statement, values, *_):
        if statement.startswith("SELECT"):
            queries.append((statement, values))

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        assert club.site.get(f"/games?{query}").status_code == 200
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
    with club.database.read() as db:
        plans = [db.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values).all() for sql, values in queries]
    return [row[-1] for plan in plans for row in plan]


@pytest.mark.sqlite_only
def test_no_search_reads_a_whole_table(rivals):
    plan = [
        step
        for query in (
            "",
            "before=4",
            "variant=evoq&since=2026-01-09",
            "player=d&outcome=lost&colour=black&until=2026-03-09",
            "player=ada&opponent=b",
        )
        for step in plan_of(rivals, query)
    ]
    steps = {tuple(step.split()[:2]) for step in plan}
    assert ("SEARCH", "monthly_counts") in steps
    assert not steps & {("SCAN", name) for name in columns.metadata.tables}


@pytest.mark.sqlite_only
def test_a_search_reads_the_shortest_index(rivals):
    categories = "variant=evoq&status=finished&result=1-0&imported=no"
    for query, indexes in {
        "result=0-1": {"category"},
        f"player=ada&{categories}": {"white", "black"},
        f"tournament=1&{categories}": {"tournament"},
    }.items():
        used = re.findall(r"ix_listings_(\w+)", " ".join(plan_of(rivals, query)))
        assert set(used) - {"game_id"} == indexes, query


def released_listing(game):
    """A partly known date was no date."""
    state = game.status if game.result == "*" else game.result
    kind = f"{game.variant} {state}{' imported' * game.is_imported}"
    place = game.started_at.toordinal() * 2**31 + game.id
    accounts = {"white_id": game.white.id or None, "black_id": game.black.id or None}
    return {"holder": "", "kind": kind, "place": place, **accounts}


def as_released(row, table):
    renamed_since = {"wants_digest": False} if table == "players" else {}
    return renamed_since | {
        name: value.replace(tzinfo=None) if hasattr(value, "tzinfo") else value for name, value in row.items()
    }


@pytest.mark.sqlite_only
def test_each_figure_on_a_players_page_leads_to_that_many_games(rivals):
    for path, least in (("/players/ada", 12), ("/players/ada?imported=yes", 4)):
        figures = re.findall(
            r'<td class="number"><a href="([^"]*)"[^>]*>(\d+)</a>', rivals.site.get(path).text
        )
        assert len(figures) >= least
        for link, figure in figures:
            page = rivals.site.get(link.replace("&amp;", "&"))
            assert len(listed(page)) == int(figure), link


@pytest.mark.sqlite_only
def test_losses_are_listed_counted_and_exported(rivals):
    page = rivals.site.get("/games?player=bo&outcome=LOST")
    assert (listed(page), "2 games match." in page.text, 'value="lost" selected' in page.text) == (
        [2, 1],
        True,
        True,
    )
    assert exported(follow(rivals.site, page, "PGN").text) == [("Ada", "Bo"), ("Bo", "Ada")]
    flags = ("export", "--player", "bo", "--outcome", "lost", "--colour", "white")
    assert exported(rivals.pbem(*flags).stdout) == [("Bo", "Ada")]


@pytest.mark.sqlite_only
def test_a_bad_filter_says_why_and_keeps_the_form(rivals):
    for query, reason in {
        "outcome=won&opponent=Bo": "outcome goes with a player",
        "colour=red&player=Bo": "white, black",
        "tournament=x&player=Bo": "a tournament's number",
        "since=2024-13&player=Bo": "a date such as",
    }.items():
        page = rivals.site.get(f"/games?{query}")
        assert (page.status_code, reason in text_of(page), 'value="Bo"' in page.text) == (400, True, True)
    refused = rivals.pbem("export", "--colour", "white")
    assert (refused.exit_code, "--colour goes with a player" in refused.stderr) == (2, True)


def test_players_are_found_however_their_names_are_typed(club):
    typed = {
        "Zoë Müller": ["zoe muller", "MÜL", "Mu\u0308ller", "ｍｕｌｌ", "zoë-müller", "Muller, Zoe"],
        "Søren Łukasz": ["soren", "lukas"],
        "Straße O'Neil": ["strasse", "oneil", "O’Neil"],
        "ゴトウ 花子": ["ごとう", "ｺﾞﾄｳ", "花", "ゴトウ\u3000花子", "花子 ごとう"],
        "ことう": ["コトウ"],
        "100%": ["100%", "00"],
    }
    with club.database.write() as db:
        for name in typed:
            add_import(db, club.now, {"White": name})
    for number, texts in enumerate(typed.values(), 1):
        for text in texts:
            assert listed(club.site.get("/games", query_string={"player": text})) == [number], text
    for text in ("%", "_", "xyz", "zoe lukasz"):
        assert "0 games match" in club.site.get("/games", query_string={"player": text}).text
    assert 'No player has "xyz"' in text_of(club.site.get("/games?player=xyz"))


@pytest.mark.sqlite_only
def test_a_part_of_a_name_says_whom_it_fits(club, monkeypatch):
    with club.database.write() as db:
        for white, black in (("Zoë", "Zoey"), ("Zoey", "Al"), ("Al", "Alan")):
            add_game(db, club.now, white, black, "")
    both = club.site.get("/games?player=zo")
    assert (listed(both), '"zo" matches 2 players: Zoë Zoey 2 games match' in text_of(both)) == ([2, 1], True)
    assert listed(follow(club.site, both, "Zoë")) == listed(club.site.get("/games?player=zoe")) == [1]
    assert "similar name: Alan" in text_of(club.site.get("/games?player=al"))
    assert listed(club.site.get("/players/zoe")) == [1]
    missing = club.site.get("/players/zo")
    assert (missing.status_code, links(missing)["Zoey"]) == (404, "/players/Zoey")
    assert club.pbem("export", "--player", "zo").stderr == '"zo" matches 2 players: Zoë, Zoey\n'
    assert club.pbem("export", "--player", "al").stderr == "Players with a similar name: Alan\n"

    monkeypatch.setattr(listing, "MOST_PLAYERS", 1)
    assert "too many names. Type more of it, or choose one of these: Zoë" in text_of(
        club.site.get("/games?player=zo")
    )
    assert (
        club.site.get("/games.pgn?player=zo").status_code,
        club.pbem("export", "--player", "zo").exit_code,
    ) == (400, 2)


def test_a_former_name_finds_nobody(club):
    club.start()
    club.command(BO, "name Zedekiah")
    assert [listed(club.site.get(f"/games?player={part}")) for part in ("dek", "o")] == [[1], []]
    club.command(BO, "delete account")
    assert {row.name for row in club.rows("name_endings")} == {"Ada"}


@pytest.mark.sqlite_only
def test_imported_games_under_an_accounts_name_are_pointed_to(rivals):
    for path in ("/games?player=ada", "/games?player=ada&opponent=bo", "/games?opponent=bo", "/players/ada"):
        page = rivals.site.get(path)
        assert "1 imported game has a player of the same name" in page.text
        assert listed(follow(rivals.site, page, "Show the imported games")) == [6]
    for path in ("/games?player=ada&outcome=won", "/games?player=ada&imported=no", "/games?player=cy"):
        assert "same name" not in rivals.site.get(path).text
    assert "--imported yes" in rivals.pbem("export", "--player", "ada").stderr


@pytest.mark.sqlite_only
def test_a_partly_known_date_is_found_by_any_span_that_holds_it(club):
    dates = ["2024.07.??", "2024.??.??", "2024.??.15", "2024.02.30", "2024", "202?.??.??", "2023.12.31"]
    club.pbem("import", "-", stdin="".join(f'[Variant "EVOQ"]\n[Date "{each}"]\n*\n' for each in dates))
    for query, expected in {
        "since=2024-01-01&until=2024-12-31": [1, 4, 5, 3, 2],
        "since=2024&until=2024": [1, 4, 5, 3, 2],
        "since=2024-07&until=2024.07.??": [1],
        "until=2024-07-30": [4, 7],
        "since=2025": [],
    }.items():
        assert listed(club.site.get(f"/games?{query}")) == expected, query
    assert re.findall(r"unfinished 0 (\S+)", text_of(club.site.get("/games"))) == [
        *("2024-07", "2024-02", "2024", "2024", "2024", "2023-12-31", "unknown")
    ]


def test_a_tournaments_games_are_a_filter(club):
    members = Members(club, 3)
    with club.database.write() as db:
        add_game(db, club.now, "Ada", "Bo", "C@e3 C@e7", "1-0")
    members.start()
    own = sorted(game.id for game in members.running())
    game = members.game_of("Ada", "Bo")
    club.pbem("game", "decide", game.id, game.side_of(game.white).wins)
    page = club.site.get("/games?tournament=1")
    assert (sorted(listed(page)), "3 games match" in page.text) == (own, True)
    assert listed(club.site.get(f"/games?tournament=1&player={game.white.name}&outcome=won")) == [game.id]
    assert listed(club.site.get("/games?tournament=1&player=ada&opponent=bo")) == [game.id]
    assert (
        len(exported(club.pbem("export", "--tournament", 1).stdout)),
        listed(club.site.get("/games?tournament=2")),
    ) == (3, [])
    assert "Spring Cup" in club.site.get("/players/ada").text
    kept = derived(club.database)
    with club.database.write() as db:
        indexing.rebuild(db)
    assert derived(club.database) == kept


def test_lists_and_json_say_whose_turn_it_is_and_by_when(club):
    def check(expected_days):
        with club.database.read() as db:
            deadline = GameStatus(db, games.get(db, 1), club.now).summary(None).clock.deadline
        assert (deadline.date() - start.date()).days == expected_days
        for path in ("/games", "/players/ada"):
            assert f"Black to move by {deadline:%Y-%m-%d %H:%M} UTC" in text_of(club.site.get(path))
        lines = [club.site.get(path).text for path in ("/games/1.json", "/games.ndjson")]
        for line in (*lines, club.pbem("export", "--json").stdout):
            fields = json.loads(line)
            assert (fields["to_move"], fields["deadline"]) == ("black", f"{deadline:%Y-%m-%dT%H:%M:%SZ}")
        return club.site.get("/games.ndjson", buffered=True).headers["ETag"]

    start = club.now
    club.play(club.start("evoq white clock 5d+0d/5d"), "C@e3")
    before = check(5)
    club.command(BO, "vacation 3")
    assert check(8) != before
    club.command(ADA, "resign 1")
    assert "to_move" not in club.site.get("/games/1.json").json


@pytest.mark.sqlite_only
def test_a_game_with_no_clock_has_no_deadline(club):
    club.play(club.start("evoq white clock none"), "C@e3", "C@e7")
    assert "White to move 2" in text_of(club.site.get("/games"))
    assert club.site.get("/games/1.json").json["deadline"] is None
