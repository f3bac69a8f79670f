"""A position as plain data, seen from the side to move."""

from typing import NamedTuple

from notation.evoq.board import BITS
from notation.evoq.pieces import ELF
from notation.game import Side

EMPTY = "."


class Holdings(NamedTuple):
    """One side's pieces off the board, as letters in order. Pits and circle hold the enemy's pieces."""

    deck: str
    pits: str
    circle: str


class State(NamedTuple):
    board: str  # a letter for each hex number; the colours are in `friends` and `enemies`
    side: Side
    friends: int
    enemies: int
    own: Holdings
    other: Holdings
    move_number: int

    def holdings(self, side: Side) -> Holdings:
        return self.own if side is self.side else self.other

    def owner(self, cell: int) -> Side:
        return self.side if self.friends >> cell & 1 else self.side.other

    def winner(self) -> Side | None:
        first = self.board.index(ELF)
        return self.owner(first) if first == self.board.rindex(ELF) else None

    def own_elf(self) -> int:
        first = self.board.index(ELF)
        return first if self.friends & BITS[first] else self.board.rindex(ELF)
