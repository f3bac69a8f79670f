"""The events and refusals of `review` and `hint`. `pbem.messages.reviews` puts them in words."""

from notation import Side
from notation.engine.review import Mark
from pbem.play.events import Event
from pbem.play.refusals import Refusal


class TurningPoints(Event):
    number: int
    variant: str
    viewer: Side
    marks: list[Mark]


class ReviewComing(Event):
    number: int


class TurnSuggested(Event):
    variant: str
    fen: str
    turn: str


class HintMustWait(Event):
    """It is the bot's turn. This is no refusal, which would undo a turn in the same mail."""


class NoOpinionWhileRunning(Refusal):
    number: int
    is_against_bot: bool = False


class PositionInPlay(Refusal):
    """The game has a position that stands in a running game between people."""

    number: int  # of that other game


class NothingToReview(Refusal):
    number: int


class ImportIsNotReviewed(Refusal):
    number: int
