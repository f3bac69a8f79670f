"""The tables of reviews."""

import sqlalchemy as sa

from pbem.store.db.tables.base import metadata, required

reviews = sa.Table(
    "reviews",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id"), primary_key=True),
    required("review", sa.JSON),
)

# Who waits for a mail that a job will send: the review of a finished game, or a hint in a running one.
opinion_requests = sa.Table(
    "opinion_requests",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id"), primary_key=True),
    sa.Column("player_id", sa.ForeignKey("players.id"), primary_key=True),
    sa.Column("revision", sa.Integer),  # at which a hint was asked for; none for a review
)
