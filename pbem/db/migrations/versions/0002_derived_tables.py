"""The tables behind the archive's lists, the players' scores and the explorer."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_SCORE = ("wins", "draws", "losses")


def upgrade() -> None:
    _create(
        "listings",
        {"holder": sa.Text, "kind": sa.Text, "place": sa.BigInteger},
        (),
        *(sa.Column(name, sa.Integer) for name in ("ply", "white_id", "black_id")),
        *(sa.Column(name, sa.Text) for name in ("imported_white", "imported_black")),
    )
    _create(
        "results", {"holder": sa.Text, "variant": sa.Text, "ended_at": sa.DateTime, "game_id": sa.Integer}
    )
    _create("scores", {"holder": sa.Text, "variant": sa.Text, "side": sa.Integer}, _SCORE)
    _create(
        "rivalries",
        {"holder": sa.Text, "rival": sa.Text},
        (*_SCORE, "games"),
        sa.Column("rival_id", sa.Integer),
        sa.Column("imported_name", sa.Text),
    )
    op.create_index("ix_rivalries_holder_games_rival", "rivalries", ["holder", "games", "rival"])
    _create("continuations", {"position_hash": sa.BigInteger, "turn": sa.Text}, _SCORE)
    _create("visits", {"position_hash": sa.BigInteger, "game_id": sa.Integer})
    charted = ["player_id", "variant", "games", "after", "changed_at"]
    op.create_index("ix_rating_changes_chart", "rating_changes", charted)
    # Filling them takes the rules of the games, so the server does that after the last migration.
    op.execute("INSERT INTO server (name, value) SELECT 'stale_archive', 'yes' FROM games LIMIT 1")


def _create(name: str, keys: dict[str, Any], counters: tuple[str, ...] = (), *more: sa.Column[Any]) -> None:
    op.create_table(
        name,
        *(sa.Column(key, kind, nullable=False, autoincrement=False) for key, kind in keys.items()),
        *(sa.Column(counter, sa.Integer, nullable=False) for counter in counters),
        *more,
        sa.PrimaryKeyConstraint(*keys, name=f"pk_{name}"),
        sqlite_with_rowid=False,
    )
