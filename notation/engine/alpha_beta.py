"""Scores one state to a given depth, within a budget of work. `notation.engine.search` is built on it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from notation import IllegalTurnError, Turn
from notation.strategy import Breadth, Strategy

WIN = 10_000_000
PLY = 10_000  # a quicker win outweighs any whim or repetition
DECIDED = WIN // 2
_QUIET_WIDTHS = (4, 10, 14, 18)  # by the depth that is left
_CAPTURE_WIDTH = 3
_QUIET_EFFORT = 6  # listing quiet turns against listing captures


class SpentError(Exception):
    """The work or the time has run out."""


class AlphaBeta:
    def __init__(
        self,
        game: Strategy[Any, Any],
        work: int,
        exchanges: int,
        follows_threats: bool,
        has_time: Callable[[], bool],
    ) -> None:
        # Each depth meets the states of the last one again.
        self.game = replace(
            game,
            evaluate=cache(game.evaluate),
            captures=cache(game.captures),
            quiet_turns=cache(game.quiet_turns),
        )
        self.work_left, self.has_time = work, has_time
        self.exchanges, self.follows_threats = exchanges, follows_threats
        self.best_replies: dict[Any, Turn] = {}  # by state, from the last depth
        self.best_captures: dict[Any, Turn] = {}  # the same, past the last ply
        self.refutations: dict[int, Turn] = {}  # by ply, the last quiet turn that cut a search short

    def line(self, state: Any) -> Iterator[Turn]:
        """The best play from a state that has just been scored, as far as the search followed it."""
        while not (win := self.game.winning_turn(state)):
            turn = self.best_replies.get(state) or self.best_captures.get(state)
            if turn is None:
                return
            yield turn
            state = self.game.play(state, turn)
        yield win

    def _spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0 or not self.has_time():
            raise SpentError

    def score(self, state: Any, depth: int, ply: int, alpha: int, beta: int) -> int:
        """A state's worth to the side to move: exact between alpha and beta, and a bound outside."""
        # One more ply to answer a threat to win: it may be one prong of a fork, or have no answer.
        extends = depth == 0 and self.follows_threats and self.game.winning_turn(self.game.skip(state))
        if depth <= 0 and not extends:
            return self._settle(state, self.exchanges, ply, alpha, beta)
        self._spend(1)
        if self.game.winning_turn(state):
            return WIN - ply * PLY
        best, quiet = -2 * WIN, 0
        for turn, after, is_quiet in self._replies(state, ply):
            score = -self.score(after, depth - 1, ply + 1, -beta, -max(alpha, best))
            if score > best:
                best = score
                if score > alpha:
                    self.best_replies[state] = turn
                if score >= beta:
                    if is_quiet:
                        self.refutations[ply] = turn
                    break
            quiet += is_quiet
            # A side that seems lost tries everything, so that pruning does not invent wins.
            if quiet >= _QUIET_WIDTHS[min(depth, len(_QUIET_WIDTHS) - 1)] and best > -DECIDED:
                break
        return best if best > -2 * WIN else self.game.evaluate(state)

    def _replies(self, state: Any, ply: int) -> Iterator[tuple[Turn, Any, bool]]:
        """Turns, the states after them, and whether they are quiet. Each stage is listed only if needed."""
        game = self.game
        if known := self.best_replies.get(state):
            yield known, game.play(state, known), False
        effort = game.effort(state)
        self._spend(effort)
        for turn in game.captures(state):
            if turn != known:
                yield turn, game.play(state, turn), False
        refutation = self.refutations.get(ply)
        if refutation and refutation != known:
            try:
                after = game.play(state, refutation)
            except IllegalTurnError:
                pass
            else:
                yield refutation, after, True
        self._spend(effort * _QUIET_EFFORT)
        for turn in game.quiet_turns(state, Breadth.NARROW):
            if turn != known and turn != refutation:
                yield turn, game.play(state, turn), True

    def _settle(self, state: Any, exchanges: int, ply: int, alpha: int, beta: int) -> int:
        """Plays out captures, so that no position is judged in the middle of an exchange."""
        game = self.game
        self._spend(1)
        best = game.evaluate(state)
        if best >= beta or not self.exchanges:
            return best
        if game.winning_turn(state):
            return WIN - ply * PLY
        if exchanges:
            self._spend(game.effort(state))
            for turn in game.captures(state)[: min(exchanges, _CAPTURE_WIDTH)]:
                score = -self._settle(
                    game.play(state, turn), exchanges - 1, ply + 1, -beta, -max(alpha, best)
                )
                if score > best:
                    best, self.best_captures[state] = score, turn
                if best >= beta:
                    break
        return best
