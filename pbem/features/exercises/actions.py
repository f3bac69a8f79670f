"""Actions on puzzles and lessons. None of them changes a game, but a course ends by starting one."""

from contextlib import suppress

from notation.registry import COURSES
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
    """With no number, one that the player has not had."""
    _require(variant, number, len(solving.puzzles_of(variant)), is_lesson=False)
    notice = Notice()
    if number is None:
        exercise, is_new = store.next_puzzle(work.db, work.player, variant)
        notice.events += [] if is_new else [PuzzlesBeginAgain(variant)]
    else:
        exercise = Exercise.of_puzzle(variant, number)
    _send_apart(work, notice, exercise)


def send_lesson(work: UnitOfWork, variant: str, number: int | None) -> None:
    """With no number, the one at which the player left off."""
    _require(variant, number, len(COURSES[variant].lessons) if variant in COURSES else 0, is_lesson=True)
    exercise = (
        Exercise.of_lesson(variant, number) if number else store.next_lesson(work.db, work.player, variant)
    )
    _send_apart(work, Notice(), exercise)


def show(work: UnitOfWork, shown: ExerciseShown) -> None:
    """Have the answer show an exercise, so that a reply to it is a try."""
    _put(work, work.answer.notice, shown)


def answer(work: UnitOfWork, exercise: Exercise, verdict: Verdict) -> None:
    """Tell the verdict, and show what comes next: the same board, the defence, or the next lesson."""
    after = exercise.after(verdict)
    if after.lesson and after.is_solved:
        if after.number >= after.how_many:
            store.keep(work.db, work.player, after)
            work.tell(CourseFinished(exercise, verdict, _start_first_game(work, exercise.variant)))
            return
        after = Exercise.of_lesson(after.variant, after.number + 1)
    show(work, ExerciseShown(after, exercise, verdict, with_rules=verdict.is_right))


def _require(variant: str, number: int | None, how_many: int, is_lesson: bool) -> None:
    if not 1 <= (1 if number is None else number) <= how_many:
        raise NoSuchExercise(variant, how_many, is_lesson)


def _send_apart(work: UnitOfWork, notice: Notice, exercise: Exercise) -> None:
    """In a mail of its own, so that no key is ever for both an exercise and a game."""
    _put(work, notice, ExerciseShown(exercise, with_rules=True))
    work.answer.apart.append(notice)


def _put(work: UnitOfWork, notice: Notice, shown: ExerciseShown) -> None:
    number = store.keep(work.db, work.player, shown.exercise, shown.suggestion)
    notice.kind = MailKind.REFUSED if notice.refusal else _MAIL_KIND
    notice.topic = Topic(store.TOPIC, number)
    notice.events.append(shown)


def _start_first_game(work: UnitOfWork, variant: str) -> bool:
    """Not if one is running, so that answering the last lesson twice starts no second one."""
    if any(game.level and game.variant == variant for game in games.running(work.db, work.player)):
        return False
    with suppress(Refusal), work.attempt():
        matchmaking.challenge_program(work, Terms(variant, "white", clock=None, level=FIRST_GAME_LEVEL))
        return True
    return False
