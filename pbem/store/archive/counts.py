"""How many games a run of the listings has between two days, without reading the run.

A run has a counter for each day, each 32 days and each 1,024 days in which it has games. Any span of days is
a few dozen of those.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from pbem.store.archive.runs import KINDS, LAST_DAY, Run, is_of_a_pair, places
from pbem.store.db.dialects import Upsert, hold_lock
from pbem.store.db.tables.archive import listing_counts, listings
from pbem.store.play.games import Status

_LEVELS, _WIDTH = 3, 32  # a period of one level is so many of the level below
_ADD = Upsert(listing_counts, adds=["games"])
_RUNNING = {name for name, kind in KINDS.items() if kind.status is Status.RUNNING}


def _has_counters(run: Run) -> bool:
    """Running games, and the games of one pair, do not grow in number with the archive."""
    return run[1] not in _RUNNING and not is_of_a_pair(run[0])


def _period(level: int, number: int) -> int:
    return level * (LAST_DAY + 1) + number


def add(db: sa.Connection, runs: Iterable[Run], day: int, times: int) -> None:
    """Count a game, or with -1 take it out again."""
    periods = [_period(level, day // _WIDTH**level) for level in range(_LEVELS)]
    rows = [
        {"holder": holder, "period": period, "kind": kind, "games": times}
        for holder, kind in filter(_has_counters, runs)
        for period in periods
    ]
    if rows:
        hold_lock(db, "ratings")  # as for all the archive's counters: see `indexing`
        _ADD.run(db, *rows)
    if rows and times < 0:
        theirs = listing_counts.c.holder.in_({row["holder"] for row in rows})
        emptied = listing_counts.delete().filter_by(games=0)
        db.execute(emptied.where(theirs, listing_counts.c.period.in_(periods)))


def of(db: sa.Connection, runs: Collection[Run], first_day: int, last_day: int) -> dict[Run, int]:
    """Of those runs that have any games in these days."""
    counted = set(filter(_has_counters, runs))
    others, spans = set(runs) - counted, _spans(first_day, last_day)
    if not (runs and spans):
        return {}
    lists: dict[str, Collection[object]] = {
        "counted": {holder for holder, _ in counted},
        "first": [first for first, _ in spans],
        "last": [last for _, last in spans],
        "other": {holder for holder, _ in others},
        "kind": {kind for _, kind in others},
    }
    values = {f"{name}_{index}": value for name, each in lists.items() for index, value in enumerate(each)}
    query = _query(len(lists["counted"]), len(spans), len(lists["other"]), len(lists["kind"]))
    rows = db.execute(query, values | places(first_day, last_day)).all()
    return {
        (holder, kind): games
        for holder, kind, games, is_counted in rows
        if (holder, kind) in (counted if is_counted else others)
    }


def _spans(first: int, last: int, level: int = 0) -> list[tuple[int, int]]:
    """Ranges of periods that cover some days exactly: the odd ones at each end, and longer ones between."""
    inner_first, inner_end = -(-first // _WIDTH), (last + 1) // _WIDTH
    if level == _LEVELS - 1 or inner_first >= inner_end:
        ends, inner = [(first, last)], []
    else:
        ends = [(first, inner_first * _WIDTH - 1), (inner_end * _WIDTH, last)]
        inner = _spans(inner_first, inner_end - 1, level + 1)
    return [(_period(level, low), _period(level, high)) for low, high in ends if low <= high] + inner


@lru_cache(maxsize=128)
def _query(counted: int, spans: int, others: int, kinds: int) -> sa.Executable:
    """For so many of each. A list in one parameter would have SQLAlchemy rewrite the SQL at every call."""

    def several(name: str, count: int) -> list[sa.BindParameter[Any]]:
        return [sa.bindparam(f"{name}_{index}") for index in range(count)]

    theirs = sa.select(*listing_counts.c["holder", "kind", "games"])
    theirs = theirs.where(listing_counts.c.holder.in_(several("counted", counted)))
    ranges = zip(several("first", spans), several("last", spans), strict=True)
    rows = sa.union_all(*(theirs.where(listing_counts.c.period.between(*each)) for each in ranges)).subquery()
    run = rows.c["holder", "kind"]
    summed = sa.select(*run, sa.func.sum(rows.c.games), sa.literal_column("1")).group_by(*run)
    run = listings.c["holder", "kind"]
    read = sa.select(*run, sa.func.count(), sa.literal_column("0")).group_by(*run)
    read = read.where(
        listings.c.holder.in_(several("other", others)),
        listings.c.kind.in_(several("kind", kinds)),
        listings.c.place.between(sa.bindparam("lowest"), sa.bindparam("highest")),
    )
    return sa.union_all(*[summed] * bool(counted), *[read] * bool(others))
