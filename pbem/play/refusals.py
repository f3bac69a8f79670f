"""Why something cannot be done: a type and its values. `pbem.messages.refusals` puts each in words."""

from datetime import datetime
from enum import StrEnum

from notation import Side
from pbem.play.tagged import StoredMessage, Tagged
from pbem.store.play.games import Offer
from pbem.store.play.invitations import Status


class Refusal(Tagged, Exception):
    """The base of all refusals. Whoever catches one undoes what was done so far."""


class BadInput(Refusal):
    """Text that a parser does not take. Like `notation`'s errors, it brings an untranslated message."""

    message: StoredMessage


class Limit(StrEnum):
    BOT_GAMES = "bot games"
    CONDITIONAL_LINES = "conditional lines"
    CONDITIONAL_TURNS = "conditional turns"
    NEW_ADDRESSES = "new addresses"
    POSITION_LENGTH = "position length"
    RENAMINGS = "renamings"
    SEEKS = "seeks"
    WATCHED_GAMES = "watched games"
    WORDS = "words"


class LimitReached(Refusal):
    limit: Limit
    most: int


# Which game is meant


class NoSuchGame(Refusal):
    number: int


class NotYourGame(Refusal):
    number: int


class GameNotBegun(Refusal): ...


class GameIsOver(Refusal):
    number: int


class OutdatedMail(Refusal): ...


# Turns


class TurnAlreadyPlayed(Refusal): ...


class NotYourTurn(Refusal):
    name: str  # of the player to move


class WrongMoveNumber(Refusal):
    given: int
    is_for_black: bool
    actual: int
    side: Side


class TurnWasReverted(Refusal):
    turn: str


class NothingToRevert(Refusal): ...


class BadConditionalTurn(Refusal):
    after: str  # the turns before it, as they are written
    error: StoredMessage


class ConditionalOnOwnTurn(Refusal): ...


class LinesContradict(Refusal):
    new: str
    held: str


# Offers and words


class NoOfferWaits(Refusal): ...


class OfferNotShown(Refusal):
    offer: Offer


class AnswerOfferFirst(Refusal):
    offer: Offer


class OfferAlreadyMade(Refusal):
    offer: Offer


class NothingToUndo(Refusal): ...


class WordsBlocked(Refusal):
    name: str


class TooLateForWords(Refusal): ...


# Time


class BadClock(Refusal):
    text: str
    is_readable: bool


class NoClockRuns(Refusal): ...


class OwnClockRuns(Refusal): ...


class ClockNotRunOut(Refusal):
    name: str
    deadline: datetime


class ClaimMustWait(Refusal): ...


class VacationTooLong(Refusal):
    days_left: int


class NotOnVacation(Refusal): ...


# Finding a game


class SizeAndPosition(Refusal): ...


class PositionIsOver(Refusal):
    reason: StoredMessage


class BotDoesNotPlay(Refusal): ...


class OwnChallenge(Refusal):
    is_accepting: bool


class NotReachable(Refusal):
    """One answer for a block, a stop, a pause and a limit, so that it does not tell which."""


class NoInvitationShown(Refusal): ...


class InvitationClosed(Refusal):
    status: Status


class SeekGone(Refusal):
    name: str


class GameStillRuns(Refusal):
    number: int


class NothingToCancel(Refusal): ...


# Following games


class WatchingOwnGame(Refusal):
    number: int


class WatchingEndedGame(Refusal):
    number: int


class NotWatching(Refusal):
    number: int


class NothingToExport(Refusal): ...


# People


class NoSuchPlayer(Refusal):
    name: str
    is_for_challenge: bool = False


class NoAccount(Refusal): ...


class AccountIsDeleted(Refusal): ...


class PlayerIsBanned(Refusal):
    name: str


class BadName(Refusal):
    suggestion: str


class NameTaken(Refusal):
    name: str


class NotBlocked(Refusal):
    name: str


class AddressFault(StrEnum):
    INVALID = "invalid"
    SERVERS_OWN = "server's own"
    ALREADY_YOURS = "already yours"
    TAKEN = "taken"
    NOT_YOURS = "not yours"
    LAST = "last"
    TAKES_NO_MAIL = "takes no mail"


class BadAddress(Refusal):
    address: str
    fault: AddressFault = AddressFault.INVALID


class UnknownZone(Refusal):
    suggestion: str | None


class RequestClosed(Refusal):
    has_lapsed: bool


# The archive


class BadFilter(Refusal):
    name: str
    choices: tuple[str, ...] = ()  # none for a name or a date
