"""Stores the puzzle or lesson that each mail showed, and finds the one to send next."""

from typing import NamedTuple

import sqlalchemy as sa
from pydantic import TypeAdapter

from notation.registry import COURSES
from pbem.db import Connection
from pbem.db.columns import metadata, required, serial_id
from pbem.features.exercises import solving
from pbem.features.exercises.solving import Exercise
from pbem.play.accounts.players import Player
from pbem.play.actions.signals import AccountClosing
from pbem.play.actions.unit_of_work import UnitOfWork

# A row is what one mail showed, and never changes. So a reply to an old mail finds the board that it saw.
EXERCISES = sa.Table(
    "exercises",
    metadata,
    serial_id(),
    sa.Column("player_id", sa.ForeignKey("players.id"), nullable=False),
    required("variant", sa.Text),
    required("number", sa.Integer),
    required("fen", sa.Text),
    required("solution", sa.JSON),
    sa.Column("lesson_name", sa.Text),
    required("turns", sa.JSON),
    required("hints", sa.Integer),
    sa.Column("suggestion", sa.Text),
    sa.Index(None, "player_id", "variant"),
)


TOPIC = "exercise"  # the kind of topic of a mail that shows one

_JSON = TypeAdapter(Exercise)
_FIELDS = sa.select(*EXERCISES.c["variant", "number", "fen", "solution", "lesson_name", "turns", "hints"])


class Shown(NamedTuple):
    """An exercise as one mail showed it."""

    exercise: Exercise
    suggestion: str | None  # the turn that a yes to that mail tries


def add(db: Connection, player: Player, exercise: Exercise, suggestion: str | None = None) -> int:
    """Stores an exercise as a player is about to see it, and returns the new row's id."""
    fields = _JSON.dump_python(exercise, mode="json")
    insert = EXERCISES.insert().values(player_id=player.id, suggestion=suggestion, **fields)
    number: int = db.execute(insert.returning(EXERCISES.c.id)).scalar_one()
    return number


def get(db: Connection, exercise_id: int) -> Shown | None:
    row = db.execute(_FIELDS.add_columns(EXERCISES.c.suggestion).filter_by(id=exercise_id)).first()
    return Shown(_JSON.validate_python(row._asdict()), row.suggestion) if row else None


def next_puzzle(db: Connection, player: Player, variant: str) -> tuple[Exercise, bool]:
    """Returns the puzzle to send a player next, and whether it is new to them.

    It is the first that they have not had, or else the one that they had longest ago.
    """
    latest = sa.select(EXERCISES.c.fen, sa.func.max(EXERCISES.c.id).label("id")).group_by(EXERCISES.c.fen)
    theirs = latest.filter_by(player_id=player.id, variant=variant, lesson_name=None)
    sent = {row.fen: row.id for row in db.execute(theirs)}
    number, puzzle = min(enumerate(solving.puzzles_of(variant), 1), key=lambda each: sent.get(each[1].fen, 0))
    return Exercise.of_puzzle(variant, number), puzzle.fen not in sent


def next_lesson(db: Connection, player: Player, variant: str) -> Exercise:
    """Returns the lesson at which a player left off, or the first if they have finished the course."""
    theirs = _FIELDS.filter_by(player_id=player.id, variant=variant)
    lessons = theirs.where(EXERCISES.c.lesson_name.is_not(None))
    row = db.execute(lessons.order_by(EXERCISES.c.id.desc()).limit(1)).first()
    latest = _JSON.validate_python(row._asdict()) if row else None
    is_under_way = latest and not latest.is_solved and latest.number <= len(COURSES[variant].lessons)
    return Exercise.of_lesson(variant, latest.number if latest and is_under_way else 1)


def forget_player(work: UnitOfWork, closing: AccountClosing) -> None:
    """Deletes the stored exercises of a player whose account is being erased."""
    work.db.execute(EXERCISES.delete().filter_by(player_id=closing.player.id))
