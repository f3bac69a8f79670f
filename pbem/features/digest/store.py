"""Stores the time of day at which each player wants their digest."""

from datetime import time

import sqlalchemy as sa

from pbem.db.columns import metadata, required
from pbem.db.dialects import Upsert
from pbem.play.accounts.players import Player

DIGEST_TIMES = sa.Table(
    "digest_times",
    metadata,
    sa.Column("player_id", sa.ForeignKey("players.id"), primary_key=True),
    required("time_of_day", sa.Text),  # such as 19:00, in the player's zone
)

_PUT = Upsert(DIGEST_TIMES, sets=["time_of_day"])


def chosen_time(db: sa.Connection, player: Player) -> time | None:
    stored = db.scalar(sa.select(DIGEST_TIMES.c.time_of_day).filter_by(player_id=player.id))
    return time.fromisoformat(stored) if stored else None


def choose_time(db: sa.Connection, player: Player, time_of_day: time) -> None:
    _PUT.run(db, {"player_id": player.id, "time_of_day": f"{time_of_day:%H:%M}"})
