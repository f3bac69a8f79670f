"""The puzzles that come with the server, easiest first. `notation.engine.collecting` mines them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import notation

FILE = Path(__file__).with_suffix(".pgn")


class Puzzle(NamedTuple):
    fen: str
    solution: tuple[str, ...]  # against the best defence, to the end of the game

    @property
    def length(self) -> int:
        """In the winner's turns."""
        return (len(self.solution) + 1) // 2


@cache
def of_game(variant: str) -> list[Puzzle]:
    return [
        Puzzle(record.start.fen(), tuple(map(str, record.turns)))
        for record in notation.read(FILE)
        if record.start.variant == variant
    ]
