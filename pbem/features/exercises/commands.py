"""The commands for puzzles and lessons, and what a reply to one does."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import notation
from notation.messages import msg
from notation.typed import closest_spelling
from pbem.db import Connection
from pbem.features.bot.commands import HINT
from pbem.features.exercises import actions, store
from pbem.features.exercises.events import ExerciseShown
from pbem.features.exercises.solving import WHOLE_SOLUTION, Exercise
from pbem.features.exercises.store import Shown
from pbem.mail.commands import Command
from pbem.mail.commands.general import HELP
from pbem.mail.commands.turns import MOVE, MOVES, RESIGN, STATUS, require_listable
from pbem.mail.commands.verb import FIRST_GAME, Needs, Occasion, Risk, Stage, Trait, Verb
from pbem.mail.feature import Responder, TopicHandler
from pbem.mail.understanding.meaning import Filling, Meaning, Situation, Slot, WishFinder, Wording
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import BadInput, Refusal, Remark
from pbem.play.games import games, typed_turns
from pbem.play.games.games import Status, StoredGame
from pbem.play.games.refusals import WrongMoveNumber
from pbem.play.queues.keys import Key
from pbem.play.topics import number_of

_ARGUMENTS = re.compile(r"(?:([^\W\d]+!?) ?)?(?:#?([0-9]{1,9}))?")


class Wanted(NamedTuple):
    """The game and the number of the puzzle or lesson that a command asks for. Either may be left out."""

    variant: str
    number: int | None

    def __str__(self) -> str:
        return f"{self.variant} {'' if self.number is None else self.number}".strip()


def _read_wanted(text: str) -> Wanted | None:
    """Parses the arguments of `learn` or `puzzle`. Returns None for prose.

    Raises `Refusal` if they look like a misspelt game.
    """
    match = _ARGUMENTS.fullmatch(text)
    if match is None:
        return None
    name, number = match.groups("")
    try:
        return Wanted(name and notation.find_game(name).name, int(number) if number else None)
    except notation.UnknownGameError as error:
        if not closest_spelling(name.lower(), notation.GAMES, 0.7):
            return None  # such as "Learn more"
        raise BadInput(error.message) from None


def _wanted(work: UnitOfWork, command: Command) -> Wanted:
    """Returns the exercise that a command asks for, with the game filled in if it names none.

    That is the game of the mail that was answered, or else the first game.
    """
    variant, number = command.value
    return Wanted(variant or work.variant or FIRST_GAME, number)


_TRAITS = Trait.COMMON_WORD | Trait.LABEL
LEARN = Verb(
    "learn",
    msg("Teaches you a game in short lessons, from where you left off."),
    Needs.KEY,
    Risk.NONE,
    lambda work, command: actions.send_lesson(work, *_wanted(work, command)),
    msg("learn GAME [NUMBER]"),
    _read_wanted,
    _TRAITS,
    Stage.LAST,
    outranks=[HELP],
    fits=[Occasion.INVITATION, Occasion.PRACTICE],
)
PUZZLE = Verb(
    "puzzle",
    msg("Sends a position in which you can force a win."),
    Needs.KEY,
    Risk.NONE,
    lambda work, command: actions.send_puzzle(work, *_wanted(work, command)),
    msg("puzzle GAME [NUMBER]"),
    _read_wanted,
    _TRAITS,
    Stage.LAST,
    fits=[Occasion.PRACTICE],
)


class Finder(WishFinder):
    """Gives "next" or "the answer" the meaning that it has in reply to a puzzle or a lesson."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def occasions(self, situation: Situation) -> set[str]:
        shown = _shown(self._db, situation) if situation.is_practice else None
        if shown is None:
            return set()
        if shown.exercise.is_solved:
            return {"solved"}
        return {"exercise", "lesson" if shown.exercise.lesson else "puzzle"}

    def slots(self) -> Mapping[str, Slot]:
        return {"next_lesson": self._next_lesson}

    def _next_lesson(self, wording: Wording) -> list[Filling]:
        shown = _shown(self._db, wording.situation)
        return [Filling(f"{shown.exercise.variant} {shown.exercise.number + 1}")] if shown else []


class Replies(TopicHandler):
    """Handles replies to a puzzle or a lesson: a turn is tried on its board, and never in a real game."""

    occasions = (Occasion.PRACTICE,)

    def situate(self, db: Connection, key: Key, sender: str, situation: Situation) -> Situation:
        shown = _shown(db, situation)
        game = _as_game(shown.exercise) if shown else None
        side = game.position.side if game else None
        return replace(situation, game=game, side=side, is_game_guessed=False, is_practice=True)

    def responder(
        self, db: Connection, situation: Situation, meaning: Meaning, lines: list[str]
    ) -> Responder:
        shown = _shown(db, situation)
        return _Attempt(shown, meaning, lines).respond if shown else _refuse_as_gone


def _shown(db: Connection, situation: Situation) -> Shown | None:
    """Returns the exercise that the answered mail showed, or None if it has been deleted."""
    return store.get(db, number_of(situation.topic, store.TOPIC) or 0)


def _refuse_as_gone(work: UnitOfWork) -> None:
    raise BadInput(msg('That puzzle or lesson is gone. For a new one, reply "puzzle" or "learn".'))


class _Attempt:
    """One reply to an exercise, ready to be answered.

    Making it judges the reply's turn, since a proof is too slow to run inside the transaction.
    """

    def __init__(self, shown: Shown, meaning: Meaning, lines: list[str]) -> None:
        self._exercise, self._suggestion = exercise, suggestion = shown
        self._meaning, self._lines = meaning, lines
        self._typed = [each.arguments for each in meaning.every_command if each.verb is MOVE]
        self._turns = _legal_turns(exercise, self._typed)
        tried = self._turns if self._typed else _legal_turns(exercise, filter(None, [suggestion]))
        self._verdicts = {
            turn: exercise.judge(exercise.position.parse(turn)) for turn in tried if len(tried) == 1
        }

    def respond(self, work: UnitOfWork) -> str | None:
        """Answers the reply and returns its outcome, or returns None if it is not about the exercise."""
        meaning, every = self._meaning, self._meaning.every_command
        work.practised = self._exercise.variant
        if every and not any(map(_is_for_the_exercise, every)):
            if meaning.commands and all(each.verb.has(Trait.KEEPS_BOARD) for each in every):
                actions.show(work, ExerciseShown(self._exercise, with_rules=True))
            return None
        try:
            return self._try(work)
        except Refusal as refusal:
            work.answer.notice.refusal, work.answer.notice.lines_read = refusal, self._lines
            legal = [] if any(each.game is not None for each in every) else self._turns
            offered = (legal or _first_turns(self._exercise, self._lines)) if refusal is meaning.fault else []
            # The refusal lists its suggestions. A single one can also be taken with a yes.
            actions.show(work, ExerciseShown(self._exercise, choices=offered if len(offered) == 1 else []))
            return "refused"

    def _try(self, work: UnitOfWork) -> str:
        """Judges the reply's turn, asks what was meant or runs its commands, and returns the outcome."""
        exercise, meaning, turns = self._exercise, self._meaning, self._turns
        if any(each.game is not None for each in meaning.every_command):
            raise BadInput(
                msg(
                    "A reply to a puzzle or a lesson never acts in a game. Reply to the newest mail of "
                    "that game instead."
                )
            )
        # Solvers number their turns from 1, whatever the position's move number is.
        if meaning.fault and not (turns and isinstance(meaning.fault, WrongMoveNumber)):
            raise meaning.fault
        if len(turns) == 1 and meaning.readings:  # a wrong turn is taken back, so there is no need to ask
            actions.answer(work, exercise, self._verdicts[turns[0]])
            return "carried out"
        if self._typed and meaning.readings:
            work.tell(Remark(msg("It is not clear which turn you mean.")))
            actions.show(work, ExerciseShown(exercise, choices=turns))
            return "asked what was meant"
        if not meaning.commands:
            work.tell(Remark(msg("There is no turn and no command in your mail.")))
            actions.show(work, ExerciseShown(exercise))
            return "no command"
        with work.attempt():
            self._carry_out(work, meaning.commands)
        return "carried out"

    def _carry_out(self, work: UnitOfWork, commands: Sequence[Command]) -> None:
        """Applies a reply's commands, such as a turn, `hint` or `resign`, to the exercise."""
        exercise, verbs = self._exercise, {each.verb for each in commands}
        turns = {_read_turn(exercise, each.arguments) for each in commands if each.verb is MOVE}
        agrees = any(verb.has(Trait.AGREES) for verb in verbs)
        if len(turns) > 1:
            raise BadInput(msg("Send one turn at a time."))
        if turn := next(iter(turns), self._suggestion if agrees else None):
            actions.answer(work, exercise, self._verdicts[turn])
        elif exercise.is_solved and agrees:
            actions.send_puzzle(work, exercise.variant, None)
        elif verbs & {HINT, RESIGN, MOVES, STATUS} or any(
            verb.has(Trait.AGREES | Trait.REFUSES) for verb in verbs
        ):
            exercise = replace(exercise, hints=WHOLE_SOLUTION) if RESIGN in verbs else exercise
            exercise = exercise.with_a_hint() if HINT in verbs else exercise
            tiles = [each.arguments for each in commands if each.verb is MOVES]
            for tile in tiles:
                _require_unsolved(exercise)
                require_listable(exercise.position, tile)
            actions.show(work, ExerciseShown(exercise, with_rules=STATUS in verbs, listed_tiles=tiles))
        else:
            name = next(filter(_is_for_the_exercise, commands)).verb.name
            raise BadInput(msg('"{command}" is for games, and not for a puzzle or a lesson.', command=name))
        if not all(map(_is_for_the_exercise, commands)):
            work.tell(
                Remark(msg("Your other commands were not carried out. Send them in a mail of their own."))
            )


def _is_for_the_exercise(command: Command) -> bool:
    """Returns whether a command in a reply applies to the exercise, and not to the account or a game."""
    only_looks_at_a_game = command.game is not None and not command.verb.changes
    return command.verb.has(Trait.AGREES | Trait.REFUSES) or (
        command.verb.is_about_a_game and not only_looks_at_a_game
    )


def _require_unsolved(exercise: Exercise) -> None:
    if exercise.is_solved:
        raise BadInput(msg("This puzzle is solved already."))


def _read_turn(exercise: Exercise, text: str) -> str:
    """Returns the notation of a typed turn. Raises `Refusal` if it is not legal in the exercise."""
    _require_unsolved(exercise)
    return str(typed_turns.read_turn(_as_game(exercise), exercise.solver, text))


def _first_turns(exercise: Exercise, lines: Sequence[str]) -> list[str]:
    """Returns the legal turns that the lines begin with, for a solver who sends a whole solution at once."""
    return _legal_turns(
        exercise, [word for line in lines for word in typed_turns.split_number(line)[2].split()[:1]]
    )


def _as_game(exercise: Exercise) -> StoredGame:
    """Returns an unsaved game at an exercise's position, for the code that reads turns in games."""
    positions = list(exercise.line.positions())
    return replace(
        games.unsaved(exercise.position),
        start_fen=exercise.fen,
        previous_fen=positions[-2].fen() if exercise.turns else None,
        status=Status.FINISHED if exercise.is_solved else Status.RUNNING,
    )


def _legal_turns(exercise: Exercise, typed: Iterable[str]) -> list[str]:
    """Returns the notation of each typed turn that is legal in an exercise, without repeats."""
    game, turns = _as_game(exercise), []
    for text in typed:
        with suppress(Refusal):
            turns.append(str(typed_turns.read_turn(game, exercise.solver, text)))
    return list(dict.fromkeys(turns))
