"""A finished review: who stood better after each turn, and the turns that were marked."""

from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any, Self

from notation import Side

SURE = 100  # the lead of a side that has won, or will
_ABOUT_EVEN = SURE // 4
_WORTH_OF_PROOF = SURE // 3


class Grade(IntEnum):
    """Each value is its glyph's number in a record."""

    INACCURACY = 6
    MISTAKE = 2
    BLUNDER = 4


@dataclass(frozen=True)
class Mark:
    """A turn that had a better one. `missed` and `allowed` are proved, and the rest is opinion."""

    ply: int  # the first turn is 1
    side: Side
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
        """The turn that lost the game and the costliest others, in the order of the game."""
        ranked = sorted(
            self.marks, key=lambda mark: -mark.cost - _WORTH_OF_PROOF * bool(mark.missed or mark.allowed)
        )
        loser, sign = (Side.BLACK, 1) if self.leads[-1] > 0 else (Side.WHITE, -1)
        last_even = max((ply for ply, lead in enumerate(self.leads) if sign * lead <= _ABOUT_EVEN), default=0)
        decisive = [mark for mark in ranked if mark.side is loser and mark.ply > last_even][:1]
        chosen = [*decisive, *(mark for mark in ranked if mark not in decisive)][:count]
        return sorted(chosen, key=lambda mark: mark.ply)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        marks = [
            Mark(**mark | {"side": Side(mark["side"]), "grade": Grade(mark["grade"])})
            for mark in stored["marks"]
        ]
        return cls(stored["leads"], marks)
