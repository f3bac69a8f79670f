"""Chooses the bot's turn by iterative deepening with alpha-beta. It knows no game."""

import random
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice
from typing import Any

from notation import IllegalTurnError, Position, Turn
from notation.registry import STRATEGIES
from notation.strategy import Breadth


@dataclass(frozen=True)
class _Level:
    work: int  # in evaluations, so that a busy machine plays the same turn as an idle one
    depth: int
    exchanges: int  # how many captures are followed past the last ply
    whim: int  # the most that chance adds to a turn's score
    wary: bool  # whether it rules out the turns that lose at once
    breadth: Breadth = Breadth.WIDE  # at the first ply
    follows_threats: bool = False


_LEVELS = {
    1: _Level(work=600, depth=1, exchanges=0, whim=30, wary=False),
    2: _Level(work=4_000, depth=2, exchanges=3, whim=20, wary=True),
    3: _Level(
        work=13_000, depth=12, exchanges=4, whim=4, wary=True, breadth=Breadth.WIDEST, follows_threats=True
    ),
}
# A shallow search cannot corner a last piece, and would drag a won game out for ever.
_FINISHER = replace(_LEVELS[3], work=4_000)
_WINNING_LEAD = 900
LEVELS = tuple(_LEVELS)
STOP_SECONDS = 3.5

_WIN = 10_000_000
_PLY = 10_000  # a quicker win outweighs any whim or repetition
_DECIDED = _WIN // 2
_REPETITION = 100
_HASTE, _MOST_HASTE = 3, 60
_FIRST_PLY_WIDTHS = (60, 30, 16, 10)  # at depths 2, 3, 4 and beyond
_QUIET_WIDTHS = (4, 10, 14, 18)  # by the depth that is left
_CAPTURE_WIDTH = 3
_QUIET_EFFORT = 6  # listing quiet turns against listing captures
_MOST_TURNS_SCANNED = 200_000


def choose(
    position: Position,
    level: int,
    seed: int,
    barred: Collection[str] = (),
    seen: Collection[str] = (),
    *,
    clock: Callable[[], float] = time.monotonic,
) -> Turn:
    """A legal turn whose text is not in `barred`, leaning away from the repetition keys in `seen`.

    The same arguments give the same turn, unless `STOP_SECONDS` pass on the clock first.
    """
    if level not in _LEVELS:
        raise ValueError(f"The level must be one of {LEVELS}, not {level!r}.")
    if position.variant not in STRATEGIES:
        raise ValueError(f"The bot does not play {position.variant}.")
    if position.outcome():
        raise ValueError("The game is over, so there is no turn to choose.")
    return _Search(position, _LEVELS[level], frozenset(barred), clock).choose(seed, frozenset(seen))


class _SpentError(Exception):
    """The work or the time has run out."""


@dataclass
class _Option:
    """A turn at the first ply."""

    turn: Turn
    after: Any
    score: int
    bias: int = 0
    ceiling: int = _WIN


class _Search:
    def __init__(
        self, position: Position, level: _Level, barred: Collection[str], clock: Callable[[], float]
    ) -> None:
        self.position, self.barred, self.clock = position, barred, clock
        self.deadline = clock() + STOP_SECONDS
        game = STRATEGIES[position.variant]
        # Each depth meets the states of the last one again.
        self.game = replace(
            game,
            evaluate=cache(game.evaluate),
            captures=cache(game.captures),
            quiet_turns=cache(game.quiet_turns),
        )
        self.root = self.game.read(position.fen())
        self.standing = game.evaluate(self.root)
        self.level = _FINISHER if self.standing > _WINNING_LEAD and level.work <= _FINISHER.work else level
        self.work_left = self.level.work
        self.best_replies: dict[Any, Turn] = {}  # by state, from the last depth
        self.refutations: dict[int, Turn] = {}  # by ply, the last quiet turn that cut a search short

    def choose(self, seed: int, seen: Collection[str]) -> Turn:
        if win := self._win():
            return win
        options = self._options()
        dice = random.Random(f"{seed} {self.position.fen()}")
        # The better we stand, the more a repetition throws away.
        staleness = _REPETITION + max(0, self.standing) // 2
        for option in options:
            option.bias = dice.randint(0, self.level.whim)
            if seen and self._has_time() and self.position.play(option.turn).repetition_key() in seen:
                option.bias -= staleness
                option.ceiling = self.standing  # whatever it promises, it did not deliver before
            option.score = min(option.score, option.ceiling) + option.bias
        options.sort(key=lambda option: -option.score)
        with suppress(_SpentError):
            for depth in range(1, self.level.depth + 1):
                if len(options) == 1 or abs(options[0].score) > _DECIDED:
                    break
                self._rank(options, depth)
        return options[0].turn

    def _has_time(self) -> bool:
        return self.clock() < self.deadline

    def _allowed(self, turn: Turn) -> bool:
        return not self.barred or str(turn) not in self.barred

    def _every_turn(self) -> Iterator[Turn]:
        """The legal turns, for when the pruned ones will not do. At least one comes, however late."""
        for turn in islice(filter(self._allowed, self.position.legal_turns()), _MOST_TURNS_SCANNED):
            yield turn
            if not self._has_time():
                return

    def _win(self) -> Turn | None:
        win: Turn | None = self.game.winning_turn(self.root)
        if win is None or self._allowed(win):
            return win
        return next((turn for turn in self._every_turn() if self.position.play(turn).outcome()), None)

    def _option(self, turn: Turn) -> _Option:
        after = self.game.play(self.root, turn)
        return _Option(turn, after, -self.game.evaluate(after))

    def _options(self) -> list[_Option]:
        """The turns to choose from: at least one, and for a wary level none that loses while one does not."""
        game = self.game
        turns = list(
            filter(
                self._allowed,
                chain(game.captures(self.root), game.quiet_turns(self.root, self.level.breadth)),
            )
        )
        turns = turns or list(islice(self._every_turn(), _FIRST_PLY_WIDTHS[0]))
        if not turns:
            raise ValueError("Every legal turn is barred.")
        options = []
        for option in map(self._option, turns):
            if not (self.level.wary and game.winning_turn(option.after)):
                options.append(option)
            if not self._has_time():
                break
        return options or [self._option(self._escape() or turns[0])]

    def _escape(self) -> Turn | None:
        """Any turn that does not lose at once."""
        tried = set()
        for turn in self._every_turn():
            after = self.game.play(self.root, turn)
            if hash(after) not in tried and not self.game.winning_turn(after):
                return turn
            tried.add(hash(after))
        return None

    def _rank(self, options: list[_Option], depth: int) -> None:
        """Searches the options in order. The best so far is always first, so it can stop at any time."""
        width = _FIRST_PLY_WIDTHS[min(depth - 2, len(_FIRST_PLY_WIDTHS) - 1)] if depth > 1 else len(options)
        best = -2 * _WIN
        for searched, option in enumerate(list(options)):
            if searched >= width and best > -_DECIDED:
                break
            # The first depth is cheap, and its exact scores decide which turns get a deeper look.
            floor = best - option.bias if depth > 1 else -2 * _WIN
            score = -self._score(option.after, depth - 1, 1, -2 * _WIN, -floor)
            option.score = min(score, option.ceiling) + option.bias
            if option.score > best:
                best = option.score
                options.insert(0, options.pop(searched))
        if depth == 1:
            options.sort(key=lambda option: -option.score)
            # A deep search sees that a gain can wait, and would let it wait for ever.
            for option in options:
                option.bias -= min(_MOST_HASTE, (best - option.score) // _HASTE)
        else:
            # Other scores are only bounds, which say little, except that a turn loses.
            options[1:] = sorted(options[1:], key=lambda option: option.score < -_DECIDED)

    def _spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0 or self.clock() >= self.deadline:
            raise _SpentError

    def _score(self, state: Any, depth: int, ply: int, alpha: int, beta: int) -> int:
        """A state's worth to the side to move: exact between alpha and beta, and a bound outside."""
        # One more ply to answer a threat to win: it may be one prong of a fork, or have no answer.
        extends = depth == 0 and self.level.follows_threats and self.game.winning_turn(self.game.skip(state))
        if depth <= 0 and not extends:
            return self._settle(state, self.level.exchanges, ply, alpha, beta)
        self._spend(1)
        if self.game.winning_turn(state):
            return _WIN - ply * _PLY
        best, quiet = -2 * _WIN, 0
        for turn, after, is_quiet in self._replies(state, ply):
            score = -self._score(after, depth - 1, ply + 1, -beta, -max(alpha, best))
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
            if quiet >= _QUIET_WIDTHS[min(depth, len(_QUIET_WIDTHS) - 1)] and best > -_DECIDED:
                break
        return best if best > -2 * _WIN else self.game.evaluate(state)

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
        if best >= beta or not self.level.exchanges:
            return best
        if game.winning_turn(state):
            return _WIN - ply * _PLY
        if exchanges:
            self._spend(game.effort(state))
            for turn in game.captures(state)[: min(exchanges, _CAPTURE_WIDTH)]:
                score = -self._settle(
                    game.play(state, turn), exchanges - 1, ply + 1, -beta, -max(alpha, best)
                )
                best = max(best, score)
                if best >= beta:
                    break
        return best
