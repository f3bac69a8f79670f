"""Chooses the bot's turn, or scores several turns, by iterative deepening. It works for any `Strategy`."""

import random
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from notation import Position, PositionError, Turn
from notation.engine.alpha_beta import DECIDED, ENDLESS, PLY, WIN, AlphaBeta, SpentError
from notation.registry import STRATEGIES
from notation.strategy import Breadth

STOP_SECONDS = 3.5


@dataclass(frozen=True)
class Level:
    """The settings that make one level of the bot stronger or weaker."""

    work: int  # in evaluations, so that a busy machine plays the same turn as an idle one
    depth: int = 30
    exchanges: int = 4  # how many captures are followed past the last ply
    whim: int = 4  # the most that chance adds to a turn's score
    wary: bool = True  # whether it rules out the turns that lose at once
    breadth: Breadth = Breadth.WIDEST  # at the first ply
    is_selective: bool = True
    stop_seconds: float = STOP_SECONDS


_WORK, _PATIENCE = 10_000, 20
SETTINGS = {
    1: Level(600, depth=1, exchanges=0, whim=30, wary=False, breadth=Breadth.WIDE, is_selective=False),
    2: Level(4_000, depth=2, exchanges=3, whim=20, breadth=Breadth.WIDE, is_selective=False),
    3: Level(_WORK),
    4: Level(_PATIENCE * _WORK, stop_seconds=_PATIENCE * STOP_SECONDS),
}
LEVELS = tuple(SETTINGS)
# A shallow search cannot corner a last piece, and would drag a won game out for ever.
_FINISHER = Level(4_000)
_CLEAR_LEAD, _WINNING_LEAD = 400, 900

_LONG_SEARCH = 5 * _WORK  # the least work beside which a game's costly turns cost little
_WORK_FOR_A_DEPTH = 0.55  # with a smaller share left, another depth would seldom get past its first turn
_REPETITION = 100
_MERCY = 300  # or a newcomer, who overlooks threats, would lose on the second turn
_HASTE, _MOST_HASTE = 3, 60
_MOST_TURNS_SCANNED, _MOST_UNSORTED_TURNS = 200_000, 60


def choose(
    position: Position,
    level: int,
    seed: int,
    barred: Collection[str] = (),
    seen: Collection[str] = (),
    *,
    clock: Callable[[], float] = time.monotonic,
) -> Turn:
    """Returns the bot's turn at a level of strength.

    `barred` holds the texts of turns that it may not play, and `seen` the repetition keys of earlier
    positions, which it tries to avoid. The same arguments give the same turn, unless `STOP_SECONDS` pass on
    the clock first, or twenty times as many at level 4.
    """
    if level not in SETTINGS:
        raise ValueError(f"The level must be one of {LEVELS}, not {level!r}.")
    deadline = clock() + SETTINGS[level].stop_seconds
    search = Search(position, SETTINGS[level], frozenset(barred), lambda: clock() < deadline)
    return search.choose(seed, frozenset(seen)).turn


@dataclass(frozen=True)
class Variation:
    """A turn, the play that the search expects after it, and the score of that for the side to move."""

    score: int  # a small piece is worth about 100
    line: tuple[Turn, ...]

    @property
    def turn(self) -> Turn:
        return self.line[0]

    @property
    def wins_in(self) -> int:
        """The number of turns in which the side to move seems to force a win, or 0. This is no proof."""
        return (WIN - self.score) // PLY // 2 + 1 if self.score > DECIDED else 0

    @property
    def loses_in(self) -> int:
        """The number of turns in which the opponent seems to force a win, or 0. This is no proof."""
        return (WIN + self.score) // PLY // 2 + 1 if self.score < -DECIDED else 0


def analyse(
    position: Position,
    count: int = 3,
    *,
    including: Collection[Turn] = (),
    barred: Collection[str] = (),
    work: int = _WORK,
) -> list[Variation]:
    """Returns the `count` best turns and those in `including`, best first, all searched to the same depth.

    A turn that wins at once is given alone. No clock is read, so the same arguments give the same answer.
    """
    if count < 1:
        raise ValueError(f"The count must be at least 1, not {count!r}.")
    return Search(position, Level(work), frozenset(barred)).analyse(count, including)


@dataclass
class _Option:
    """A candidate for the turn to play now, with the state after it and its score so far."""

    turn: Turn
    after: Any
    score: int  # with the bias. It is only an upper bound for a turn that is not among the best
    bias: int = 0
    ceiling: int = WIN


class Search:
    """One search from one position: it lists the candidate turns, and scores them ever more deeply."""

    def __init__(
        self,
        position: Position,
        level: Level,
        barred: Collection[str] = (),
        has_time: Callable[[], bool] = lambda: True,
    ) -> None:
        if position.variant not in STRATEGIES:
            raise ValueError(f"The bot does not play {position.variant}.")
        if position.outcome():
            raise ValueError("The game is over, so there is no turn to choose.")
        self.position, self.barred, self._has_time = position, barred, has_time
        self.game = game = STRATEGIES[position.variant]
        self.root = game.read(position.fen())
        self.standing = game.evaluate(self.root)
        if self.standing > _WINNING_LEAD and not level.is_selective:
            level = _FINISHER
        self.level = level
        self.tree = AlphaBeta(game, level.work, level.exchanges, level.is_selective, has_time)

    def choose(self, seed: int, seen: Collection[str]) -> Variation:
        """Returns the turn to play, which the seed and the positions that have stood may sway."""
        if win := self._win():
            return Variation(WIN, (win,))
        options = self._options()
        dice = random.Random(f"{seed} {self.position.fen()}")
        # The better we stand, the more a repetition throws away.
        staleness = _REPETITION + max(0, self.standing) // 2
        if self.standing > 0:
            self._shun_turns_that_can_be_undone(self.standing - staleness)
        for option in options:
            option.bias = self._whim(option, dice)
            if seen and self._has_time() and self.position.play(option.turn).repetition_key() in seen:
                option.bias -= staleness
                option.ceiling = self.standing  # this position brought no progress last time
            option.score = min(option.score, option.ceiling) + option.bias
        options.sort(key=lambda option: -option.score)
        best = self._variation(options[0])
        for depth, found in self._deepen([], options, 1) if len(options) > 1 else ():
            best = found[0]
            if depth == 1 and self.standing > _CLEAR_LEAD:
                # Favour gains made now: a deep search sees that one can wait, and would put it off for ever.
                for option in options:
                    option.bias -= min(_MOST_HASTE, (options[0].score - option.score) // _HASTE)
        # The work may run out just as the favourite is seen to lose, with other turns still untried.
        return self._variation(options[0]) if best.loses_in else best

    def _shun_turns_that_can_be_undone(self, score: int) -> None:
        """Gives a low score to a reply that restores this position, such as mending the wall just breached.

        The positions that have stood do not prevent that draw, as there may be many such turns to try.
        """
        with suppress(PositionError):  # at the highest move number
            restored = self.game.read(f"{self.position.repetition_key()} {self.position.move_number + 1}")
            self.tree.second_ply_scores[restored] = score

    def _whim(self, option: _Option, dice: random.Random) -> int:
        """Returns what chance adds to a turn's score. An easy level also sets no traps until it leads."""
        game, level = self.game, self.level
        if level.is_selective:
            return dice.randint(0, level.whim)
        is_trap = self.standing <= _CLEAR_LEAD and game.winning_turn(game.skip(option.after))
        return dice.randint(0, level.whim * game.handicap) - (_MERCY if is_trap else 0)

    def analyse(self, count: int, including: Collection[Turn]) -> list[Variation]:
        if win := self._win():
            return [Variation(WIN, (win,))]
        wanted = list(map(self._option, dict.fromkeys(including)))
        others = [option for option in self._options() if option.turn not in including]
        others.sort(key=lambda option: -option.score)
        found = sorted(map(self._variation, wanted + others[:count]), key=lambda each: -each.score)
        for _, found in self._deepen(wanted, others, count):  # noqa: B007 - the last is the deepest
            pass
        return [each for place, each in enumerate(found) if place < count or each.turn in including]

    def _deepen(
        self, wanted: list[_Option], others: list[_Option], count: int
    ) -> Iterator[tuple[int, list[Variation]]]:
        """Yields each depth with its variations, best first, until the work is spent or the game decided.

        They include all `wanted` options and the `count` best. It keeps `others` in order, best first.
        """
        for depth in range(1, self.level.depth + 1):
            found: list[tuple[int, Variation]] = []
            searched = 0
            with suppress(SpentError):
                for option in wanted + others:
                    has_enough = searched >= len(wanted) + count and depth > 1
                    floor = found[count - 1][0] if has_enough else -ENDLESS
                    self._score(option, depth, floor, searched if has_enough else 0)
                    if option.score > floor:
                        found.append((option.score, self._variation(option)))
                        found.sort(key=lambda each: -each[0])
                    searched += 1
            # A depth that is cut short still counts, once it has covered the best of the last one.
            if searched < len(wanted) + min(count, len(others)):
                return
            # The other scores are only bounds, which say little, except that a turn loses.
            places = {variation.turn: place for place, (_, variation) in enumerate(found)}
            others.sort(key=lambda option: (option.score < -DECIDED, places.get(option.turn, len(places))))
            yield depth, [variation for _, variation in found]
            is_decided = all(abs(score) > DECIDED for score, _ in found[:count])
            if is_decided or self.tree.work_left < self.level.work * _WORK_FOR_A_DEPTH:
                return

    def _score(self, option: _Option, depth: int, floor: int, lateness: int) -> None:
        score = self.tree.score_turn(option.after, depth - 1, 1, floor - option.bias, ENDLESS, lateness)
        option.score = min(score, option.ceiling) + option.bias

    def _variation(self, option: _Option) -> Variation:
        score = PLY - WIN if self.game.winning_turn(option.after) else option.score - option.bias
        return Variation(score, (option.turn, *self.tree.line(option.after)))

    def _allowed(self, turn: Turn) -> bool:
        return not self.barred or str(turn) not in self.barred

    def _every_turn(self) -> Iterator[Turn]:
        """Yields legal turns that are not barred, without pruning, until time runs out.

        At least one comes.
        """
        for turn in islice(filter(self._allowed, self.position.legal_turns()), _MOST_TURNS_SCANNED):
            yield turn
            if not self._has_time():
                return

    def _win(self) -> Turn | None:
        """Returns a turn that wins at once and is not barred, or None."""
        win: Turn | None = self.game.winning_turn(self.root)
        if win is None or self._allowed(win):
            return win
        return next((turn for turn in self._every_turn() if self.position.wins_with(turn)), None)

    def _option(self, turn: Turn) -> _Option:
        after = self.game.play(self.root, turn)
        return _Option(turn, after, -self.game.evaluate(after))

    def _options(self) -> list[_Option]:
        """Returns the candidate turns: at least one. A wary level gets none that loses at once, if it can."""
        game, root, level = self.game, self.root, self.level
        costly = game.costly_turns(root) if level.work >= _LONG_SEARCH else ()
        listed = chain(game.captures(root), game.quiet_turns(root, level.breadth), costly)
        turns = list(filter(self._allowed, listed)) or list(islice(self._every_turn(), _MOST_UNSORTED_TURNS))
        if not turns:
            raise ValueError("Every legal turn is barred.")
        options: dict[Any, _Option] = {}  # one for each result
        for option in map(self._option, turns):
            if not (level.wary and game.winning_turn(option.after)):
                options.setdefault(option.after, option)
            if not self._has_time():
                break
        return list(options.values()) or [self._option(self._escape() or turns[0])]

    def _escape(self) -> Turn | None:
        """Returns any turn after which the opponent cannot win at once, or None."""
        tried = set()
        for turn in self._every_turn():
            after = self.game.play(self.root, turn)
            if hash(after) not in tried and not self.game.winning_turn(after):
                return turn
            tried.add(hash(after))
        return None
