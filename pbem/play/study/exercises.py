"""The puzzle or lesson that a mail showed, which to send next, and the events that tell of them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import field
from typing import NamedTuple

from pydantic import TypeAdapter

from notation.registry import COURSES
from pbem.play import typed_turns
from pbem.play.events import Event
from pbem.play.refusals import Refusal
from pbem.play.study import puzzles
from pbem.play.study.solving import Exercise, Verdict
from pbem.store import Connection
from pbem.store.play import exercises
from pbem.store.play.games import NO_ACCOUNT, UNKNOWN_DATE, Status, StoredGame
from pbem.store.play.players import Player

_JSON = TypeAdapter(Exercise)


class ExerciseShown(Event):
    exercise: Exercise
    answered: Exercise | None = None  # that the verdict is about
    verdict: Verdict | None = None
    with_rules: bool = False  # a lesson's
    listed_tiles: list[str] = field(default_factory=list)  # whose legal turns were asked for; "" is all
    choices: list[str] = field(default_factory=list)  # the turns that an unclear answer may mean

    @property
    def suggestion(self) -> str | None:
        """The turn that a yes tries."""
        return self.choices[0] if len(self.choices) == 1 else None


class PuzzlesBeginAgain(Event):
    variant: str


class CourseFinished(Event):
    answered: Exercise
    verdict: Verdict
    has_new_game: bool


class NoSuchExercise(Refusal):
    variant: str
    how_many: int
    is_lesson: bool


class Shown(NamedTuple):
    exercise: Exercise
    suggestion: str | None


def keep(db: Connection, player: Player, exercise: Exercise, suggestion: str | None = None) -> int:
    return exercises.add(db, player, _JSON.dump_python(exercise, mode="json"), suggestion)


def find(db: Connection, exercise_id: int) -> Shown | None:
    found = exercises.get(db, exercise_id)
    return Shown(_JSON.validate_python(found[0]), found[1]) if found else None


def next_puzzle(db: Connection, player: Player, variant: str) -> tuple[Exercise, bool]:
    """The first that the player has not had, or else the one that they had longest ago. And if it is new."""
    sent = exercises.puzzles_sent(db, player, variant)
    number, puzzle = min(enumerate(puzzles.of_game(variant), 1), key=lambda each: sent.get(each[1].fen, 0))
    return Exercise.of_puzzle(variant, number), puzzle.fen not in sent


def next_lesson(db: Connection, player: Player, variant: str) -> Exercise:
    """The one at which the player left off. A course that they have finished begins again."""
    stored = exercises.latest_lesson(db, player, variant)
    latest = _JSON.validate_python(stored) if stored else None
    is_under_way = latest and not latest.is_solved and latest.number <= len(COURSES[variant].lessons)
    return Exercise.of_lesson(variant, latest.number if latest and is_under_way else 1)


def as_game(db: Connection, exercise_id: int) -> StoredGame | None:
    """Its position as a game that is not stored, so that a reply is read as one to a game's mail would be."""
    shown = find(db, exercise_id)
    return game_of(shown.exercise) if shown else None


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


def judge_ahead(db: Connection, exercise_id: int, typed: Iterable[str]) -> dict[str, Verdict]:
    """By turn, the verdict that a reply may need. It is for the time before the write transaction."""
    shown = find(db, exercise_id)
    if shown is None:
        return {}
    exercise = shown.exercise
    turns = legal_turns(exercise, list(typed) or filter(None, [shown.suggestion]))
    return {turn: exercise.judge(exercise.position.parse(turn)) for turn in turns if len(turns) == 1}
