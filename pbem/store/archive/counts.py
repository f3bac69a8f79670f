"""How many games a run of the listings has between two days, without reading the run.

A run has a counter for each day, each 32 days and each 1,024 days in which it has games. Any span of days is
a few dozen of those.
"""

from collections.abc import Collection, Iterable
from functools import cache

import sqlalchemy as sa

from pbem.store.archive.runs import KINDS, LAST_DAY, Run, is_of_a_pair, places
from pbem.store.db.dialects import Upsert, hold_lock
from pbem.store.db.tables.archive import listing_counts, listings
from pbem.store.play.games import Status

_LEVELS, _WIDTH = 3, 32  # a period of one level is so many of the level below
_ADD = Upsert(listing_counts, adds=["games"])
_BY_READING = (
    sa.select(listings.c.holder, listings.c.kind, sa.func.count())
    .where(
        listings.c.holder.in_(sa.bindparam("holders")),
        listings.c.kind.in_(sa.bindparam("kinds")),
        listings.c.place.between(sa.bindparam("lowest"), sa.bindparam("highest")),
    )
    .group_by(listings.c.holder, listings.c.kind)
)


def _has_counters(run: Run) -> bool:
    """Running games, and the games of one pair, do not grow in number with the archive."""
    return KINDS[run[1]].status is not Status.RUNNING and not is_of_a_pair(run[0])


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
    found: dict[Run, int] = {}
    if counted and (spans := _spans(first_day, last_day)):
        values: dict[str, object] = {"holders": list({holder for holder, _ in counted})}
        for index, (first, last) in enumerate(spans):
            values |= {f"first_{index}": first, f"last_{index}": last}
        found |= _sizes(db, _sum_query(len(spans)), values, counted)
    if others := set(runs) - counted:
        holders, kinds = map(set, zip(*others, strict=True))
        values = {"holders": list(holders), "kinds": list(kinds), **places(first_day, last_day)}
        found |= _sizes(db, _BY_READING, values, others)
    return found


def _sizes(
    db: sa.Connection, query: sa.Executable, values: dict[str, object], wanted: set[Run]
) -> dict[Run, int]:
    rows = db.execute(query, values).all()
    return {(holder, kind): games for holder, kind, games in rows if (holder, kind) in wanted}


def _spans(first: int, last: int, level: int = 0) -> list[tuple[int, int]]:
    """Ranges of periods that cover some days exactly: the odd ones at each end, and longer ones between."""
    inner_first, inner_end = -(-first // _WIDTH), (last + 1) // _WIDTH
    if level == _LEVELS - 1 or inner_first >= inner_end:
        ends, inner = [(first, last)], []
    else:
        ends = [(first, inner_first * _WIDTH - 1), (inner_end * _WIDTH, last)]
        inner = _spans(inner_first, inner_end - 1, level + 1)
    return [(_period(level, low), _period(level, high)) for low, high in ends if low <= high] + inner


@cache
def _sum_query(spans: int) -> sa.Executable:
    theirs = sa.select(*listing_counts.c["holder", "kind", "games"]).where(
        listing_counts.c.holder.in_(sa.bindparam("holders"))
    )
    rows = sa.union_all(
        *(
            theirs.where(
                listing_counts.c.period.between(sa.bindparam(f"first_{n}"), sa.bindparam(f"last_{n}"))
            )
            for n in range(spans)
        )
    ).subquery()
    return sa.select(rows.c.holder, rows.c.kind, sa.func.sum(rows.c.games)).group_by(
        *rows.c["holder", "kind"]
    )
