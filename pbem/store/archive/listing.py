"""Lists the games of the archive. `runs` describes the table, and `selection` the filters."""

import heapq
from array import array
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import groupby
from typing import Any

import sqlalchemy as sa

import notation
from pbem.store.archive import counts
from pbem.store.archive.entries import EVERYONE, Entry, holder
from pbem.store.archive.runs import KINDS, PLACES_A_DAY, Kind, Precision, listed_day, places, seats
from pbem.store.archive.selection import Filter, Selection, resolve
from pbem.store.db.tables import games, imports, listings, players, results
from pbem.store.play.games import GAMES, Status, StoredGame, load
from pbem.store.play.players import Player

__all__ = [
    "Filter",
    "add",
    "count",
    "last_finished",
    "newest",
    "numbers",
    "page",
    "remove",
    "resolve",
    "version",
    "whole",
]

_RUNS_A_QUERY = 24
_START = (
    sa.select(games.c.started_at, imports.c.partial_date)
    .outerjoin_from(games, imports)
    .where(games.c.id == sa.bindparam("number"))
)
_SOME = GAMES.where(games.c.id.in_(sa.bindparam("numbers")))
_A_DAY = sa.literal_column(str(PLACES_A_DAY), sa.BigInteger)
_GAME_ID = listings.c.place % _A_DAY


def add(db: sa.Connection, game: StoredGame) -> None:
    day, precision = _day(db, game)
    kind = str(Kind(game.variant, game.is_imported, game.status, game.result, precision))
    listed: dict[str, object] = {
        "kind": kind,
        "place": day * PLACES_A_DAY + game.id,
        "ply": None if game.is_running else game.ply,
    }
    for side, player in (("white", game.white), ("black", game.black)):
        listed |= {f"{side}_id": player.id or None, f"imported_{side}": None if player.id else player.name}
    db.execute(listings.insert(), [listed | {"holder": key} for key in _holders(game)])
    counts.add(db, [(key, kind) for key in _holders(game)], day, 1)
    if game.status is Status.FINISHED and not game.is_imported:
        row = {"variant": game.variant, "ended_at": game.updated_at, "game_id": game.id}
        db.execute(results.insert(), [row | {"holder": key} for key in _result_holders(game)])


def remove(db: sa.Connection, game: StoredGame) -> None:
    """Of a game that was played here, whatever its state was when it was listed."""
    day = game.started_at.toordinal()
    kinds = [name for name, kind in KINDS.items() if kind.variant == game.variant and not kind.is_imported]
    its_own = listings.delete().where(listings.c.holder.in_(_holders(game)), listings.c.kind.in_(kinds))
    its_own = its_own.filter_by(place=day * PLACES_A_DAY + game.id)
    removed = db.execute(its_own.returning(listings.c.holder, listings.c.kind)).all()
    counts.add(db, [(key, kind) for key, kind in removed], day, -1)
    ended = results.delete().filter_by(variant=game.variant, ended_at=game.updated_at, game_id=game.id)
    db.execute(ended.where(results.c.holder.in_(_result_holders(game))))


def _holders(game: StoredGame) -> list[str]:
    return [
        seats(white, black, tournament)
        for white in (None, game.white)
        for black in (None, game.black)
        for tournament in {None, game.tournament_id}
    ]


def _result_holders(game: StoredGame) -> set[str]:
    return {EVERYONE, holder(game.white), holder(game.black)}


def _day(db: sa.Connection, game: StoredGame) -> tuple[int, Precision]:
    partial_date = None if game.day else db.execute(_START, {"number": game.id}).one().partial_date
    return listed_day(game.started_at, partial_date)


def page(
    db: sa.Connection, chosen: Selection, limit: int, beside: int | None = None, newer: bool = False
) -> list[Entry]:
    """The latest to have started come first. With `beside`, those just older or newer than that game."""
    place = None
    if beside is not None:
        if (start := db.execute(_START, {"number": beside}).first()) is None:
            return []
        place = listed_day(*start)[0] * PLACES_A_DAY + beside
    rows: dict[int, Sequence[Any]] = {}
    for last_day, runs in chosen.runs.items():
        bounds = places(chosen.first_day, last_day) | {"limit": limit * (1 + chosen.has_repeats)}
        if place is not None and newer:
            bounds["lowest"] = max(bounds["lowest"], place + 1)
        elif place is not None:
            bounds["highest"] = min(bounds["highest"], place - 1)
        for first in range(0, len(runs), _RUNS_A_QUERY):
            some, values = runs[first : first + _RUNS_A_QUERY], dict[str, object](bounds)
            for index, (key, kind) in enumerate(some):
                values |= {f"holder_{index}": key, f"kind_{index}": kind}
            query = _page_query(len(some), newer, db.dialect.name)
            rows |= {row[0]: row for row in db.execute(query, values).all()}
    nearest = sorted(rows, reverse=not newer)[:limit]
    return [_entry(*rows[each]) for each in (reversed(nearest) if newer else nearest)]


def _entry(place: int, kind: str, ply: int, white: str, black: str, by_programs: bool | None) -> Entry:
    (variant, imported, status, result, precision), (day, number) = KINDS[kind], divmod(place, PLACES_A_DAY)
    partial_date = precision.written(day) if precision else None
    return Entry(
        number, variant, white, black, imported, bool(by_programs), status, result, ply, partial_date, day
    )


@cache
def _page_query(count: int, rising: bool, dialect: str) -> sa.Executable:
    place = sa.column("place", sa.BigInteger)
    order, limit = place.asc() if rising else place.desc(), sa.bindparam("limit", type_=sa.Integer)
    within = listings.c.place.between(sa.bindparam("lowest"), sa.bindparam("highest"))
    columns = [column for column in listings.c if column.name != "holder"]
    runs = [
        sa.select(*columns)
        .where(within)
        .filter_by(holder=sa.bindparam(f"holder_{index}"), kind=sa.bindparam(f"kind_{index}"))
        for index in range(count)
    ]
    if dialect != "sqlite":  # SQLite merges the runs lazily, and PostgreSQL must be told where each may stop
        runs = [sa.select(run.order_by(order).limit(limit).subquery()) for run in runs]
    merged = sa.union_all(*runs).order_by(order).limit(limit).subquery()
    white, black = players.alias(), players.alias()
    present_ply = sa.select(games.c.ply).where(games.c.id == merged.c.place % _A_DAY).scalar_subquery()
    return (
        sa.select(
            merged.c.place,
            merged.c.kind,
            sa.func.coalesce(merged.c.ply, present_ply),
            sa.func.coalesce(white.c.name, merged.c.imported_white),
            sa.func.coalesce(black.c.name, merged.c.imported_black),
            white.c.is_program & black.c.is_program,
        )
        .outerjoin_from(merged, white, white.c.id == merged.c.white_id)
        .outerjoin(black, black.c.id == merged.c.black_id)
    )


def newest(db: sa.Connection, wanted: Filter, limit: int, before: int | None = None) -> list[StoredGame]:
    return whole(db, [entry.id for entry in page(db, resolve(db, wanted), limit, before)])


def last_finished(
    db: sa.Connection, limit: int, variant: str | None = None, player: Player | None = None
) -> list[StoredGame]:
    """Of the games that were played here, the last to end come first."""
    latest = sa.select(*results.c["ended_at", "game_id"]).filter_by(
        holder=holder(player) if player else EVERYONE
    )
    latest = latest.order_by(results.c.ended_at.desc(), results.c.game_id.desc()).limit(limit)
    names = [variant] if variant else notation.GAMES
    rows = [tuple(row) for name in names for row in db.execute(latest.filter_by(variant=name))]
    return whole(db, [number for _, number in sorted(rows, reverse=True)[:limit]])


def whole(db: sa.Connection, numbers: list[int]) -> list[StoredGame]:
    rows = db.execute(_SOME, {"numbers": numbers}).all() if numbers else []
    found = {each.id: each for each in map(load, rows)}
    return [found[number] for number in numbers]


def _numbers_by_holder(db: sa.Connection, wanted: Filter) -> Iterator[sa.Select[Any]]:
    chosen = resolve(db, wanted)
    for last_day, runs in chosen.runs.items():
        lowest, highest = places(chosen.first_day, last_day).values()
        within = listings.c.place.between(lowest, highest)
        for key, own in groupby(runs, lambda run: run[0]):
            kinds = [kind for _, kind in own]
            yield sa.select(_GAME_ID).where(listings.c.holder == key, listings.c.kind.in_(kinds), within)


def count(db: sa.Connection, wanted: Filter) -> int:
    return resolve(db, wanted).total


def numbers(db: sa.Connection, wanted: Filter) -> "array[int]":
    """Of all the games that pass, rising. They take four bytes each."""
    parts = [
        array("i", db.scalars(query.order_by(_GAME_ID), execution_options={"yield_per": 1000}))
        for query in _numbers_by_holder(db, wanted)
    ]
    return array("i", (number for number, _ in groupby(heapq.merge(*parts))))


def version(db: sa.Connection, wanted: Filter) -> str:
    """Changes whenever the records that pass do: with a new game, a new revision or a new name."""
    totals, digest = (
        sa.select(sa.func.count(), sa.func.sum(games.c.id), sa.func.sum(games.c.revision)),
        sha256(),
    )
    for passing in _numbers_by_holder(db, wanted):
        digest.update(repr(tuple(db.execute(totals.where(games.c.id.in_(passing))).one())).encode())
    for name in db.scalars(
        sa.select(players.c.name).order_by(players.c.id), execution_options={"yield_per": 1000}
    ):
        digest.update(f"{name}\n".encode())
    return digest.hexdigest()
