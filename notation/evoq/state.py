"""The plain data of EVOQ!: pieces and sorceries, a position, and a turn with its notation.

A sorcery goes by the letter of the captive that gives it.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from notation.boards import unfrozen
from notation.evoq.board import BITS, NAMES
from notation.game import Side, Turn
from notation.messages import msg

ELF = "E"
FAMILIARS = "CUSGPD"
EVOCABLE = "CUS"
WINGLESS = "ECU"
GUARD, DELAY, FLY, BOOST, CLOCK, DRAGONIZE = "C", "U", "S", "G", "P", "D"
PITS = 3
CIRCLE_PLACES = 2

PIECE_NAMES = {
    "E": msg("Elf"),
    "C": msg("Cerberus"),
    "U": msg("Unicorn"),
    "S": msg("Siren"),
    "G": msg("Griffin"),
    "P": msg("Pegasus"),
    "D": msg("Dragon"),
}
SPEED = {"E": 2, "C": 1, "U": 2, "S": 3, "G": 2, "P": 3, "D": 2}
POWER = {"E": 1, "C": 3, "U": 2, "S": 1, "G": 3, "P": 2, "D": 5}
SORCERY_NAMES = {
    # Translators: Guard, Delay, Fly, Boost, Clock and Dragonize are the sorceries of EVOQ!.
    GUARD: msg("Guard"),
    DELAY: msg("Delay"),
    FLY: msg("Fly"),
    BOOST: msg("Boost"),
    CLOCK: msg("Clock"),
    DRAGONIZE: msg("Dragonize"),
}
# A turn is written with the English names in every language.
SORCERY_NOTATION = {captive: str(name) for captive, name in SORCERY_NAMES.items()}
SORCERY_EFFECTS = {
    GUARD: msg("+1 power when attacked"),
    DELAY: msg("enemy speed -1"),
    FLY: msg("+1 speed for Elf, Cerberus and Unicorn"),
    BOOST: msg("+1 power"),
    CLOCK: msg("+1 speed, enemy speed -1"),
    DRAGONIZE: msg("familiars have speed 2 and power 5, and cannot fuse"),
}
RECIPES = {"CS": "G", "US": "P", "GU": "D", "PC": "D"}
FUSIONS = RECIPES | {pair[::-1]: result for pair, result in RECIPES.items()}


class Stats(NamedTuple):
    """A piece's speed and strength, with any sorceries counted in."""

    speed: int
    power: int
    defence: int  # its power when it is attacked


@cache
def stats(own_circle: str, enemy_circle: str) -> dict[str, Stats]:
    """Returns the stats of each kind of piece of one side, under both sides' active sorceries."""
    haste = (CLOCK in own_circle) - (CLOCK in enemy_circle) - (DELAY in enemy_circle)
    table = {}
    for piece in PIECE_NAMES:
        if piece != ELF and DRAGONIZE in own_circle:
            speed, power = SPEED["D"], POWER["D"]
        else:
            speed, power = SPEED[piece] + (FLY in own_circle and piece in WINGLESS), POWER[piece]
        power += BOOST in own_circle
        table[piece] = _stats(speed + haste, power, GUARD in own_circle)
    return table


@cache
def _stats(speed: int, power: int, is_guarded: bool) -> Stats:
    return Stats(max(0, speed), power, power + is_guarded)


@lru_cache(maxsize=1 << 12)
def in_order(familiars: str) -> str:
    """Returns familiars' letters sorted into the standard order, CUSGPD."""
    return "".join(sorted(familiars, key=FAMILIARS.index))


EMPTY = "."


class Holdings(NamedTuple):
    """One side's pieces off the board, as sorted letters.

    The deck holds its own reserves, the pits its captives, and the circle the captives that are active
    sorceries.
    """

    deck: str
    pits: str
    circle: str


class State(NamedTuple):
    """A position as plain data, seen from the side to move. `friends` and `enemies` are sets of hexes."""

    board: str  # a letter for each hex number; the colours are in `friends` and `enemies`
    side: Side
    friends: int
    enemies: int
    own: Holdings
    other: Holdings
    move_number: int

    def holdings(self, side: Side) -> Holdings:
        return self.own if side is self.side else self.other

    def owner(self, cell: int) -> Side:
        return self.side if self.friends >> cell & 1 else self.side.other

    def winner(self) -> Side | None:
        """Returns the side whose Elf is the only one left, or None while both stand."""
        first = self.board.index(ELF)
        return self.owner(first) if first == self.board.rindex(ELF) else None

    def own_elf(self) -> int:
        """Returns the hex of the Elf of the side to move."""
        first = self.board.index(ELF)
        return first if self.friends & BITS[first] else self.board.rindex(ELF)


NOWHERE = -1


@dataclass(frozen=True, slots=True, repr=False)
class EvoqTurn(Turn):
    """One turn of EVOQ!: any sorceries, and an action.

    An evocation has no origin, and a pass has no piece.
    """

    piece: str
    origin: int
    target: int
    captures: bool = False
    fuses_into: str = ""
    gives_back: str = ""
    casts: str = ""

    @property
    def is_pass(self) -> bool:
        return not self.piece

    def __str__(self) -> str:
        if not self.piece:
            text = "pass"
        elif self.origin == NOWHERE:
            text = f"{self.piece}@{NAMES[self.target]}"
        else:
            text = f"{self.piece}{NAMES[self.origin]}{'x' if self.captures else '-'}{NAMES[self.target]}"
        if self.fuses_into:
            text += f"={self.fuses_into}"
        if self.gives_back:
            text += f"/{self.gives_back}"
        if self.casts:
            text = ",".join([*(SORCERY_NOTATION[captive] for captive in self.casts), text])
        return text


PASS = EvoqTurn("", NOWHERE, NOWHERE)
_Unfrozen = unfrozen(EvoqTurn)


def new_turn(
    piece: str, origin: int, target: int, captures: bool, fuses_into: str, gives_back: str, casts: str
) -> EvoqTurn:
    """Makes an `EvoqTurn` faster than its constructor does."""
    turn = _Unfrozen()
    turn.piece, turn.origin, turn.target = piece, origin, target
    turn.captures, turn.fuses_into, turn.gives_back = captures, fuses_into, gives_back
    turn.casts = casts
    turn.__class__ = EvoqTurn
    return turn  # type: ignore[no-any-return]
