"""Searches and reviews as plain values, so that another process can do them.

`python -m notation.engine.tasks` reads one pickled task from standard input, and writes its pickled result.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import notation
from notation import Line
from notation.engine import search
from notation.engine.review import Review, review


@dataclass(frozen=True)
class TurnTask:
    """A position in which to choose a turn."""

    variant: str
    fen: str
    level: int
    seed: int
    barred: list[str]
    seen: list[str]

    def run(self, on_progress: Callable[[], None] = lambda: None) -> str:
        """Returns the chosen turn in its written form."""
        position = notation.position(self.variant, self.fen)
        return str(search.choose(position, self.level, self.seed, self.barred, set(self.seen)))


@dataclass(frozen=True)
class ReviewTask:
    """A game to review."""

    variant: str
    start: str
    turns: tuple[str, ...]

    @classmethod
    def of(cls, game: Line) -> Self:
        return cls(game.start.variant, game.start.fen(), tuple(map(str, game.turns)))

    def run(self, on_progress: Callable[[], None] = lambda: None) -> Review:
        """Returns the review, and calls `on_progress` as each turn is done."""
        game = Line(notation.position(self.variant, self.start))
        for turn in self.turns:
            game.play(turn)
        return review(game, on_progress)


def _main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which then stops us
    parent = os.getppid()

    def exit_if_orphaned() -> None:
        if os.getppid() != parent:
            sys.exit()

    pickle.dump(pickle.load(sys.stdin.buffer).run(exit_if_orphaned), sys.stdout.buffer)


if __name__ == "__main__":
    _main()
