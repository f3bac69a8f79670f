"""Finds puzzles in games: positions with a forced win, and a single first turn that does it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from notation import Line, Position, Record, Turn
from notation.registry import COURSES, STRATEGIES
from notation.strategy import Breadth
from pbem.play.study.proofs import Prover, TooHardError, win_at_once

_WORK = 150_000  # for one position: about two seconds
_FEW_TURNS = 1000  # with no more than these, every one is tried for a win in two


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

    What it finds is proved. To be quick it may overlook a win, unless that win ended the game.
    """
    course = COURSES.get(game.start.variant)
    lengths = course.puzzle_lengths if course and game.start.variant in STRATEGIES else ()
    seen = set()
    for ply, position in enumerate(game.positions()):
        found, key = None, position.repetition_key()
        if lengths and not position.outcome() and key not in seen:
            plies_left = len(game.turns) - ply
            is_finish = bool(game.end.outcome()) and plies_left % 2 == 1 and plies_left < 2 * max(lengths)
            with suppress(TooHardError):
                if is_finish or _has_a_likely_win(position, max(lengths)):
                    found = prove(position, lengths)
        seen.add(key)
        yield found


def prove(position: Position, lengths: Sequence[int], work: int = _WORK) -> Found | None:
    """The puzzle, if the shortest win has one of the lengths and one first turn. Raises `TooHardError`."""
    prover = Prover(position.variant, work)
    length = prover.length(position, max(lengths))
    if length is None or length not in lengths:
        return None
    if len(list(islice(prover.winning_turns(position, length), 2))) > 1:
        return None
    return Found(position, prover.line(position, length), work - prover.work_left)


def _has_a_likely_win(position: Position, longest: int) -> bool:
    """Looks only where it is cheap to, because most positions have none."""
    if win_at_once(position):
        return True
    prover = Prover(position.variant, _WORK)
    if next(islice(position.legal_turns(), _FEW_TURNS, None), None) is None:
        return bool(prover.win(position, 2) or (longest > 2 and prover.win_by_threats(position, longest)))
    strategy = STRATEGIES[position.variant]
    state = strategy.read(position.fen())
    likely = [*strategy.captures(state), *strategy.quiet_turns(state, Breadth.WIDEST)]
    return any(prover.still_wins(position, turn, 2) for turn in likely)
