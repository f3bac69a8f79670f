"""Scores one state to a given depth, within a budget of work. `search.py` is built on it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from notation import IllegalTurnError, Turn
from notation.strategy import Strategy

WIN = 10_000_000
PLY = 10_000  # taken off a win for each ply: more than any random or repetition bias
DECIDED = WIN // 2
ENDLESS = 2 * WIN  # beyond every score
_QUIET_WIDTHS = (3, 6, 10, 16, 24, 40)  # how many quiet turns are tried, by the depth that is left
_FUTILITY = (0, 90, 220)  # the most that quiet turns are thought to gain, by the depth that is left
_NULL_REDUCTION = 2
_LATE, _VERY_LATE = 3, 9  # the quiet turns after so many are searched one and two plies less deep
_CAPTURE_WIDTH = 3
_QUIET_EFFORT = 4  # how many times more it costs to list quiet turns than captures


class SpentError(Exception):
    """Raised to stop a search when its budget of work or its time has run out."""


@dataclass(slots=True)
class _Node:
    """An entry of the transposition table: all that has been found out about one state."""

    state: Any
    wins: bool  # whether the side to move can win at once
    is_threatened: bool | None = None  # whether the other side could
    evaluation: int | None = None
    captures: Sequence[Turn] | None = None
    quiet_turns: Sequence[Turn] = ()
    breadth: int = 0  # at which they were listed
    best: Turn | None = None
    depth: int = -1  # of the last search, whose score lay between these bounds
    lower: int = -ENDLESS
    upper: int = ENDLESS


class AlphaBeta:
    """A principal variation search over one game's states, with the usual ways to skip unlikely turns."""

    def __init__(
        self,
        game: Strategy[Any, Any],
        work: int,
        exchanges: int,
        is_selective: bool,
        has_time: Callable[[], bool],
    ) -> None:
        """`exchanges` is how many captures are followed past the last ply.

        A selective search goes deeper after threats, and less deep after unlikely turns.
        """
        self.game, self.work_left, self.has_time = game, work, has_time
        self.exchanges, self.is_selective = exchanges, is_selective
        # By ply, since the score of a win depends on it.
        self._nodes: defaultdict[int, dict[Any, _Node]] = defaultdict(dict)
        self._killers: dict[int, Turn] = {}  # by ply, the last quiet turn that cut a search short
        self._history: tuple[Counter[Turn], ...] = Counter(), Counter()  # by side, how often each did
        self.second_ply_scores: dict[Any, int] = {}  # of states that are taken as given, and not searched

    def line(self, state: Any) -> Iterator[Turn]:
        """Yields the best play from a state at the first ply, as far as the search followed it."""
        ply = 1
        while not (win := self.game.winning_turn(state)):
            if not (node := self._nodes[ply].get(state)) or not node.best:
                return
            yield node.best
            state, ply = self.game.play(state, node.best), ply + 1
        yield win

    def score_turn(self, after: Any, depth: int, ply: int, alpha: int, beta: int, lateness: int) -> int:
        """Returns the score of the turn that led to `after`, for its player, with `depth` plies to follow.

        `lateness` is 0 for the likeliest turn. Any other is first only tested against alpha, and the later
        it comes, the less deeply.
        """
        if lateness:
            reduction = min(depth, (lateness > _LATE) + (lateness > _VERY_LATE)) * self.is_selective
            score = -self.score(after, depth - reduction, ply, -alpha - 1, -alpha)
            if reduction and score > alpha:
                score = -self.score(after, depth, ply, -alpha - 1, -alpha)
            if not alpha < score < beta:
                return score
        return -self.score(after, depth, ply, -beta, -alpha)

    def score(self, state: Any, depth: int, ply: int, alpha: int, beta: int) -> int:
        """Returns a state's score for the side to move: exact between alpha and beta, and a bound outside."""
        if ply == 2 and state in self.second_ply_scores:
            return self.second_ply_scores[state]
        if depth <= 0 and not self.exchanges:
            return self.game.evaluate(state)
        node = self._node(state, ply)
        if node.wins:
            return WIN - ply * PLY
        # One more ply to answer a threat to win: it may be one prong of a fork, or have no answer.
        if depth < 0 or (depth == 0 and not self._is_threatened(node)):
            return self._settle(node, self.exchanges, ply, alpha, beta)
        if node.depth >= depth and (node.lower >= beta or node.lower == node.upper):
            return node.lower
        if node.depth >= depth and node.upper <= alpha:
            return node.upper
        best = self._search(node, depth, ply, alpha, beta)
        node.depth = depth
        node.lower, node.upper = best if best > alpha else -ENDLESS, best if best < beta else ENDLESS
        return best

    def _search(self, node: _Node, depth: int, ply: int, alpha: int, beta: int) -> int:
        """Returns a node's score from those of its turns, or from its evaluation if that leaves no doubt."""
        best, tries_quiet_turns = -ENDLESS, True
        is_only_a_test = beta == alpha + 1 and abs(beta) < DECIDED
        if self.is_selective and is_only_a_test and not self._is_threatened(node):
            standing = self._evaluation(node)
            if standing >= beta and self._holds_without_a_turn(node, depth, ply, beta):
                return beta
            if depth < len(_FUTILITY) and standing + _FUTILITY[depth] <= alpha:
                best, tries_quiet_turns = standing + _FUTILITY[depth], False
        quiet = 0
        for tried, (turn, after, is_quiet) in enumerate(self._turns(node, depth, ply, tries_quiet_turns)):
            lateness = tried and 1 + (quiet if is_quiet and not node.is_threatened else 0)
            score = self.score_turn(after, depth - 1, ply + 1, max(alpha, best), beta, lateness)
            if score > best:
                best = score
                if score > alpha:
                    node.best = turn
                if score >= beta:
                    if is_quiet:
                        self._killers[ply] = turn
                        self._history[ply % 2][turn] += depth * depth
                    break
            quiet += is_quiet and score > -DECIDED  # a side that seems lost tries everything
            if quiet >= _QUIET_WIDTHS[min(depth, len(_QUIET_WIDTHS) - 1)]:
                break
        return best if best > -ENDLESS else self._evaluation(node)

    def _holds_without_a_turn(self, node: _Node, depth: int, ply: int, beta: int) -> bool:
        """Returns whether the side to move stands so well that even a pass, the null move, reaches beta."""
        if depth < len(_FUTILITY) and self._evaluation(node) - _FUTILITY[depth] >= beta:
            return True
        if not self.game.allows_null_move:
            return False
        left = max(0, depth - 1 - _NULL_REDUCTION)
        return -self.score(self.game.skip(node.state), left, ply + 1, -beta, 1 - beta) >= beta

    def _turns(self, node: _Node, depth: int, ply: int, with_quiet: bool) -> Iterator[tuple[Turn, Any, bool]]:
        """Yields the turns to try, likeliest first, each with the state after it and whether it is quiet.

        Captures and quiet turns are each listed only when the search gets that far.
        """
        game, state, known, killer = self.game, node.state, node.best, self._killers.get(ply)
        if known:
            yield known, game.play(state, known), False
        for turn in self._captures(node):
            if turn != known:
                yield turn, game.play(state, turn), False
        if not with_quiet:
            return
        if killer and killer != known:
            try:
                after = game.play(state, killer)
            except IllegalTurnError:
                pass
            else:
                yield killer, after, True
        if node.breadth < (breadth := game.breadths[min(depth, len(game.breadths) - 1)]):
            self._spend(game.effort(state) * _QUIET_EFFORT * breadth)
            node.quiet_turns, node.breadth = self._by_history(game.quiet_turns(state, breadth), ply), breadth
        for turn in node.quiet_turns:
            if turn != known and turn != killer:
                yield turn, game.play(state, turn), True

    def _by_history(self, turns: Sequence[Turn], ply: int) -> list[Turn]:
        """Returns quiet turns in their order, but with the two that did best elsewhere after the first."""
        history = self._history[ply % 2]
        proven = sorted(filter(history.__contains__, turns[1:]), key=history.__getitem__, reverse=True)[:2]
        moved = set(map(id, proven))
        return [*turns[:1], *proven, *(turn for turn in turns[1:] if id(turn) not in moved)]

    def _settle(self, node: _Node, exchanges: int, ply: int, alpha: int, beta: int) -> int:
        """Scores a node after playing out its captures, so that no exchange is judged halfway."""
        if node.wins:
            return WIN - ply * PLY
        best = self._evaluation(node)
        if best < beta and exchanges:
            for turn in self._captures(node)[: min(exchanges, _CAPTURE_WIDTH)]:
                after = self._node(self.game.play(node.state, turn), ply + 1)
                score = -self._settle(after, exchanges - 1, ply + 1, -beta, -max(alpha, best))
                if score > best:
                    best = score
                    if node.depth < 0:
                        node.best = turn
                if best >= beta:
                    break
        return best

    def _node(self, state: Any, ply: int) -> _Node:
        self._spend(1)
        nodes = self._nodes[ply]
        if (node := nodes.get(state)) is None:
            node = nodes[state] = _Node(state, self.game.winning_turn(state) is not None)
        return node

    def _is_threatened(self, node: _Node) -> bool:
        if node.is_threatened is None:
            node.is_threatened = self.is_selective and bool(
                self.game.winning_turn(self.game.skip(node.state))
            )
        return node.is_threatened

    def _evaluation(self, node: _Node) -> int:
        if node.evaluation is None:
            self._spend(1)
            node.evaluation = self.game.evaluate(node.state)
        return node.evaluation

    def _captures(self, node: _Node) -> Sequence[Turn]:
        if node.captures is None:
            self._spend(self.game.effort(node.state))
            node.captures = self.game.captures(node.state)
        return node.captures

    def _spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0 or not self.has_time():
            raise SpentError
