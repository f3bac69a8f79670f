"""The puzzles and lessons that players have been sent."""

import sqlalchemy as sa

from pbem.store.db.tables.base import metadata, required, serial_id

# A row is what one mail showed, and never changes. So a reply to an old mail finds the board that it saw.
exercises = sa.Table(
    "exercises",
    metadata,
    serial_id(),
    sa.Column("player_id", sa.ForeignKey("players.id"), nullable=False),
    required("variant", sa.Text),
    required("number", sa.Integer),
    required("fen", sa.Text),
    required("solution", sa.JSON),
    sa.Column("lesson_name", sa.Text),
    required("turns", sa.JSON),
    required("hints", sa.Integer),
    sa.Column("suggestion", sa.Text),
    sa.Index(None, "player_id", "variant"),
)
