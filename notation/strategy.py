"""What the engine needs to know about a game. The bot does not play a game that has no `Strategy`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

from notation.game import Turn

_S = TypeVar("_S")
_T = TypeVar("_T", bound=Turn)


class Breadth(IntEnum):
    """How many turns without a capture a strategy should propose.

    A game may use the value as a multiplier.
    """

    NARROW = 1
    WIDE = 2
    WIDEST = 3


@dataclass(frozen=True)
class Strategy(Generic[_S, _T]):
    """The functions by which the engine plays one game: its evaluation, and the turns worth searching.

    They work on the game's own hashable state, and are never given one that a side has won. In a drawn state
    they must find no turn, and evaluate to 0.

    `captures` and `quiet_turns` are legal, likeliest first, and pruned to what is worth a look.
    """

    read: Callable[[str], _S]  # from a position string
    play: Callable[[_S, _T], _S]  # raises `IllegalTurnError`
    evaluate: Callable[[_S], int]  # for the side to move; a small piece is worth about 100
    winning_turn: Callable[[_S], _T | None]  # never pruned: None means that there is none
    skip: Callable[[_S], _S]  # the same board with the other side to move, to see what it threatens
    captures: Callable[[_S], Sequence[_T]]
    quiet_turns: Callable[[_S, Breadth], Sequence[_T]]
    effort: Callable[[_S], int]  # what it costs to list turns here, in evaluations
    # A cheap guess at whether a win in so many turns is worth trying to prove.
    is_win_near: Callable[[_S, int], bool] = lambda state, turns: True
    # Whether having the turn is hardly ever a drawback. If so, the search also plays on from `skip`.
    allows_null_move: bool = False
    # Multiplies the part that chance has in the easy levels, where the evaluation alone would play too well.
    handicap: int = 1
    # How broadly quiet turns are listed below the first ply, by the depth that is left.
    breadths: tuple[Breadth, ...] = (Breadth.NARROW,)
    # More turns that are worth a look, but cost so much to find that only a long search asks for them.
    costly_turns: Callable[[_S], Sequence[_T]] = lambda state: ()
