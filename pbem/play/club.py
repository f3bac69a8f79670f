"""The events and refusals of running a club. `pbem.messages.club` puts each in words."""

from enum import StrEnum

from pbem.play.events import GameEvent
from pbem.play.refusals import Refusal


class GameCorrected(GameEvent):
    """A game that was over has another result now, or none, or goes on."""

    former_result: str
    by_organiser: bool = False  # of its tournament, and not by the operator


class ResultStands(Refusal):
    number: int
    result: str


class GameIsImported(Refusal):
    number: int


class Obstacle(StrEnum):
    RUNNING = "running"
    OVER_ON_THE_BOARD = "over on the board"
    PLAYER_IS_GONE = "player is gone"


class CannotReopen(Refusal):
    number: int
    obstacle: Obstacle
