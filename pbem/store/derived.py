"""Tables that follow from the games, so that no page costs more in a large archive than in a small one.

They are written when a game starts, ends or is imported. They hold accounts by number and never by name.
"""

from typing import Any

import sqlalchemy as sa

from pbem.store.players import Player
from pbem.store.tables import Moment, metadata, rating_changes

EVERYONE = ""
_ACCOUNT, _IMPORTED_NAME = "#", "@"


def _table(name: str, keys: dict[str, Any], counters: str = "", *more: sa.schema.SchemaItem) -> sa.Table:
    return sa.Table(
        name,
        metadata,
        *(sa.Column(key, kind, primary_key=True, autoincrement=False) for key, kind in keys.items()),
        *(sa.Column(counter, sa.Integer, nullable=False) for counter in counters.split()),
        *more,
        sqlite_with_rowid=False,
    )


# A game is listed for everyone, for each of its players and for the two together. Each row has all that a
# list shows, because looking every game up would read a page of the database for each.
listings = _table(
    "listings",
    {"holder": sa.Text, "kind": sa.Text, "place": sa.BigInteger},
    "",
    sa.Column("ply", sa.Integer),  # none while the game runs
    sa.Column("white_id", sa.Integer),
    sa.Column("black_id", sa.Integer),
    sa.Column("imported_white", sa.Text),
    sa.Column("imported_black", sa.Text),
)

# Games that were finished here, for everyone and for each player.
results = _table(
    "results", {"holder": sa.Text, "variant": sa.Text, "ended_at": Moment, "game_id": sa.Integer}
)

scores = _table("scores", {"holder": sa.Text, "variant": sa.Text, "side": sa.Integer}, "wins draws losses")

rivalries = _table(
    "rivalries",
    {"holder": sa.Text, "rival": sa.Text},
    "wins draws losses games",
    sa.Column("rival_id", sa.Integer),
    sa.Column("imported_name", sa.Text),
    sa.Index(None, "holder", "games", "rival"),
)

# Wins and losses are White's.
continuations = _table(
    "continuations", {"position_hash": sa.BigInteger, "turn": sa.Text}, "wins draws losses"
)

visits = _table("visits", {"position_hash": sa.BigInteger, "game_id": sa.Integer})

# Holds the whole of a rating chart, whose rows lie far apart in their table.
sa.Index("ix_rating_changes_chart", *rating_changes.c["player_id", "variant", "games", "after", "changed_at"])


def holder(*whose: Player) -> str:
    """The key of one player's rows, or of two players' together. No name has a line break."""
    keys = {f"{_ACCOUNT}{each.id}" if each.id else _IMPORTED_NAME + each.name.casefold() for each in whose}
    return "\n".join(sorted(keys))
