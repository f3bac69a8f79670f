"""Players get puzzles and lessons by mail."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "exercises",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("player_id", sa.Integer, nullable=False),
        sa.Column("variant", sa.Text, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("fen", sa.Text, nullable=False),
        sa.Column("solution", sa.JSON, nullable=False),
        sa.Column("lesson_name", sa.Text),
        sa.Column("turns", sa.JSON, nullable=False),
        sa.Column("hints", sa.Integer, nullable=False),
        sa.Column("suggestion", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_exercises"),
        sa.ForeignKeyConstraint(["player_id"], ["players.id"], name="fk_exercises_player_id"),
    )
    op.create_index("ix_exercises_player_id_variant", "exercises", ["player_id", "variant"])
