"""A game as a line in a list. It costs far less to load than a whole `Game`."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from pbem.store.games import UNKNOWN_DATE
from pbem.store.tables import games, imports, players

LARGEST_NUMBER = 2**31 - 1
_UNKNOWN_DAY = UNKNOWN_DATE.date().isoformat()


class Entry(NamedTuple):
    id: int
    variant: str
    white: str
    black: str
    is_imported: bool
    is_computer_made: bool
    status: str
    result: str
    ply: int
    started: str  # in ISO form


def day(started: str) -> str:
    return "unknown" if started.startswith(_UNKNOWN_DAY) else started[:10]


def select(
    source: sa.FromClause, game_id: sa.ColumnElement[int], place: sa.ColumnElement[int]
) -> sa.Executable:
    """The entries of the games that some rows name, highest place first."""
    white, black = players.alias(), players.alias()
    return (
        sa.select(
            games.c.id,
            games.c.variant,
            sa.func.coalesce(white.c.name, imports.c.white),
            sa.func.coalesce(black.c.name, imports.c.black),
            games.c.white_id.is_(None),
            white.c.is_program & black.c.is_program,
            games.c.status,
            games.c.result,
            games.c.ply,
            sa.cast(games.c.started_at, sa.Text),
        )
        .select_from(
            # An outer join keeps the planner from starting anywhere but at the source.
            source.outerjoin(games, games.c.id == game_id)
            .outerjoin(white, white.c.id == games.c.white_id)
            .outerjoin(black, black.c.id == games.c.black_id)
            .outerjoin(imports, games.c.white_id.is_(None) & (imports.c.game_id == games.c.id))
        )
        .order_by(place.desc())
    )


def fetch(db: sa.Connection, query: sa.Executable, values: dict[str, Any]) -> list[Entry]:
    return list(map(Entry._make, db.execute(query, values).all()))
