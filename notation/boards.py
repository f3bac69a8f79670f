"""The parts that games are built from: sets of tiles, position strings, and a base class for positions.

A set of tiles is an integer with one bit for each tile.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, Protocol, Self, TypeVar

from notation.errors import IllegalTurnError, PositionError
from notation.game import Position, Side, Turn
from notation.messages import msg, shortened

LOWER_CASE = ord("a") - ord("A")
_GAPS = [(b"." * length, b"%d" % length) for length in range(12, 0, -1)]


def members(bits: int) -> Iterator[int]:
    """Yields the number of each bit that is set, lowest first: the tiles of a set."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def with_gaps_counted(rows: bytes) -> str:
    """Returns a board's text with each run of up to 12 dots replaced by its length.

    It takes bytes for speed.
    """
    for dots, length in _GAPS:
        rows = rows.replace(dots, length)
    return rows.decode()


def read_side(field: str) -> Side:
    """Parses the side to move in a position string, `w` or `b`. Raises `PositionError` otherwise."""
    if field not in ("w", "b"):
        raise PositionError(msg("The side to move must be w or b, not {text}.", text=shortened(field, 20)))
    return Side("wb".index(field))


def read_move_number(field: str) -> int:
    """Parses the move number in a position string. Raises `PositionError` if it is none."""
    if not (field.isascii() and field.isdigit() and len(field) <= 9 and int(field) > 0):
        raise PositionError(
            msg("The move number must be a whole number from 1, not {text}.", text=shortened(field, 20))
        )
    return int(field)


def unfrozen(kind: type[Turn]) -> Callable[[], Any]:
    """Returns a mutable class with the same slots as a frozen class of turns, for making turns quickly.

    Fill an instance, then set its `__class__` to freeze it. That costs a fifth of a frozen dataclass's
    `__init__`, and reading records makes many turns.
    """
    return type(f"Unfrozen{kind.__name__}", (Turn,), {"__slots__": kind.__slots__, "__str__": kind.__str__})


class _State(Protocol):
    @property
    def side(self) -> Side: ...

    @property
    def move_number(self) -> int: ...


_S = TypeVar("_S", bound=_State)


_T = TypeVar("_T", bound=Turn)


class StatePosition(Position, Generic[_S]):
    """A base class for a position that wraps one immutable tuple, on which the game's rules work directly."""

    __slots__ = ("_fen", "_state")

    def __init__(self, state: _S) -> None:
        self._state = state
        self._fen = ""

    @abstractmethod
    def _write_fen(self) -> str: ...

    def _step_written(
        self, texts: Iterable[str], read: Callable[[str], _T], play: Callable[[_S, _T], _S]
    ) -> tuple[Sequence[Turn], Self, Self] | None:
        """Implements `step_written` with a game's own `read`, which may raise `KeyError`, and `play`."""
        before = state = self._state
        try:
            turns = list(map(read, texts))
            for turn in turns:
                before, state = state, play(state, turn)
        except (KeyError, IllegalTurnError):
            return None
        return turns, type(self)(before), type(self)(state)

    def fen(self) -> str:
        # A page or a turn asks for it several times.
        self._fen = self._fen or self._write_fen()
        return self._fen

    @property
    def side(self) -> Side:
        return self._state.side

    @property
    def move_number(self) -> int:
        return self._state.move_number

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StatePosition) and type(other) is type(self) and self._state == other._state

    def __hash__(self) -> int:
        return hash(self._state)
