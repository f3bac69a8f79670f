"""The tables of the archive: imported records, and all that is derived from the games."""

from typing import Any

import sqlalchemy as sa

from pbem.store.db.tables.base import Moment, metadata, required

imports = sa.Table(
    "imports",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id"), primary_key=True),
    required("digest", sa.Text, unique=True),
    required("white", sa.Text),
    required("black", sa.Text),
    required("folded_white", sa.Text, index=True),
    required("folded_black", sa.Text, index=True),
    required("record", sa.LargeBinary),  # the export form, whole
    sa.Column("partial_date", sa.Text),  # such as 2024-07 or 2024. The game's own date is then unknown
)

# The tables below follow from the games, so that no page costs more in a large archive than in a small one.
# They are written when a game starts, ends or is imported, and hold accounts by number. Only
# `name_endings` has their names, and it is written when those change.


def _derived(name: str, keys: dict[str, Any], counters: str = "", *more: sa.schema.SchemaItem) -> sa.Table:
    return sa.Table(
        name,
        metadata,
        *(sa.Column(key, kind, primary_key=True, autoincrement=False) for key, kind in keys.items()),
        *(sa.Column(counter, sa.Integer, nullable=False) for counter in counters.split()),
        *more,
        sqlite_with_rowid=False,
    )


# A game is listed for everyone, for each of its players and for the two together, and again within its
# tournament. Each row has all that a list shows, because looking every game up would read a page of the
# database for each.
listings = _derived(
    "listings",
    {"holder": sa.Text, "kind": sa.Text, "place": sa.BigInteger},
    "",
    sa.Column("ply", sa.Integer),  # none while the game runs
    sa.Column("white_id", sa.Integer),
    sa.Column("black_id", sa.Integer),
    sa.Column("imported_white", sa.Text),
    sa.Column("imported_black", sa.Text),
)

listing_counts = _derived(
    "listing_counts", {"holder": sa.Text, "period": sa.Integer, "kind": sa.Text}, "games"
)

# An ending is UTF-8, because bytes are in the same order under every collation.
name_endings = _derived(
    "name_endings",
    {"ending": sa.LargeBinary, "start": sa.Integer, "holder": sa.Text},
    "",
    required("name", sa.Text),
    sa.Index(None, "holder"),
)

# Games that were finished here, for everyone and for each player.
results = _derived(
    "results", {"holder": sa.Text, "variant": sa.Text, "ended_at": Moment, "game_id": sa.Integer}
)

scores = _derived("scores", {"holder": sa.Text, "variant": sa.Text, "side": sa.Integer}, "wins draws losses")

rivalries = _derived(
    "rivalries",
    {"holder": sa.Text, "rival": sa.Text},
    "wins draws losses games",
    sa.Column("rival_id", sa.Integer),
    sa.Column("imported_name", sa.Text),
    sa.Index(None, "holder", "games", "rival"),
)

# Wins and losses are White's.
continuations = _derived(
    "continuations", {"position_hash": sa.BigInteger, "turn": sa.Text}, "wins draws losses"
)

visits = _derived("visits", {"position_hash": sa.BigInteger, "game_id": sa.Integer})

DERIVED = (listings, listing_counts, name_endings, results, scores, rivalries, continuations, visits)
