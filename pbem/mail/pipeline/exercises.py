"""What the commands for puzzles and lessons do, and a reply to one."""

from collections.abc import Sequence
from dataclasses import replace

import notation
from notation import NotationError
from notation.messages import msg
from pbem.mail.commands import Command
from pbem.mail.commands.exercises import game_and_number
from pbem.mail.commands.turns import MOVE
from pbem.mail.pipeline.context import Context, Handler
from pbem.mail.pipeline.reading import Reading
from pbem.play import typed_turns
from pbem.play.actions import exercises as actions
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Remark
from pbem.play.refusals import BadInput, Refusal, WrongMoveNumber
from pbem.play.study import exercises
from pbem.play.study.exercises import ExerciseShown, Shown
from pbem.play.study.solving import WHOLE_SOLUTION, Exercise

_YES, _NO = {"yes", "accept"}, {"no", "decline"}
# Whoever sends one of these wants to go on with the exercise in reply to the answer.
_KEEP_THE_BOARD = {"help", "rules", "language", "timezone"}


def _chosen(work: UnitOfWork, command: Command) -> tuple[str, int | None]:
    """The game that a command names, or else the one in hand. And its number, if it has one."""
    name, number = game_and_number(command.arguments)
    shown = exercises.find(work.db, work.scope.exercise_id) if work.scope.exercise_id else None
    in_hand = shown.exercise if shown else work.game or (work.invitation and work.invitation.terms)
    return name or (in_hand.variant if in_hand else next(iter(notation.GAMES))), number


HANDLERS: dict[str, Handler] = {
    "learn": lambda context, command: actions.send_lesson(context.work, *_chosen(context.work, command)),
    "puzzle": lambda context, command: actions.send_puzzle(context.work, *_chosen(context.work, command)),
}


def respond(context: Context, reading: Reading) -> str | None:
    """To a reply to a puzzle or a lesson. Returns the outcome, or None if it is about something else.

    It keeps every command that could change a game, so such a reply never reaches one of the player's own.
    """
    work, meaning = context.work, reading.meaning
    shown = exercises.find(work.db, work.scope.exercise_id or 0)
    if shown is None:
        raise BadInput(msg('That puzzle or lesson is gone. For a new one, reply "puzzle" or "learn".'))
    every = [each for commands in (meaning.commands, *meaning.readings) for each in commands]
    if every and not any(map(_is_for_the_exercise, every)):
        if meaning.commands and {each.verb.name for each in every} <= _KEEP_THE_BOARD:
            actions.show(work, ExerciseShown(shown.exercise, with_rules=True))
        return None
    typed = [each.arguments for each in every if each.verb is MOVE and each.game is None]
    turns = exercises.legal_turns(shown.exercise, typed)
    try:
        if any(each.game is not None for each in every):
            raise BadInput(
                msg(
                    "A reply to a puzzle or a lesson never acts in a game. "
                    "Reply to the newest mail of that game instead."
                )
            )
        # Solvers number their turns from 1, whatever the position's move number is.
        if meaning.fault and not (turns and isinstance(meaning.fault, WrongMoveNumber)):
            raise meaning.fault
        if len(turns) == 1 and meaning.readings:  # a wrong turn is taken back, so there is no need to ask
            actions.answer(work, shown.exercise, reading.verdicts[turns[0]])
            return "carried out"
        if typed and meaning.readings:
            work.tell(Remark(msg("It is not clear which turn you mean.")))
            actions.show(work, ExerciseShown(shown.exercise, choices=turns))
            return "asked what was meant"
        if not meaning.commands:
            work.tell(Remark(msg("There is no turn and no command in your mail.")))
            actions.show(work, ExerciseShown(shown.exercise))
            return "no command"
        with work.attempt():
            _carry_out(work, shown, meaning.commands, reading)
    except Refusal as refusal:
        work.answer.notice.refusal, work.answer.notice.lines_read = refusal, reading.lines
        offered = (turns or _first_turns(shown.exercise, reading.lines)) if refusal is meaning.fault else []
        # The refusal lists its suggestions. A single one can also be taken with a yes.
        actions.show(work, ExerciseShown(shown.exercise, choices=offered if len(offered) == 1 else []))
        return "refused"
    return "carried out"


def _is_for_the_exercise(command: Command) -> bool:
    only_looks_at_a_game = command.game is not None and not command.verb.changes
    return command.verb.name in _YES | _NO or (command.verb.is_about_a_game and not only_looks_at_a_game)


def _read(exercise: Exercise, text: str) -> str:
    if exercise.is_solved:
        raise BadInput(msg("This puzzle is solved already."))
    return str(typed_turns.read_turn(exercises.game_of(exercise), exercise.solver, text))


def _first_turns(exercise: Exercise, lines: Sequence[str]) -> list[str]:
    """For a solver who writes a whole solution on one line."""
    return exercises.legal_turns(
        exercise, [word for line in lines for word in typed_turns.split_number(line)[2].split()[:1]]
    )


def _carry_out(work: UnitOfWork, shown: Shown, commands: Sequence[Command], reading: Reading) -> None:
    exercise, verbs = shown.exercise, {each.verb.name for each in commands}
    turns = {_read(exercise, each.arguments) for each in commands if each.verb is MOVE}
    if len(turns) > 1:
        raise BadInput(msg("Send one turn at a time."))
    if turn := next(iter(turns), shown.suggestion if verbs & _YES else None):
        actions.answer(work, exercise, reading.verdicts[turn])
    elif exercise.is_solved and verbs & _YES:
        actions.send_puzzle(work, exercise.variant, None)
    elif verbs & {"hint", "resign", "moves", "status", *_YES, *_NO}:
        exercise = replace(exercise, hints=WHOLE_SOLUTION) if "resign" in verbs else exercise
        exercise = exercise.with_a_hint() if "hint" in verbs else exercise
        tiles = [_listable(exercise, each.arguments) for each in commands if each.verb.name == "moves"]
        actions.show(work, ExerciseShown(exercise, with_rules="status" in verbs, listed_tiles=tiles))
    else:
        verb = next(filter(_is_for_the_exercise, commands)).verb.name
        raise BadInput(msg('"{command}" is for games, and not for a puzzle or a lesson.', command=verb))
    if not all(map(_is_for_the_exercise, commands)):
        work.tell(Remark(msg("Your other commands were not carried out. Send them in a mail of their own.")))


def _listable(exercise: Exercise, tile: str) -> str:
    if exercise.is_solved:
        raise BadInput(msg("This puzzle is solved already."))
    try:
        if tile:
            exercise.position.list_turns(tile)
    except NotationError as error:
        raise BadInput(error.message) from None
    return tile
