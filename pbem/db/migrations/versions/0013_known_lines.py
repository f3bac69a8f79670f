"""A player may turn off questions about talk, and the lines of their signature are remembered."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column(
        "players", sa.Column("wants_questions", sa.Boolean, nullable=False, server_default=sa.true())
    )
    op.add_column("players", sa.Column("known_lines", sa.Text, nullable=False, server_default=""))
