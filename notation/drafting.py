"""The choices by which a turn is built step by step on a screen. `Position.draft` offers them."""

from enum import StrEnum
from typing import NamedTuple

from notation.diagram.shapes import Figure
from notation.errors import NotationError
from notation.messages import Message, msg, shortened

Steps = tuple[str, ...]  # words with no spaces, which mean something only to the game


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
    label: Message
    tile: str | None = None
    effect: Effect = Effect.PICK
    icon: Figure | None = None
    is_on: bool = False  # the draft has chosen it already


def unknown_step(step: str) -> NotationError:
    return NotationError(msg("The step {step} is not possible here.", step=repr(shortened(step, 20))))
