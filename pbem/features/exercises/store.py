"""Stores the puzzle or lesson that each mail showed, and finds the one to send next."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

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
from pbem.play.events import Refusal
from pbem.play.games import typed_turns
from pbem.play.games.games import NO_ACCOUNT, UNKNOWN_DATE, Status, StoredGame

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


TOPIC = "exercise"
Stored = dict[str, Any]  # an exercise's fields

_FIELDS = sa.select(*EXERCISES.c["variant", "number", "fen", "solution", "lesson_name", "turns", "hints"])


def add(db: sa.Connection, player: Player, exercise: Stored, suggestion: str | None) -> int:
    """`suggestion` is the turn that its mail asks about."""
    insert = EXERCISES.insert().values(player_id=player.id, suggestion=suggestion, **exercise)
    number: int = db.execute(insert.returning(EXERCISES.c.id)).scalar_one()
    return number


def get(db: sa.Connection, exercise_id: int) -> tuple[Stored, str | None] | None:
    """With its suggestion."""
    row = db.execute(_FIELDS.add_columns(EXERCISES.c.suggestion).filter_by(id=exercise_id)).first()
    if row is None:
        return None
    stored = row._asdict()
    return stored, stored.pop("suggestion")


def latest_lesson(db: sa.Connection, player: Player, variant: str) -> Stored | None:
    theirs = _FIELDS.filter_by(player_id=player.id, variant=variant)
    lessons = theirs.where(EXERCISES.c.lesson_name.is_not(None))
    row = db.execute(lessons.order_by(EXERCISES.c.id.desc()).limit(1)).first()
    return row._asdict() if row else None


def puzzles_sent(db: sa.Connection, player: Player, variant: str) -> dict[str, int]:
    """By position string, a number that is higher for those that were sent later."""
    latest = sa.select(EXERCISES.c.fen, sa.func.max(EXERCISES.c.id).label("latest")).group_by(EXERCISES.c.fen)
    theirs = latest.filter_by(player_id=player.id, variant=variant, lesson_name=None)
    return {row.fen: row.latest for row in db.execute(theirs)}


def forget_player(work: UnitOfWork, closing: AccountClosing) -> None:
    work.db.execute(EXERCISES.delete().filter_by(player_id=closing.player.id))


_JSON = TypeAdapter(Exercise)


class Shown(NamedTuple):
    exercise: Exercise
    suggestion: str | None


def keep(db: Connection, player: Player, exercise: Exercise, suggestion: str | None = None) -> int:
    return add(db, player, _JSON.dump_python(exercise, mode="json"), suggestion)


def find(db: Connection, exercise_id: int) -> Shown | None:
    found = get(db, exercise_id)
    return Shown(_JSON.validate_python(found[0]), found[1]) if found else None


def next_puzzle(db: Connection, player: Player, variant: str) -> tuple[Exercise, bool]:
    """The first that the player has not had, or else the one that they had longest ago. And if it is new."""
    sent = puzzles_sent(db, player, variant)
    number, puzzle = min(enumerate(solving.puzzles_of(variant), 1), key=lambda each: sent.get(each[1].fen, 0))
    return Exercise.of_puzzle(variant, number), puzzle.fen not in sent


def next_lesson(db: Connection, player: Player, variant: str) -> Exercise:
    """The one at which the player left off. A course that they have finished begins again."""
    stored = latest_lesson(db, player, variant)
    latest = _JSON.validate_python(stored) if stored else None
    is_under_way = latest and not latest.is_solved and latest.number <= len(COURSES[variant].lessons)
    return Exercise.of_lesson(variant, latest.number if latest and is_under_way else 1)


def game_of(exercise: Exercise) -> StoredGame:
    nobody, positions = Player(NO_ACCOUNT, ""), list(exercise.line.positions())
    return StoredGame(
        variant=exercise.variant,
        white=nobody,
        black=nobody,
        rated=False,
        start_fen=exercise.fen,
        previous_fen=positions[-2].fen() if exercise.turns else None,
        fen=exercise.position.fen(),
        status=Status.FINISHED if exercise.is_solved else Status.RUNNING,
        started_at=UNKNOWN_DATE,
        updated_at=UNKNOWN_DATE,
    )


def legal_turns(exercise: Exercise, typed: Iterable[str]) -> list[str]:
    """The different legal turns among some texts, in their written form."""
    game, turns = game_of(exercise), []
    for text in typed:
        with suppress(Refusal):
            turns.append(str(typed_turns.read_turn(game, exercise.solver, text)))
    return list(dict.fromkeys(turns))
