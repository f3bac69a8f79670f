"""The puzzles and lessons that a player has been sent."""

from typing import Any

import sqlalchemy as sa

from pbem.store.db.tables.exercises import exercises
from pbem.store.play.players import Player

Stored = dict[str, Any]  # an exercise's fields

_FIELDS = sa.select(*exercises.c["variant", "number", "fen", "solution", "lesson_name", "turns", "hints"])


def add(db: sa.Connection, player: Player, exercise: Stored, suggestion: str | None) -> int:
    """`suggestion` is the turn that its mail asks about."""
    insert = exercises.insert().values(player_id=player.id, suggestion=suggestion, **exercise)
    number: int = db.execute(insert.returning(exercises.c.id)).scalar_one()
    return number


def get(db: sa.Connection, exercise_id: int) -> tuple[Stored, str | None] | None:
    """With its suggestion."""
    row = db.execute(_FIELDS.add_columns(exercises.c.suggestion).filter_by(id=exercise_id)).first()
    if row is None:
        return None
    stored = row._asdict()
    return stored, stored.pop("suggestion")


def latest_lesson(db: sa.Connection, player: Player, variant: str) -> Stored | None:
    theirs = _FIELDS.filter_by(player_id=player.id, variant=variant)
    lessons = theirs.where(exercises.c.lesson_name.is_not(None))
    row = db.execute(lessons.order_by(exercises.c.id.desc()).limit(1)).first()
    return row._asdict() if row else None


def puzzles_sent(db: sa.Connection, player: Player, variant: str) -> dict[str, int]:
    """By position string, a number that is higher for those that were sent later."""
    latest = sa.select(exercises.c.fen, sa.func.max(exercises.c.id).label("latest")).group_by(exercises.c.fen)
    theirs = latest.filter_by(player_id=player.id, variant=variant, lesson_name=None)
    return {row.fen: row.latest for row in db.execute(theirs)}


def erase(db: sa.Connection, player: Player) -> None:
    db.execute(exercises.delete().filter_by(player_id=player.id))
