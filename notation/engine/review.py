"""Reviews a game: it compares the verdicts before and after each turn, and marks the turns that cost much."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any, Self

from notation import Line, Position, Side, Turn
from notation.engine.judge import SURE, Judge, Verdict

_LONGEST_LINE = 6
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


_GRADES = ((50, Grade.BLUNDER), (30, Grade.MISTAKE), (18, Grade.INACCURACY))  # by the least cost


def review(game: Line, on_turn: Callable[[], None] = lambda: None) -> Review:
    """Of the main line. `on_turn` is called as each turn is done."""
    positions, judge = list(game.positions()), Judge(game)
    after = judge.verdict(positions[-1])
    leads, marks = [_for_white(positions[-1], after.lead)], []
    # From the end, where forced wins are likeliest, so that the prover's reserve is spent there.
    for ply in range(len(game.turns), 0, -1):
        position, turn = positions[ply - 1], game.turns[ply - 1]
        before = judge.verdict(position, turn)
        if _keeps_win(judge, position, turn, before, after):
            leads[-1] = _for_white(position, SURE)
        else:
            if mark := _mark(judge, ply, position, turn, before, after):
                marks.append(mark)
            if before.lead_if_played is not None and max(abs(after.lead), abs(before.lead_if_played)) < SURE:
                # A search favours the side that moves last in it, so two opinions make a steadier graph.
                leads[-1] = (leads[-1] + _for_white(position, before.lead_if_played)) // 2
        # A side that seemed lost was not, if its turn held.
        leads.append(_for_white(position, -after.lead if before.loses_in else before.lead))
        after = before
        on_turn()
    return Review(leads[::-1], marks[::-1])


def _keeps_win(judge: Judge, position: Position, turn: Turn, before: Verdict, after: Verdict) -> bool:
    """Whether a proved win is still there after a turn. It may be slower, unless it was a win in one."""
    if not before.is_proved or before.wins_in == 1 or after.is_proved:
        return False
    return turn == before.line[0] or after.loses_in > 0 or judge.still_wins(position, turn)


def _mark(
    judge: Judge, ply: int, position: Position, turn: Turn, before: Verdict, after: Verdict
) -> Mark | None:
    if not after.line:  # it ended the game
        return None
    missed = before.wins_in if before.is_proved else 0
    allowed = after.wins_in if after.is_proved else 0
    better = judge.defence(position, turn, before, after.wins_in) if after.wins_in and not missed else before
    if better is None or better.line[0] == turn:
        return None
    # The two searches see different things, and either may clear a turn.
    kept = (
        -after.lead
        if after.wins_in
        else max(-after.lead, -SURE if before.lead_if_played is None else before.lead_if_played)
    )
    cost = max(0, better.lead - kept)
    grade = next((grade for least, grade in _GRADES if cost >= least), None)
    if 1 in (missed, allowed) or (allowed and better.lead > -SURE):
        grade = Grade.BLUNDER
    elif (missed or after.wins_in) and grade is not Grade.BLUNDER:
        grade = Grade.MISTAKE
    if grade is None:
        return None
    line = list(map(str, better.line[:_LONGEST_LINE]))
    return Mark(
        ply, position.side, position.fen(), str(turn), grade, cost, line, str(after.line[0]), missed, allowed
    )


def _for_white(position: Position, lead: int) -> int:
    return lead if position.side is Side.WHITE else -lead
