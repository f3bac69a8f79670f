"""The three kinds of turn and their notation."""

from dataclasses import dataclass

from notation.boards import members
from notation.game import Turn, unfrozen
from notation.vocare.board import NAMES, names
from notation.vocare.state import LETTERS

MOVE, ATTACK, BUILD, REMOVE = "-", "x", "+", "~"
Action = tuple[str, int]  # a sign and a tile


@dataclass(frozen=True, slots=True, repr=False, init=False)
class Act(Turn):
    level: int
    origin: int
    actions: tuple[Action, ...]

    def __init__(self, level: int, origin: int, actions: tuple[Action, ...]) -> None:
        # A frozen dataclass's own way to set fields would be half the cost of listing turns.
        _set_level(self, level)
        _set_origin(self, origin)
        _set_actions(self, actions)

    def __str__(self) -> str:
        text = LETTERS[self.level] + NAMES[self.origin]
        for sign, tile in self.actions:
            text += sign + NAMES[tile]
        return text


_set_level, _set_origin, _set_actions = (vars(Act)[name].__set__ for name in ("level", "origin", "actions"))
_Unfrozen = unfrozen(Act)


def new_act(level: int, origin: int, actions: tuple[Action, ...]) -> Act:
    """`Act(...)`, for where speed counts."""
    act = _Unfrozen()
    act.level, act.origin, act.actions = level, origin, actions
    act.__class__ = Act
    return act  # type: ignore[no-any-return]


@dataclass(frozen=True, slots=True, repr=False)
class Merge(Turn):
    level: int
    origin: int
    target: int

    def __str__(self) -> str:
        return f"{LETTERS[self.level]}{NAMES[self.origin]}-{NAMES[self.target]}={LETTERS[self.level + 1]}"


@dataclass(frozen=True, slots=True, repr=False)
class Summon(Turn):
    tiles: int

    def __str__(self) -> str:
        return "S@" + ",".join(names(self.tiles))


VocareTurn = Act | Merge | Summon


def tiles_of(turn: VocareTurn) -> set[int]:
    """Every tile that a turn names."""
    if isinstance(turn, Act):
        return {turn.origin, *(tile for _, tile in turn.actions)}
    return {turn.origin, turn.target} if isinstance(turn, Merge) else set(members(turn.tiles))
