"""Players get preferences, a mail can show several games, and its links can play."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for table, name, kind, default in (
        ("players", "wants_digest", sa.Boolean, sa.false()),
        ("players", "wants_links", sa.Boolean, sa.true()),
        ("players", "language", sa.Text, None),
        ("players", "zone", sa.Text, None),
        ("games", "tournament_id", sa.Integer, None),
        ("games", "event", sa.Text, None),
        ("games", "round", sa.Text, None),
        ("keys", "tournament_id", sa.Integer, None),
        ("keys", "exercise_id", sa.Integer, None),
        ("keys", "boards", sa.JSON, None),
        ("keys", "link_secret", sa.Text, None),
        ("mailboxes", "guessed_language", sa.Text, None),
        ("mailboxes", "guessed_zone", sa.Text, None),
    ):
        column: sa.Column[Any] = sa.Column(name, kind, nullable=default is None, server_default=default)
        op.add_column(table, column)
    op.create_index("ix_games_tournament_id", "games", ["tournament_id"])
    op.create_table(
        "turn_calls",
        sa.Column("mail_id", sa.Integer, nullable=False),
        sa.Column("game_id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("mail_id", "game_id", name="pk_turn_calls"),
        sa.ForeignKeyConstraint(["mail_id"], ["outbox.id"], name="fk_turn_calls_mail_id", ondelete="CASCADE"),
    )
    op.create_index("ix_turn_calls_game_id_revision", "turn_calls", ["game_id", "revision"])
