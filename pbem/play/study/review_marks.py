"""A finished review: who stood better after each turn, and the turns that were marked."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from pydantic import TypeAdapter

SURE = 100  # the lead of a side that has won, or will


class Grade(IntEnum):
    """Each value is its glyph's number in a record."""

    INACCURACY = 6
    MISTAKE = 2
    BLUNDER = 4


@dataclass(frozen=True)
class Mark:
    """A turn that had a better one. `missed` and `allowed` are proved, and the rest is opinion."""

    ply: int  # the first turn is 1
    fen: str  # the position that it was played from
    turn: str
    grade: Grade
    cost: int  # how much of a lead it gave away, up to twice `SURE`
    better: list[str]  # a line that begins in its place
    reply: str  # the answer that shows what is wrong with it
    missed: int = 0  # `better` forces a win in so many turns
    allowed: int = 0  # `reply` forces a win in so many turns


@dataclass(frozen=True)
class Review:
    """The database holds this as JSON, so a new field needs a default."""

    leads: list[int]  # White's, from -SURE to SURE: at the start, and after each turn
    marks: list[Mark]

    def turning_points(self, count: int = 3) -> list[Mark]:
        """The costliest marks, in the order of the game."""
        costliest = sorted(self.marks, key=lambda mark: -mark.cost)[:count]
        return sorted(costliest, key=lambda mark: mark.ply)

    def to_dict(self) -> dict[str, Any]:
        stored: dict[str, Any] = _JSON.dump_python(self, mode="json")
        return stored

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "Review":
        return _JSON.validate_python(stored)


_JSON = TypeAdapter(Review)
