"""What a game tells a board on a screen: the things beside it, and the ways to build a turn step by step."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from notation.diagram.shapes import Figure
from notation.errors import NotationError
from notation.prose import shortened

if TYPE_CHECKING:
    from notation.game import Position, Turn

Steps = tuple[str, ...]  # words with no spaces, which mean something only to the game
ICON_RADIUS = 27  # an icon is drawn about the origin, and within this


class Thing(NamedTuple):
    name: str
    icon: Figure | None = None
    number: int = 1


class Shelf(NamedTuple):
    heading: str
    things: tuple[Thing, ...]


class Effect(StrEnum):
    """What choosing a tile does, so that each kind can be marked in its own way."""

    PICK = "pick"
    GO = "go"
    STRIKE = "strike"
    JOIN = "join"
    ADD = "add"
    TAKE = "take"


class Choice(NamedTuple):
    """One way to go on: a tile of the board, or else a button."""

    steps: Steps
    label: str
    tile: str | None = None
    effect: Effect = Effect.PICK
    icon: Figure | None = None
    is_on: bool = False  # a switch, which the draft has set


@dataclass(frozen=True)
class Draft:
    prompt: str
    shown: "Position"  # the board as it stands so far, for drawing only
    choices: Sequence[Choice] = ()
    turn: "Turn | None" = None  # if the draft is legal as it stands
    selected: str | None = None  # the tile of the piece in hand


def unknown_step(step: str) -> NotationError:
    return NotationError(f"The step {shortened(step, 20)!r} is not possible here.")
