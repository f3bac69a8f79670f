"""Adds tournaments, with their entries, pairings and invitees."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _refers(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{target}.id"], name=f"fk_{table}_{column}")


def upgrade() -> None:
    op.create_table(
        "tournaments",
        _required("id", sa.Integer),
        _required("name", sa.Text),
        _required("format", sa.Text),
        _required("terms", sa.JSON),
        sa.Column("organiser_id", sa.Integer),
        _required("status", sa.Text),
        sa.Column("starts_with", sa.Integer),
        _required("at_once", sa.Integer),
        _required("repeats", sa.Boolean),
        _required("is_private", sa.Boolean),
        _required("days", sa.Integer),
        _required("created_at", sa.DateTime),
        sa.Column("started_at", sa.DateTime),
        sa.Column("ends_at", sa.DateTime),
        _required("is_warned", sa.Boolean),
        sa.Column("finished_at", sa.DateTime),
        sa.Column("next_id", sa.Integer),
        sa.PrimaryKeyConstraint("id", name="pk_tournaments"),
        _refers("tournaments", "organiser_id", "players"),
    )
    op.create_table(
        "entries",
        _required("tournament_id", sa.Integer),
        _required("joined_step", sa.Integer),
        _required("player_id", sa.Integer),
        sa.Column("left_step", sa.Integer),
        _required("was_absent", sa.Boolean),
        _required("group_number", sa.Integer),
        sa.Column("place", sa.Integer),
        _required("points", sa.Float),
        sa.PrimaryKeyConstraint("tournament_id", "joined_step", name="pk_entries"),
        _refers("entries", "tournament_id", "tournaments"),
        _refers("entries", "player_id", "players"),
    )
    op.create_table(
        "pairings",
        _required("tournament_id", sa.Integer),
        _required("number", sa.Integer),
        _required("white_id", sa.Integer),
        _required("black_id", sa.Integer),
        _required("group_number", sa.Integer),
        sa.Column("round", sa.Integer),
        sa.Column("challenger_id", sa.Integer),
        sa.Column("game_id", sa.Integer),
        _required("is_running", sa.Boolean),
        sa.Column("result", sa.Text),
        sa.Column("forfeit", sa.Text),
        sa.Column("step", sa.Integer),
        sa.Column("ended_at", sa.DateTime),
        sa.PrimaryKeyConstraint("tournament_id", "number", name="pk_pairings"),
        sa.UniqueConstraint("game_id", name="uq_pairings_game_id"),
        _refers("pairings", "tournament_id", "tournaments"),
        _refers("pairings", "white_id", "players"),
        _refers("pairings", "black_id", "players"),
        _refers("pairings", "game_id", "games"),
    )
    op.create_table(
        "invitees",
        _required("tournament_id", sa.Integer),
        _required("who", sa.Text),
        sa.PrimaryKeyConstraint("tournament_id", "who", name="pk_invitees"),
        _refers("invitees", "tournament_id", "tournaments"),
    )
    for table, *columns in (
        ("tournaments", "organiser_id"),
        ("tournaments", "status"),
        ("entries", "player_id"),
        ("pairings", "tournament_id", "group_number", "number"),
        ("invitees", "who"),
    ):
        op.create_index("_".join(["ix", table, *columns]), table, columns)
