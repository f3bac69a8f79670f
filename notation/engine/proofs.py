"""Proves forced wins against every legal defence. The bot's search prunes, so it can only suggest them.

Lengths count the winner's turns: a win in two is a turn, any answer, and a turn that ends the game.
"""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from notation import IllegalTurnError, Position, Turn
from notation.registry import STRATEGIES

_REMEMBERED_TURNS = 3


class TooHardError(Exception):
    """The work ran out, so nothing is known either way."""


def win_at_once(position: Position) -> Turn | None:
    """A turn that ends the game, if there is one. It lists no turns, so it is cheap in any position."""
    game = STRATEGIES[position.variant]
    return None if position.outcome() else game.winning_turn(game.read(position.fen()))


def has_more_turns(position: Position, count: int) -> bool:
    return next(islice(position.legal_turns(), count, None), None) is not None


class Prover:
    """Answers questions about one game's positions, and remembers what it has proved.

    `work` is how many turns it may try in all, so a busy machine gives the same answers as an idle one.
    Past that, its methods raise `TooHardError` until `work_left` is set again.
    """

    def __init__(self, variant: str, work: int) -> None:
        self.work_left = work
        self._game = STRATEGIES[variant]
        self._wins: dict[tuple[Any, int], Turn | None] = {}
        self._defences: dict[tuple[Any, int], Turn | None] = {}
        # By length, the turns that worked last: they usually work in the next position too.
        self._good_attacks: dict[int, list[Turn]] = {}
        self._good_defences: dict[int, list[Turn]] = {}

    def win(self, position: Position, within: int) -> Turn | None:
        """A turn with which the side to move forces a win in at most so many turns, if it has one."""
        return None if position.outcome() else self._win(position, self._read(position), within)

    def winning_turns(self, position: Position, within: int) -> Iterator[Turn]:
        """Every such turn, lazily."""
        for turn in position.legal_turns():
            self._spend()
            if self.still_wins(position, turn, within):
                yield turn

    def still_wins(self, position: Position, turn: Turn, within: int) -> bool:
        """Whether a legal turn forces a win in at most so many turns, itself included."""
        after = position.play(turn)
        if outcome := after.outcome():
            return outcome.winner is position.side
        return within > 1 and self.defence(after, within - 1) is None

    def defence(self, position: Position, within: int) -> Turn | None:
        """A turn after which the other side cannot force a win in so many turns. None if all lose.

        The game must not be over.
        """
        return self._defence(position, self._read(position), within)

    def win_by_threats(self, position: Position, within: int) -> Turn | None:
        """As `win`, but trying only first turns that threaten to win at once.

        It is far cheaper, and what it finds is proved. None proves nothing.
        """
        if position.outcome():
            return None
        game, state = self._game, self._read(position)
        if (win := game.winning_turn(state)) or within == 1:
            return win
        for turn, after in self._turns(position, state, []):
            if game.winning_turn(game.skip(after)) and not self._defence(
                position.play(turn), after, within - 1
            ):
                return turn
        return None

    def length(self, position: Position, longest: int) -> int | None:
        """In how few turns the side to move forces a win. None if it takes more than `longest`."""
        return next((turns for turns in range(1, longest + 1) if self.win(position, turns)), None)

    def best_defence(self, position: Position, within: int) -> Turn:
        """The turn that holds out longest, looking `within` of the other side's turns ahead."""
        for turns in range(within, 0, -1):
            if defence := self.defence(position, turns):
                return defence
        # All lose at once, so play what a person would try.
        captures = self._game.captures(self._read(position))
        turn: Turn = next(chain(captures, position.legal_turns()))
        return turn

    def line(self, position: Position, longest: int) -> list[Turn]:
        """The shortest forced win against the best defence, to the end of the game. Empty if none."""
        turns = self.length(position, longest)
        if turns is None or (win := self.win(position, turns)) is None:
            return []
        if turns == 1:
            return [win]
        position = position.play(win)
        defence = self.best_defence(position, turns - 2)
        return [win, defence, *self.line(position.play(defence), turns - 1)]

    def _read(self, position: Position) -> Any:
        return self._game.read(position.fen())

    def _spend(self) -> None:
        self.work_left -= 1
        if self.work_left < 0:
            raise TooHardError

    def _turns(self, position: Position, state: Any, likely: list[Turn]) -> Iterator[tuple[Turn, Any]]:
        """A turn for each state that can be reached, with that state. No turn here may end the game."""
        seen = set()
        for turn in chain(tuple(likely), position.legal_turns()):
            self._spend()
            try:
                after = self._game.play(state, turn)
            except IllegalTurnError:  # a likely turn comes from another position
                continue
            if after not in seen:
                seen.add(after)
                yield turn, after

    def _win(self, position: Position, state: Any, within: int) -> Turn | None:
        win: Turn | None = self._game.winning_turn(state)
        if win or within == 1:
            return win
        if (state, within) not in self._wins:
            likely = self._good_attacks.setdefault(within, [])
            for turn, after in self._turns(position, state, likely):
                if not self._defence(position.play(turn), after, within - 1):
                    win = _remember(likely, turn)
                    break
            self._wins[state, within] = win
        return self._wins[state, within]

    def _defence(self, position: Position, state: Any, within: int) -> Turn | None:
        defence: Turn | None = self._game.winning_turn(state)
        if defence:
            return defence
        if (state, within) not in self._defences:
            likely = self._good_defences.setdefault(within, [])
            for turn, after in self._turns(position, state, likely):
                if self._game.winning_turn(after):
                    continue
                if within == 1 or not self._win(position.play(turn), after, within):
                    defence = _remember(likely, turn)
                    break
            self._defences[state, within] = defence
        return self._defences[state, within]


def _remember(likely: list[Turn], turn: Turn) -> Turn:
    likely[:] = [turn, *(other for other in likely if other != turn)][:_REMEMBERED_TURNS]
    return turn
