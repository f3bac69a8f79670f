"""A game as a line in a list, which costs far less to load than a `StoredGame`, and whose lists it is in."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from pbem.store.archive import names
from pbem.store.db.tables import games, imports, players
from pbem.store.play.players import Player

LARGEST_NUMBER = 2**31 - 1
EVERYONE = ""  # the holder of the rows that list all games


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
    partial_date: str | None  # all that its record says, if that is only a month or a year
    day: int  # on which it started, as an ordinal


def select(source: sa.Subquery) -> sa.Executable:
    """The entries of the games whose `game_id` some rows hold, highest number first."""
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
            imports.c.partial_date,
            games.c.started_at,
        )
        .select_from(
            # An outer join keeps the planner from starting anywhere but at the source.
            source.outerjoin(games, games.c.id == source.c.game_id)
            .outerjoin(white, white.c.id == games.c.white_id)
            .outerjoin(black, black.c.id == games.c.black_id)
            .outerjoin(imports, games.c.white_id.is_(None) & (imports.c.game_id == games.c.id))
        )
        .order_by(source.c.game_id.desc())
    )


def fetch(db: sa.Connection, query: sa.Executable, values: dict[str, Any]) -> list[Entry]:
    rows = db.execute(query, values).all()
    return [Entry._make((*row[:-1], row[-1].toordinal())) for row in rows]


def holder(player: Player) -> str:
    """The key of a player's rows. It has no line break."""
    return names.key(player.id, player.name)
