"""The events and refusals of exercises, in words."""

from notation.messages import Message
from pbem.messages.report import Report
from pbem.play.events import Event
from pbem.play.game_status import GameView
from pbem.play.refusals import Refusal


def report(event: Event, view: GameView | None) -> Report | None:
    """None for an event of another kind."""
    return None


def explain(refusal: Refusal) -> Message | None:
    return None
