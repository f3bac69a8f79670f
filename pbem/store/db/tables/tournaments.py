"""The tables of tournaments."""

import sqlalchemy as sa

from pbem.store.db.tables.base import Moment, metadata, required, serial_id

tournaments = sa.Table(
    "tournaments",
    metadata,
    serial_id(),
    required("name", sa.Text),
    required("format", sa.Text),
    required("terms", sa.JSON),
    sa.Column("organiser_id", sa.ForeignKey("players.id"), index=True),  # none for the operator's
    required("status", sa.Text, index=True),
    sa.Column("starts_with", sa.Integer),
    required("at_once", sa.Integer),
    required("repeats", sa.Boolean),
    required("is_private", sa.Boolean),
    required("days", sa.Integer),
    required("created_at", Moment),
    sa.Column("started_at", Moment),
    sa.Column("ends_at", Moment),
    required("is_warned", sa.Boolean),
    sa.Column("finished_at", Moment),
    sa.Column("next_id", sa.Integer),
)

entries = sa.Table(
    "entries",
    metadata,
    sa.Column("tournament_id", sa.ForeignKey("tournaments.id"), primary_key=True),
    sa.Column("joined_step", sa.Integer, primary_key=True),
    required("player_id", sa.ForeignKey("players.id"), index=True),
    sa.Column("left_step", sa.Integer),
    required("was_absent", sa.Boolean),
    required("group_number", sa.Integer),
    sa.Column("place", sa.Integer),
    required("points", sa.Float),
)

pairings = sa.Table(
    "pairings",
    metadata,
    sa.Column("tournament_id", sa.ForeignKey("tournaments.id"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    required("white_id", sa.ForeignKey("players.id")),
    required("black_id", sa.ForeignKey("players.id")),
    required("group_number", sa.Integer),
    sa.Column("round", sa.Integer),
    sa.Column("challenger_id", sa.Integer),
    sa.Column("game_id", sa.ForeignKey("games.id"), unique=True),
    required("is_running", sa.Boolean),
    sa.Column("result", sa.Text),
    sa.Column("forfeit", sa.Text),
    sa.Column("step", sa.Integer),
    sa.Column("ended_at", Moment),
    sa.Index(None, "tournament_id", "group_number", "number"),
)

invitees = sa.Table(
    "invitees",
    metadata,
    sa.Column("tournament_id", sa.ForeignKey("tournaments.id"), primary_key=True),
    sa.Column("who", sa.Text, primary_key=True, index=True),  # a folded address, or a player's number
)
