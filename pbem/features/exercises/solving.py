"""A puzzle or a lesson in progress, and whether a turn is right. Mail and the site both use it."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import notation
from notation import Position, Side, Turn
from notation.engine.proofs import Prover, TooHardError
from notation.game import Lesson
from notation.registry import COURSES

PUZZLE_FILE = Path(__file__).with_name("puzzles.pgn")


class Puzzle(NamedTuple):
    """A position in which the side to move can force a win, with the solution."""

    fen: str
    solution: tuple[str, ...]  # against the best defence, to the end of the game

    @property
    def length(self) -> int:
        """The number of turns that the winner needs."""
        return (len(self.solution) + 1) // 2


@cache
def puzzles_of(variant: str) -> list[Puzzle]:
    """Returns the puzzles that come with the server for one game, in the order of their numbers."""
    return [
        Puzzle(record.start.fen(), tuple(map(str, record.turns)))
        for record in notation.read(PUZZLE_FILE)
        if record.start.variant == variant
    ]


_WORK = 20_000  # for one answer: a quarter of a second
# How much of the answer has been given away.
NO_HINT, CLUE, NEXT_TURN, WHOLE_SOLUTION = range(4)


@dataclass(frozen=True)
class Verdict:
    """Whether a solver's turn is right, and what the other side plays in reply."""

    turn: str
    is_right: bool
    reply: str | None = None  # in a puzzle: the best defence, which refutes a wrong turn


@dataclass(frozen=True)
class Exercise:
    """A puzzle or a lesson, with how far its solver has got.

    It holds the whole puzzle, so that a mail can still be answered after the collection has changed.
    """

    variant: str
    number: int  # among the game's puzzles, or its lessons, from 1
    fen: str
    solution: tuple[str, ...]
    lesson_name: str | None = None
    turns: tuple[str, ...] = ()  # the right ones so far, each with its defence
    hints: int = NO_HINT

    @classmethod
    def of_puzzle(cls, variant: str, number: int) -> Self:
        return cls(variant, number, *puzzles_of(variant)[number - 1])

    @classmethod
    def of_lesson(cls, variant: str, number: int) -> Self:
        lesson = COURSES[variant].lessons[number - 1]
        return cls(variant, number, lesson.fen, (lesson.answer,), lesson.name)

    @property
    def rules(self) -> notation.Game:
        return notation.GAMES[self.variant]

    @property
    def lesson(self) -> Lesson | None:
        """The lesson that this is, or None for a puzzle."""
        return next((each for each in COURSES[self.variant].lessons if each.name == self.lesson_name), None)

    @property
    def how_many(self) -> int:
        """The number of lessons that its game has, if this is a lesson, or else of puzzles."""
        return len(COURSES[self.variant].lessons if self.lesson else puzzles_of(self.variant))

    @cached_property
    def line(self) -> notation.Line:
        """The turns played so far, from the starting position."""
        line = notation.Line(notation.position(self.variant, self.fen))
        for turn in self.turns:
            line.play(turn)
        return line

    @property
    def position(self) -> Position:
        return self.line.end

    @property
    def last(self) -> Turn | None:
        """The last turn played, or None at the start."""
        return self.line.turns[-1] if self.turns else None

    @property
    def solver(self) -> Side:
        return self.line.start.side

    @property
    def turns_left(self) -> int:
        """The number of turns that the solver has left in which to win."""
        return (len(self.solution) - len(self.turns) + 1) // 2

    @property
    def is_solved(self) -> bool:
        return len(self.turns) % 2 == 1  # any other right turn comes with its defence

    @property
    def rest_of_solution(self) -> tuple[str, ...]:
        """Both sides' turns from here to the win. They are proved anew if the solver went another way."""
        if self._follows_solution:
            return self.solution[len(self.turns) :]
        return tuple(map(str, Prover(self.variant, _WORK).line(self.position, self.turns_left)))

    @property
    def has_more_hints(self) -> bool:
        return not self.is_solved and self.hints < (WHOLE_SOLUTION if self.turns_left > 1 else NEXT_TURN)

    @property
    def _follows_solution(self) -> bool:
        return self.solution[: len(self.turns)] == self.turns

    def with_a_hint(self) -> Self:
        """Returns the exercise with one more hint given, if any is left."""
        return replace(self, hints=self.hints + self.has_more_hints)

    def after(self, verdict: Verdict) -> Self:
        """Returns the exercise after a right turn and the defence to it, or unchanged after a wrong one."""
        if not verdict.is_right:
            return self
        return replace(self, turns=(*self.turns, *filter(None, (verdict.turn, verdict.reply))), hints=NO_HINT)

    def judge(self, turn: Turn) -> Verdict:
        """Returns the verdict on a legal turn.

        A puzzle may need a proof, which is slow, so this must not run in a write transaction.
        """
        text = str(turn)
        if self.lesson:
            return Verdict(text, self.lesson.goal(self.position.play(turn)))
        known, *replies = self.solution[len(self.turns) :]
        if self._follows_solution and text == known:
            return Verdict(text, True, next(iter(replies), None))
        return _proved(self.position, turn, self.turns_left)


@lru_cache(maxsize=256)  # the site judges a line again for each tap
def _proved(position: Position, turn: Turn, turns_left: int) -> Verdict:
    """Returns the verdict on a turn by proving whether it forces a win within `turns_left` turns."""
    after, prover = position.play(turn), Prover(position.variant, _WORK)
    if after.outcome() or turns_left == 1:
        return Verdict(str(turn), position.wins_with(turn))
    try:
        if defence := prover.defence(after, turns_left - 1):
            return Verdict(str(turn), False, str(defence))
        return Verdict(str(turn), True, str(prover.best_defence(after, turns_left - 2)))
    except TooHardError:
        # Only a first turn costs so much, and mining has proved that none but the solution's wins.
        return Verdict(str(turn), False)
