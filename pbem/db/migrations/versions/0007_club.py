"""Adds a club's invited and former members, and the alarms that its contact was sent."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "invited_members",
        sa.Column("mailbox", sa.Text, primary_key=True),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("invited_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "former_members",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("player_id", sa.Integer, sa.ForeignKey("players.id"), nullable=False),
    )
    op.create_table(
        "alarms",
        sa.Column("cause", sa.Text, primary_key=True),
        sa.Column("items", sa.JSON, nullable=False),
        sa.Column("sent_at", sa.DateTime, nullable=False),
    )
