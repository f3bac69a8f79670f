"""What the games' boards have in common: integers as sets of tiles, and the parts of a position string."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, Protocol, Self, TypeVar

from notation.errors import IllegalTurnError, PositionError
from notation.game import Position, Side, Turn
from notation.messages import msg, shortened

LOWER_CASE = ord("a") - ord("A")
_GAPS = [(b"." * length, b"%d" % length) for length in range(12, 0, -1)]


def members(bits: int) -> Iterator[int]:
    """The tiles of a set, lowest first."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def with_gaps_counted(rows: bytes) -> str:
    """Put its length in place of each run of up to 12 dots. It works on bytes, for speed."""
    for dots, length in _GAPS:
        rows = rows.replace(dots, length)
    return rows.decode()


def read_side(field: str) -> Side:
    if field not in ("w", "b"):
        raise PositionError(msg("The side to move must be w or b, not {text}.", text=shortened(field, 20)))
    return Side("wb".index(field))


def read_move_number(field: str) -> int:
    if not (field.isascii() and field.isdigit() and len(field) <= 9 and int(field) > 0):
        raise PositionError(
            msg("The move number must be a whole number from 1, not {text}.", text=shortened(field, 20))
        )
    return int(field)


def unfrozen(kind: type[Turn]) -> Callable[[], Any]:
    """A class with the slots of a frozen turn. Fill an instance, then set its `__class__` to freeze it.

    Reading makes many turns, and this costs a fifth of a frozen dataclass's own way to set its fields.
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
    """A position that wraps one immutable tuple, on which the game's rules work directly."""

    __slots__ = ("_fen", "_state")

    def __init__(self, state: _S) -> None:
        self._state = state
        self._fen = ""

    @abstractmethod
    def _write_fen(self) -> str: ...

    def _step_written(
        self, texts: Iterable[str], read: Callable[[str], _T], play: Callable[[_S, _T], _S]
    ) -> tuple[Sequence[Turn], Self, Self] | None:
        """`step_written` with a game's own functions. `read` raises `KeyError` for any other form."""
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
