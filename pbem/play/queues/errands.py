"""Stores errands: what one command has left to do in each of a player's games, for a job to do in steps.

A player may have hundreds of games, and other people's moves must get in between.
"""

from collections.abc import Mapping
from datetime import datetime

import sqlalchemy as sa
from pydantic import TypeAdapter

from pbem.db.columns import metadata, required, serial_id
from pbem.play import jobs
from pbem.play.accounts.players import Player
from pbem.play.events import AnyOf
from pbem.play.games.events import GameEvent

ERRANDS = sa.Table(
    "errands",
    metadata,
    serial_id(),
    required("job", sa.Text),
    required("player_id", sa.ForeignKey("players.id"), index=True),
    required("game_id", sa.ForeignKey("games.id")),
    required("events", sa.JSON),
)

GAMES_A_STEP = 6
_EVENTS = TypeAdapter(list[AnyOf[GameEvent]])


def add(db: sa.Connection, job: str, player: Player, events: Mapping[int, list[GameEvent]]) -> None:
    """Stores an errand for each of some games, by id, with any events that it is to report."""
    rows = [
        {
            "job": job,
            "player_id": player.id,
            "game_id": game_id,
            "events": _EVENTS.dump_python(each, mode="json"),
        }
        for game_id, each in events.items()
    ]
    if rows:
        db.execute(ERRANDS.insert(), rows)


def drop(db: sa.Connection, job: str, player: Player) -> None:
    db.execute(ERRANDS.delete().filter_by(job=job, player_id=player.id))


def take_next(
    db: sa.Connection, job: str, player: Player, now: datetime
) -> list[tuple[int, list[GameEvent]]]:
    """Removes and returns a player's oldest few errands, and schedules their job if there are more."""
    theirs = ERRANDS.select().filter_by(job=job, player_id=player.id).order_by(ERRANDS.c.id)
    rows = db.execute(theirs.limit(GAMES_A_STEP + 1).with_for_update()).all()
    taken, later = rows[:GAMES_A_STEP], rows[GAMES_A_STEP:]
    db.execute(ERRANDS.delete().where(ERRANDS.c.id.in_([row.id for row in taken])))
    if later:
        jobs.schedule(db, job, player.id, now)
    return [(row.game_id, _EVENTS.validate_python(row.events)) for row in taken]
