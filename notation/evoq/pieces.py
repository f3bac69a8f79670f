"""Pieces, recipes and sorceries. A sorcery goes by the letter of the captive that gives it."""

from functools import cache, lru_cache
from typing import NamedTuple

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


class Figures(NamedTuple):
    speed: int
    power: int
    defence: int  # its power when it is attacked


@cache
def figures(own_circle: str, enemy_circle: str) -> dict[str, Figures]:
    """Each kind of piece of one side, under the active sorceries."""
    haste = (CLOCK in own_circle) - (CLOCK in enemy_circle) - (DELAY in enemy_circle)
    table = {}
    for piece in PIECE_NAMES:
        if piece != ELF and DRAGONIZE in own_circle:
            speed, power = SPEED["D"], POWER["D"]
        else:
            speed, power = SPEED[piece] + (FLY in own_circle and piece in WINGLESS), POWER[piece]
        power += BOOST in own_circle
        table[piece] = _figures(speed + haste, power, GUARD in own_circle)
    return table


@cache
def _figures(speed: int, power: int, is_guarded: bool) -> Figures:
    return Figures(max(0, speed), power, power + is_guarded)


@lru_cache(maxsize=1 << 12)
def in_order(familiars: str) -> str:
    return "".join(sorted(familiars, key=FAMILIARS.index))
