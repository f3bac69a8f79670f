"""Adds what work in small steps needs: leases, errands, exact past ratings, and an index of mail by key."""

import sqlalchemy as sa
from alembic import op
from openskill.models import PlackettLuce

revision = "0017"
down_revision = "0016"

_RANKS = {"1-0": [0.0, 1.0], "0-1": [1.0, 0.0], "1/2-1/2": [0.0, 0.0]}


def upgrade() -> None:
    op.add_column("jobs", sa.Column("leased_until", sa.DateTime))
    op.create_index("ix_outbox_key_id", "outbox", ["key_id"])
    op.create_table(
        "awaited_ratings",
        sa.Column("player_id", sa.Integer, sa.ForeignKey("players.id"), primary_key=True),
        sa.Column("variant", sa.Text, primary_key=True),
        sa.Column("before", sa.Text, nullable=False),
    )
    op.create_table(
        "errands",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("player_id", sa.Integer, sa.ForeignKey("players.id"), nullable=False, index=True),
        sa.Column("game_id", sa.Integer, sa.ForeignKey("games.id"), nullable=False),
        sa.Column("events", sa.JSON, nullable=False),
    )
    for name, kind in (("place", sa.Integer), ("mu", sa.Float), ("sigma", sa.Float)):
        op.add_column("rating_changes", sa.Column(name, kind, nullable=False, server_default="0"))
    _fill_history()
    op.create_index("ix_rating_changes_place", "rating_changes", ["player_id", "variant", "place"])


def _fill_history() -> None:
    """Rates all games again for the figures, as the history held only rounded points."""
    db, model, rows = op.get_bind(), PlackettLuce(), []
    present: dict[tuple[int, str], tuple[float, float]] = {}
    rated = "SELECT id, rating_order, variant, result, white_id, black_id FROM games WHERE rating_order > 0"
    for game, place, variant, result, *players in db.execute(sa.text(f"{rated} ORDER BY rating_order")).all():
        before = [[model.rating(*present.get((player, variant), (25, 25 / 3)))] for player in players]
        for player, (new,) in zip(players, model.rate(before, ranks=_RANKS[result]), strict=True):
            present[player, variant] = new.mu, new.sigma
            rows.append({"game": game, "player": player, "place": place, "mu": new.mu, "sigma": new.sigma})
    if rows:
        update = "UPDATE rating_changes SET place = :place, mu = :mu, sigma = :sigma"
        db.execute(sa.text(f"{update} WHERE game_id = :game AND player_id = :player"), rows)
