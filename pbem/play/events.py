"""What has happened: a type and its values. `pbem.messages.events` puts each in words."""

from dataclasses import field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import ClassVar

from notation import Side
from pbem.play.game_status import GameSummary
from pbem.play.refusals import Refusal
from pbem.play.tagged import AnyOf, StoredMessage, Tagged
from pbem.store.play.games import Offer
from pbem.store.play.invitations import Terms
from pbem.store.play.ratings import Rating


class Event(Tagged):
    """The base of all events."""

    is_bulk: ClassVar[bool] = False  # many get it at once, so its mail lets the news of turns go first


# In a game. These name a side and not a player, whose name may change before the mail is sent.


class GameEvent(Event):
    is_public: ClassVar[bool] = True  # watchers hear of it too

    def reaches(self, reader: Side | None) -> bool:
        """The reader is None for a watcher."""
        return self.is_public or reader is not None

    def reminds(self, reader: Side | None) -> bool:
        return False


class PrivateEvent(GameEvent):
    is_public = False


class ChallengeAccepted(GameEvent):
    side: Side


class SeekMatched(GameEvent): ...


class GameStarted(GameEvent):
    ratings: list[Rating]  # White's and Black's, if it is rated


class TurnPlayed(GameEvent):
    side: Side
    turn: str


class PassForced(GameEvent):
    side: Side


class TurnReverted(GameEvent):
    side: Side  # that had it taken back
    turn: str


class UndoGranted(GameEvent):
    side: Side  # that granted it
    turn: str
    has_later_turns: bool


class Ending(StrEnum):
    BY_THE_RULES = "by the rules"
    RESIGNED = "resigned"
    WITHDREW = "withdrew"
    DRAW_ACCEPTED = "draw accepted"
    DRAW_CLAIMED = "draw claimed"
    OUT_OF_TIME = "out of time"
    NEVER_MOVED = "never moved"
    DECIDED = "decided"
    CANCELLED = "cancelled"
    BY_TOURNAMENT = "by the tournament"


class GameEnded(GameEvent):
    ending: Ending
    side: Side | None = None  # whose act or whose clock ended it


class GameReopened(GameEvent):
    """It had run out of time while the mail that told its player to move never arrived."""


class TurnsPutBack(GameEvent):
    turns: list[str]


class RatingsChanged(GameEvent):
    before: list[Rating]  # White's and Black's
    after: list[Rating]


class OfferMade(PrivateEvent):
    side: Side
    offer: Offer
    turn: str = ""  # that is to be taken back, or those to put back


class OfferDeclined(PrivateEvent):
    side: Side
    offer: Offer
    is_by_turn: bool = False


class Restored(PrivateEvent):
    """The server was restored from a backup, so the game may have lost its latest turns."""


class Said(PrivateEvent):
    side: Side
    pieces: list[str]  # an address was left out between each two


class VacationChanged(PrivateEvent):
    side: Side
    until: datetime | None  # None when it is over


class SoftClockRanOut(PrivateEvent):
    side: Side

    def reminds(self, reader: Side | None) -> bool:
        return reader is self.side


class OneSidedEvent(PrivateEvent):
    side: Side

    def reaches(self, reader: Side | None) -> bool:
        return reader is self.side


class Reminded(OneSidedEvent):
    time: timedelta  # that is left, or with no clock that has passed

    def reminds(self, reader: Side | None) -> bool:
        return True


class LinesTried(OneSidedEvent):
    """A side's conditional lines were held against the opponent's turn."""

    has_met: bool
    is_repetition: bool


# For one person


class LinesCleared(Event): ...


class LeftOut(Event):
    """An offer or a conditional line came with the turn that ended the game."""

    is_offer: bool


class ChallengeSent(Event):
    variant: str
    to: str  # a name or an address, as the challenger gave it
    own_name: str
    may_lack_words: bool = False  # it had words, which go only to someone who has an account


class Introduced(Event):
    """The words that came with a challenge."""

    name: str
    pieces: list[str]


class HandedOver(Event):
    """One of the two addresses has agreed that an invitation changes hands."""

    is_taker: bool
    is_complete: bool


class ChallengeDeclined(Event):
    variant: str
    name: str | None


class InvitationDeclined(Event):
    challenger: str


class SeekOpened(Event):
    variant: str
    own_name: str


class Withdrawn(Event):
    invitations: int
    seeks: int


class Lapsed(Event):
    variant: str
    made_at: datetime
    is_seek: bool


class Overview(Event):
    name: str
    games: list[GameSummary]
    ratings: dict[str, Rating]
    seeks: list[Terms]
    invitations: list[Terms]
    watched: list[int]
    vacation_days: int
    resends: bool = True  # the games that wait for the player come again


class Exported(Event):
    count: int
    has_older: bool


class WatchingChanged(Event):
    number: int
    is_on: bool


class ShownToWatcher(Event): ...


class Renamed(Event):
    name: str
    by_operator_from: str | None = None


class ReceiptsChanged(Event):
    is_on: bool


class ChatChanged(Event):
    is_on: bool


class LanguageChanged(Event): ...


class ZoneChanged(Event):
    zone: str
    at: datetime


class DigestChanged(Event):
    first_at: datetime | None  # None if it is off


class LinksChanged(Event):
    is_on: bool


class WordsLeftOut(Event):
    refusal: AnyOf[Refusal] | None = None  # why, if the player did want them passed on


class Missed(Event):
    """What follows happened while the reader took no mail."""


class Welcomed(Event): ...


class LimitAhead(Event):
    """This mail uses the last of a quota, so silence may follow."""

    quota: str
    most: int


class VacationTaken(Event):
    days: int  # 0 ends it
    days_left: int


class BlockChanged(Event):
    name: str
    is_on: bool


class AddressInvited(Event):
    address: str


class AddressAdded(Event):
    name: str  # of the player


class AddressRemoved(Event):
    address: str


class AddressReplaced(Event):
    name: str
    games: list[GameSummary]


class MailStopped(Event):
    games: list[GameSummary]


class MailStarted(Event):
    games: list[GameSummary]


class AccountDeleted(Event): ...


class RequestDropped(Event): ...


class KeyMisused(Event):
    """A mail was answered from an address that is not its reader's."""

    address: str | None  # None where it may not be told


class Remark(Event):
    """What a parser has to say about a mail that it did take."""

    message: StoredMessage


class Worded(Event):
    """A mail that was queued under schema 0002, which stored finished English."""

    subject: str
    paragraphs: list[str]
    tables: list[tuple[str, list[tuple[str, str]]]] = field(default_factory=list)
