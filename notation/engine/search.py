"""Chooses the bot's turn, or scores several turns, by iterative deepening. It knows no game."""

import random
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from notation import Position, Turn
from notation.engine.alpha_beta import DECIDED, PLY, WIN, AlphaBeta, SpentError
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

_REPETITION = 100
_HASTE, _MOST_HASTE = 3, 60
_FIRST_PLY_WIDTHS = (60, 30, 16, 10)  # at depths 2, 3, 4 and beyond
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
    deadline = clock() + STOP_SECONDS
    search = _Search(position, _LEVELS[level], frozenset(barred), lambda: clock() < deadline)
    return search.choose(seed, frozenset(seen))


@dataclass(frozen=True)
class Variation:
    """A turn, the play that the search expects after it, and what that is worth to the side to move."""

    score: int  # a small piece is worth about 100
    line: tuple[Turn, ...]

    @property
    def turn(self) -> Turn:
        return self.line[0]

    @property
    def wins_in(self) -> int:
        """In how many of its own turns the side to move seems to force a win, or 0. This is no proof."""
        return (WIN - self.score) // PLY // 2 + 1 if self.score > DECIDED else 0

    @property
    def loses_in(self) -> int:
        """The same for the other side."""
        return (WIN + self.score) // PLY // 2 + 1 if self.score < -DECIDED else 0


def analyse(
    position: Position,
    count: int = 3,
    *,
    including: Collection[Turn] = (),
    barred: Collection[str] = (),
    work: int = _LEVELS[3].work,
) -> list[Variation]:
    """The `count` best turns and those in `including`, best first, all searched to the same depth.

    A turn that wins at once is given alone. No clock is read, so the same arguments give the same answer.
    """
    if count < 1:
        raise ValueError(f"The count must be at least 1, not {count!r}.")
    search = _Search(position, replace(_LEVELS[3], work=work), frozenset(barred), lambda: True)
    return search.analyse(count, including)


@dataclass
class _Option:
    """A turn at the first ply."""

    turn: Turn
    after: Any
    score: int
    bias: int = 0
    ceiling: int = WIN


class _Search:
    def __init__(
        self, position: Position, level: _Level, barred: Collection[str], has_time: Callable[[], bool]
    ) -> None:
        if position.variant not in STRATEGIES:
            raise ValueError(f"The bot does not play {position.variant}.")
        if position.outcome():
            raise ValueError("The game is over, so there is no turn to choose.")
        self.position, self.barred, self._has_time = position, barred, has_time
        game = STRATEGIES[position.variant]
        self.root = game.read(position.fen())
        self.standing = game.evaluate(self.root)
        if self.standing > _WINNING_LEAD and level.depth < _FINISHER.depth:
            level = _FINISHER
        self.level = level
        self.tree = AlphaBeta(game, level.work, level.exchanges, level.follows_threats, has_time)
        self.game = self.tree.game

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
        with suppress(SpentError):
            for depth in range(1, self.level.depth + 1):
                if len(options) == 1 or abs(options[0].score) > DECIDED:
                    break
                self._rank(options, depth)
        return options[0].turn

    def analyse(self, count: int, including: Collection[Turn]) -> list[Variation]:
        if win := self._win():
            return [Variation(WIN, (win,))]
        wanted = list(map(self._option, including))
        others = [option for option in self._options() if option.turn not in including]
        options = wanted + sorted(others, key=lambda option: -option.score)
        found = {option.turn: self._variation(option) for option in options[: len(wanted) + count]}
        with suppress(SpentError):
            for depth in range(1, self.level.depth + 1):
                deeper: dict[Turn, Variation] = {}
                for searched, _ in enumerate(self._deepen(options, depth, len(wanted), count, deeper), 1):
                    # A depth that is cut short still counts, once it has covered the best of the last one.
                    if searched >= min(len(wanted) + count, len(options)):
                        found = deeper
                if all(abs(each.score) > DECIDED for each in _best(found, count)):
                    break
                options[len(wanted) :] = sorted(
                    options[len(wanted) :], key=lambda option: _place(option, found)
                )
        shown = [*_best(found, count), *(found[turn] for turn in including)]
        return sorted(dict.fromkeys(shown), key=lambda each: -each.score)

    def _deepen(
        self, options: list[_Option], depth: int, wanted: int, count: int, found: dict[Turn, Variation]
    ) -> Iterator[None]:
        """Adds to `found` the first `wanted` options, and any other that is among the `count` best so far.

        It yields after each option.
        """
        scores: list[int] = []
        for searched, option in enumerate(options):
            has_enough = searched >= wanted and len(scores) >= count and depth > 1
            floor = sorted(scores)[-count] if has_enough else -2 * WIN
            if searched >= wanted + _width(depth, options) and floor > -DECIDED:
                break
            option.score = -self.tree.score(option.after, depth - 1, 1, -2 * WIN, -floor)
            if option.score > floor:
                scores.append(option.score)
                found[option.turn] = self._variation(option)
            yield

    def _variation(self, option: _Option) -> Variation:
        score = PLY - WIN if self.game.winning_turn(option.after) else option.score
        return Variation(score, (option.turn, *self.tree.line(option.after)))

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
        width, best = _width(depth, options), -2 * WIN
        for searched, option in enumerate(list(options)):
            if searched >= width and best > -DECIDED:
                break
            # The first depth is cheap, and its exact scores decide which turns get a deeper look.
            floor = best - option.bias if depth > 1 else -2 * WIN
            score = -self.tree.score(option.after, depth - 1, 1, -2 * WIN, -floor)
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
            options[1:] = sorted(options[1:], key=lambda option: option.score < -DECIDED)


def _width(depth: int, options: list[_Option]) -> int:
    """How many of the first ply's turns are searched to a depth."""
    return _FIRST_PLY_WIDTHS[min(depth - 2, len(_FIRST_PLY_WIDTHS) - 1)] if depth > 1 else len(options)


def _best(found: dict[Turn, Variation], count: int) -> list[Variation]:
    return sorted(found.values(), key=lambda each: -each.score)[:count]


def _place(option: _Option, found: dict[Turn, Variation]) -> tuple[bool, int]:
    """For sorting: turns that lose come last, and those whose score is only a bound keep their order."""
    return option.score < -DECIDED, -found[option.turn].score if option.turn in found else 2 * WIN
