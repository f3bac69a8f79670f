"""Sends puzzles and lessons, and answers the turns that are tried in them."""

from contextlib import suppress

from notation.registry import COURSES
from pbem.features.bot.actions import BOT_NAME
from pbem.features.exercises import solving, store
from pbem.features.exercises.events import CourseFinished, ExerciseShown, NoSuchExercise, PuzzlesBeginAgain
from pbem.features.exercises.solving import Exercise, Verdict
from pbem.play.actions import matchmaking
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Refusal
from pbem.play.games import games
from pbem.play.games.terms import Terms
from pbem.play.notices.notices import MailKind, Notice
from pbem.play.topics import Topic

FIRST_GAME_LEVEL = 1
_MAIL_KIND = "puzzle"  # of a lesson too


def send_puzzle(work: UnitOfWork, variant: str, number: int | None) -> None:
    """Sends the player a puzzle in a mail of its own. With no number, it is one that they have not had."""
    _require_existing(variant, number, len(solving.puzzles_of(variant)), is_lesson=False)
    notice = Notice()
    if number is None:
        exercise, is_new = store.next_puzzle(work.db, work.player, variant)
        notice.events += [] if is_new else [PuzzlesBeginAgain(variant)]
    else:
        exercise = Exercise.of_puzzle(variant, number)
    _send_apart(work, notice, exercise)


def send_lesson(work: UnitOfWork, variant: str, number: int | None) -> None:
    """Sends the player a lesson in a mail of its own. With no number, it is where they left off."""
    _require_existing(
        variant, number, len(COURSES[variant].lessons) if variant in COURSES else 0, is_lesson=True
    )
    exercise = (
        Exercise.of_lesson(variant, number) if number else store.next_lesson(work.db, work.player, variant)
    )
    _send_apart(work, Notice(), exercise)


def show(work: UnitOfWork, shown: ExerciseShown) -> None:
    """Adds an exercise to the answer, so that a reply to that mail is a try at it."""
    _add_to(work, work.answer.notice, shown)


def answer(work: UnitOfWork, exercise: Exercise, verdict: Verdict) -> None:
    """Tells the solver the verdict on their turn, and shows the board that they are to solve next.

    After the last lesson it starts a game against the bot instead.
    """
    after = exercise.after(verdict)
    if after.lesson and after.is_solved:
        if after.number >= after.how_many:
            store.add(work.db, work.player, after)
            work.tell(CourseFinished(exercise, verdict, _start_first_game(work, exercise.variant)))
            return
        after = Exercise.of_lesson(after.variant, after.number + 1)
    show(work, ExerciseShown(after, exercise, verdict, with_rules=verdict.is_right))


def _require_existing(variant: str, number: int | None, how_many: int, is_lesson: bool) -> None:
    """Raises `Refusal` unless a game has a puzzle or lesson of that number, or any at all for None."""
    if not 1 <= (1 if number is None else number) <= how_many:
        raise NoSuchExercise(variant, how_many, is_lesson)


def _send_apart(work: UnitOfWork, notice: Notice, exercise: Exercise) -> None:
    """Sends an exercise apart from the answer, so that no key is for both an exercise and a game."""
    _add_to(work, notice, ExerciseShown(exercise, with_rules=True))
    work.answer.apart.append(notice)


def _add_to(work: UnitOfWork, notice: Notice, shown: ExerciseShown) -> None:
    """Stores an exercise, adds it to a notice, and makes it that mail's topic."""
    number = store.add(work.db, work.player, shown.exercise, shown.suggestion)
    notice.kind = MailKind.REFUSED if notice.refusal else _MAIL_KIND
    notice.topic = Topic(store.TOPIC, number)
    notice.events.append(shown)


def _start_first_game(work: UnitOfWork, variant: str) -> bool:
    """Starts an easy game against the bot, and returns whether it did.

    It starts none while one is running, as the last lesson may be answered twice.
    """
    if any(game.level and game.variant == variant for game in games.running(work.db, work.player)):
        return False
    with suppress(Refusal), work.attempt():
        matchmaking.challenge_program(
            work, BOT_NAME, Terms(variant, "white", clock=None, level=FIRST_GAME_LEVEL)
        )
        return True
    return False
