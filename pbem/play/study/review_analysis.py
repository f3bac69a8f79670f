"""Reviews a game's turns: the search gives opinions, and the prover turns forced wins into facts.

All budgets count work and not time, so a game gets the same review on any machine.
"""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from notation import Line, Position, Side, Turn
from notation.registry import STRATEGIES
from pbem.play import search
from pbem.play.search import Variation
from pbem.play.study.proofs import Prover, TooHardError, win_at_once
from pbem.play.study.review_marks import SURE, Grade, Mark, Review

LONGEST_PROOF = 3  # in the winner's turns

_SEARCH_WORK = 2_000  # for each position. A turn of the bot's level 3 has 13,000.
_FULL_WORK_PLIES = 200  # a longer game shares the work of one as long as this
_QUICK_PROOF = 600  # turns that the prover may try in any position
_DEEP_PROOF = 40_000  # and in a position that is given some of the reserve
_RESERVE_PER_PLY = 1_000
_ALTERNATIVES = 3
_LONGEST_LINE = 6
_CLEAR_LEAD = 500  # the score that is three quarters of the way to `SURE`
_GRADES = ((50, Grade.BLUNDER), (30, Grade.MISTAKE), (18, Grade.INACCURACY))  # by the least cost

_T = TypeVar("_T")
_Way = Callable[[Prover, Position, int], Turn | None]  # to find a turn that wins within so many


@dataclass(frozen=True)
class _Verdict:
    """What is known of a position, for the side to move."""

    lead: int
    line: Sequence[Turn]
    wins_in: int = 0
    is_proved: bool = False
    loses_in: int = 0  # in the search's opinion
    played: Variation | None = None  # the game's next turn, searched as deeply as `line`


def review(game: Line, on_turn: Callable[[], None] = lambda: None) -> Review:
    """Of the main line. `on_turn` is called as each turn is done."""
    positions, reviewer = list(game.positions()), _Reviewer(game)
    after = reviewer.verdict(positions[-1])
    leads, marks = [_for_white(positions[-1], after.lead)], []
    # From the end, where forced wins are likeliest, so that the reserve is spent there.
    for ply in range(len(game.turns), 0, -1):
        position, turn = positions[ply - 1], game.turns[ply - 1]
        before = reviewer.verdict(position, turn)
        if reviewer.keeps_win(position, turn, before, after):
            leads[-1] = _for_white(position, SURE)
        else:
            marks += filter(None, [reviewer.mark(ply, position, turn, before, after)])
            if before.played and abs(after.lead) < SURE:
                # A search favours the side that moves last in it, so two opinions make a steadier graph.
                leads[-1] = (leads[-1] + _for_white(position, _lead(before.played))) // 2
        leads.append(_for_white(position, before.lead))
        after = before
        on_turn()
    return Review(leads[::-1], marks[::-1])


class _Reviewer:
    def __init__(self, game: Line) -> None:
        plies, outcome = len(game.turns), game.end.outcome()
        self._work = _SEARCH_WORK * _FULL_WORK_PLIES // max(plies, _FULL_WORK_PLIES)
        self._reserve = max(_DEEP_PROOF, _RESERVE_PER_PLY * min(plies, _FULL_WORK_PLIES))
        self._loser = outcome.winner.other if outcome else None
        self._variant = game.start.variant

    def verdict(self, position: Position, played: Turn | None = None) -> _Verdict:
        if outcome := position.outcome():
            return _Verdict(SURE if outcome.winner is position.side else -SURE, ())
        if win := win_at_once(position):
            return _Verdict(SURE, (win,), 1, is_proved=True)
        including = [played] if played else []
        if played and (win := win_at_once(position.play(played))):
            # No budget here: whether this loss could be avoided is always settled.
            if not (escape := Prover(self._variant, sys.maxsize).defence(position, 1)):
                return _Verdict(-SURE, (played, win), loses_in=1)
            including.append(escape)
        found = search.analyse(position, 1, including=including, work=self._work)
        best, own = found[0], next((each for each in found if each.turn == played), None)
        if not best.loses_in and (line := self._forced_win(position, best)):
            return _Verdict(SURE, line, (len(line) + 1) // 2, is_proved=True, played=own)
        return _Verdict(_lead(best), best.line, best.wins_in, loses_in=best.loses_in, played=own)

    def mark(
        self, ply: int, position: Position, turn: Turn, before: _Verdict, after: _Verdict
    ) -> Mark | None:
        if not after.line:  # it ended the game
            return None
        missed = before.wins_in if before.is_proved else 0
        better, lead = before.line, before.lead
        if after.wins_in:
            if not missed:
                if not (defence := self._defence(position, turn, before, after.wins_in)):
                    return None
                better, lead = defence
            cost = lead + SURE
            is_certain = after.is_proved and (lead > -SURE or after.wins_in == 1)
            grade = Grade.BLUNDER if is_certain or missed else _grade(cost) or Grade.MISTAKE
        else:
            # The search of the next position sees further, so it may clear a turn.
            cost = lead - max(-after.lead, _lead(before.played) if before.played else -SURE)
            if missed:
                grade = Grade.BLUNDER if missed == 1 or _grade(cost) is Grade.BLUNDER else Grade.MISTAKE
            elif (by_cost := _grade(cost)) and better[0] != turn:
                grade = by_cost
            else:
                return None
        return Mark(
            ply,
            position.fen(),
            str(turn),
            grade,
            cost,
            list(map(str, better[:_LONGEST_LINE])),
            str(after.line[0]),
            missed,
            after.wins_in if after.is_proved else 0,
        )

    def keeps_win(self, position: Position, turn: Turn, before: _Verdict, after: _Verdict) -> bool:
        """Whether a proved win is still there after a turn. It may be slower, unless it was a win in one."""
        if not before.is_proved or before.wins_in == 1 or after.is_proved:
            return False
        return (
            turn == before.line[0]
            or bool(after.loses_in)
            or bool(self._prove(lambda prover: prover.still_wins(position, turn, LONGEST_PROOF), deep=True))
        )

    def _forced_win(self, position: Position, best: Variation) -> list[Turn]:
        """A proved win against the best defence, or nothing if none was found. Cheap ways come first."""
        strategy = STRATEGIES[position.variant]
        state = strategy.read(position.fen())

        def suggested(prover: Prover, position: Position, within: int) -> Turn | None:
            return best.turn if prover.still_wins(position, best.turn, within) else None

        ways: list[tuple[_Way, int]] = [
            (suggested, 2),
            (Prover.win, 2),
            (suggested, LONGEST_PROOF),
            (Prover.win_by_threats, LONGEST_PROOF),
            (Prover.win, LONGEST_PROOF),
        ]
        for way, within in ways:
            applies = best.wins_in == within if way is suggested else strategy.is_win_near(state, within)
            deep = way is suggested or position.side is not self._loser
            if applies and (line := self._prove(partial(_proved_line, way, position, within), deep)):
                return line
        return []

    def _defence(
        self, position: Position, turn: Turn, before: _Verdict, within: int
    ) -> tuple[Sequence[Turn], int] | None:
        """A line that does not lose in so many turns, as `turn` does, and the lead that it keeps."""
        if before.loses_in == 1:
            return None
        for other in self._alternatives(position, turn, before, within):
            answer = self.verdict(position.play(other))
            if not 0 < answer.wins_in <= within:
                return (other, *answer.line), -answer.lead
        return None

    def _alternatives(self, position: Position, turn: Turn, before: _Verdict, within: int) -> Iterable[Turn]:
        """Turns that may hold, likeliest first."""
        tried = {turn}
        if not 0 < before.loses_in <= within:
            if before.line[0] != turn:
                tried.add(before.line[0])
                yield before.line[0]
            barred = list(map(str, tried))
            if any(str(other) not in barred for other in position.legal_turns()):
                others = search.analyse(position, _ALTERNATIVES, barred=barred, work=self._work)
                yield from (each.turn for each in others if not 0 < each.loses_in <= within)
        if within <= LONGEST_PROOF and (
            proved := self._prove(lambda prover: prover.defence(position, within), deep=True)
        ):
            yield proved

    def _prove(self, question: Callable[[Prover], _T], deep: bool) -> _T | None:
        """None if it is too hard. A `deep` question may draw on the reserve."""
        work = _QUICK_PROOF + (min(self._reserve, _DEEP_PROOF) if deep else 0)
        prover = Prover(self._variant, work)
        try:
            return question(prover)
        except TooHardError:
            return None
        finally:
            self._reserve -= max(0, work - max(0, prover.work_left) - _QUICK_PROOF)


def _proved_line(way: _Way, position: Position, within: int, prover: Prover) -> list[Turn]:
    if not (win := way(prover, position, within)):
        return []
    # The rest is mostly remembered from the proof, which must not be lost for want of a little work.
    left, prover.work_left = prover.work_left, sys.maxsize
    position = position.play(win)
    defence = prover.best_defence(position, within - 2)
    rest = prover.line(position.play(defence), within - 1)
    prover.work_left = left
    return [win, defence, *rest]


def _lead(variation: Variation) -> int:
    """Only a forced win is `SURE`, and a piece more matters less the larger the lead is."""
    if variation.wins_in or variation.loses_in:
        return SURE if variation.wins_in else -SURE
    return round((SURE - 1) * math.tanh(variation.score / _CLEAR_LEAD))


def _for_white(position: Position, lead: int) -> int:
    return lead if position.side is Side.WHITE else -lead


def _grade(cost: int) -> Grade | None:
    return next((grade for least, grade in _GRADES if cost >= least), None)
