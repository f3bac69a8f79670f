"""Finds puzzles in games: positions with a forced win, and a single first turn that does it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from notation import Line, Position, Record, Turn
from notation.engine.proofs import Prover, TooHardError, has_more_turns, win_at_once
from notation.registry import COURSES, STRATEGIES
from notation.strategy import Breadth

_WORK = 150_000  # for one position: about two seconds
_FEW_TURNS = 15_000  # with no more than these, every one is tried for a win in two


class Found(NamedTuple):
    position: Position
    solution: list[Turn]  # against the best defence, to the end of the game
    work: int  # what the proof took, in turns tried

    @property
    def length(self) -> int:
        return (len(self.solution) + 1) // 2

    def record(self, tags: dict[str, str]) -> Record:
        record = Record(self.position, tags | {"Event": f"Win in {self.length}"})
        for turn in self.solution:
            record.play(turn)
        return record


def puzzles_in(game: Line) -> Iterator[Found | None]:
    """For each position of a game's main line, its puzzle or None, so that a caller can show progress.

    What it finds is proved. To be quick it may overlook a win, except at the end of the game.
    """
    course = COURSES.get(game.start.variant)
    lengths = course.puzzle_lengths if course and game.start.variant in STRATEGIES else ()
    longest, seen = max(lengths, default=0), set()
    # How many plies from the end a win is likeliest. A game that was resigned stops short of it.
    finish = range(1, 2 * longest, 2) if game.end.outcome() else range(2)
    for ply, position in enumerate(game.positions()):
        found, key = None, position.repetition_key()
        if lengths and not position.outcome() and key not in seen:
            with suppress(TooHardError):
                if _has_a_likely_win(position, longest, is_finish=len(game.turns) - ply in finish):
                    found = prove(position, lengths, _WORK)
        seen.add(key)
        yield found


def prove(position: Position, lengths: Sequence[int], work: int) -> Found | None:
    """The puzzle, if the shortest win has one of the lengths and one first turn. Raises `TooHardError`."""
    prover = Prover(position.variant, work)
    length = prover.length(position, max(lengths))
    if length is None or length not in lengths:
        return None
    if len(list(islice(prover.winning_turns(position, length), 2))) > 1:
        return None
    return Found(position, prover.line(position, length), work - prover.work_left)


def _has_a_likely_win(position: Position, longest: int, is_finish: bool) -> bool:
    """Looks only where it is cheap to, because most positions have none."""
    strategy = STRATEGIES[position.variant]
    state = strategy.read(position.fen())
    if not strategy.is_win_near(state, longest):
        return False
    if is_finish or win_at_once(position):
        return True
    prover = Prover(position.variant, _WORK)
    if not has_more_turns(position, _FEW_TURNS):
        return bool(prover.win(position, 2) or (longest > 2 and prover.win_by_threats(position, longest)))
    likely = [*strategy.captures(state), *strategy.quiet_turns(state, Breadth.WIDEST)]
    return any(prover.still_wins(position, turn, 2) for turn in likely)
