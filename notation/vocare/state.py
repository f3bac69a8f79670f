"""The plain data of Vocare: units, a position, and the three kinds of turn with their notation."""

from dataclasses import dataclass
from typing import NamedTuple

from notation.boards import members, unfrozen
from notation.game import Side, Turn
from notation.messages import msg
from notation.vocare.board import NAMES, cities, city_tiles, names

# A unit's letter and names, by its level.
LETTERS = ".SKJV"
UNIT_NAMES = {1: msg("Soldier"), 2: msg("Knight"), 3: msg("Judge"), 4: msg("Sovereign")}
UNIT_PLURALS = {1: msg("Soldiers"), 2: msg("Knights"), 3: msg("Judges")}  # of those that merge
SOLDIER, SOVEREIGN = 1, 4


class State(NamedTuple):
    """A Vocare position as plain data, seen from the side to move. Units and walls are sets of tiles."""

    size: int
    side: Side
    friends: int
    enemies: int
    own_walls: int
    enemy_walls: int
    levels: bytes  # by tile number; 0 where there is no unit
    heights: bytes
    move_number: int

    def units(self, side: Side) -> int:
        return self.friends if side is self.side else self.enemies

    def walls(self, side: Side) -> int:
        return self.own_walls if side is self.side else self.enemy_walls

    def owner(self, tile: int) -> Side:
        """Returns the side whose unit or wall is on a tile."""
        return self.side if (self.friends | self.own_walls) >> tile & 1 else self.side.other

    def cities(self, side: Side) -> list[int]:
        return list(cities(self.size, self.walls(side), self._intruders(side)))

    def has_lost(self, side: Side) -> bool:
        return not self.units(side) and not city_tiles(self.size, self.walls(side), self._intruders(side))

    def winner(self) -> Side | None:
        if self.friends and self.enemies:
            return None
        return next((side for side in Side if self.has_lost(side.other)), None)

    def _intruders(self, side: Side) -> int:
        """Returns the tiles of the units and walls of `side`'s enemy."""
        return self.units(side.other) | self.walls(side.other)


MOVE, ATTACK, BUILD, REMOVE = "-", "x", "+", "~"
Action = tuple[str, int]  # a sign and a tile
Chain = tuple[Action, ...]  # what one unit does in a turn


@dataclass(frozen=True, slots=True, repr=False, init=False)
class Act(Turn):
    """A turn in which one unit takes a chain of actions: it moves, attacks, builds or removes."""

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
    """Makes an `Act` faster than its constructor does."""
    act = _Unfrozen()
    act.level, act.origin, act.actions = level, origin, actions
    act.__class__ = Act
    return act  # type: ignore[no-any-return]


@dataclass(frozen=True, slots=True, repr=False)
class Merge(Turn):
    """A turn in which a unit joins a neighbour of its own level, and they become one of the next level."""

    level: int
    origin: int
    target: int

    def __str__(self) -> str:
        return f"{LETTERS[self.level]}{NAMES[self.origin]}-{NAMES[self.target]}={LETTERS[self.level + 1]}"


@dataclass(frozen=True, slots=True, repr=False)
class Summon(Turn):
    """A turn that puts a new Soldier on each of a set of tiles in one city."""

    tiles: int

    def __str__(self) -> str:
        return "S@" + ",".join(names(self.tiles))


VocareTurn = Act | Merge | Summon


def tiles_of(turn: VocareTurn) -> set[int]:
    """Returns every tile that a turn names."""
    if isinstance(turn, Act):
        return {turn.origin, *(tile for _, tile in turn.actions)}
    return {turn.origin, turn.target} if isinstance(turn, Merge) else set(members(turn.tiles))
