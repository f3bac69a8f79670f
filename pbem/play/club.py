"""The events and refusals of running a club. `pbem.messages.club` puts each in words."""

from enum import StrEnum

from pbem.play.events import Event, GameEvent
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


class MembersOnly(Refusal):
    """To someone who is no member."""


class NotAMember(Refusal):
    """To a member, about someone who is none."""

    address: str


class InvitedToClub(Event):
    club: str
    name: str  # that the operator has given the reader, if any


class BecameMember(Event):
    name: str
    added_to: str | None = None  # the club, if it was the operator's doing


class RemovedFromClub(Event):
    club: str
    resigned_games: int


class Announced(Event):
    club: str
    subject: str
    lines: list[str]


class ForTheContact(Event):
    """A whole mail to the person who runs the server. Like the log, it is in English."""

    subject: str
    text: str
    reply_to: str | None = None
