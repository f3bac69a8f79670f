"""Why something cannot be done in a tournament. `pbem.messages.tournaments` puts each in words."""

from datetime import datetime
from enum import StrEnum

from pbem.play.refusals import Refusal


class Fault(StrEnum):
    NO_SUCH_TOURNAMENT = "no such tournament"
    NOT_ORGANISER = "not organiser"
    NOT_STARTED = "not started"
    ALREADY_STARTED = "already started"
    FINISHED = "finished"
    CANCELLED = "cancelled"
    TOO_FEW_PLAYERS = "too few players"
    NOT_INVITED = "not invited"
    FULL = "full"
    ALREADY_IN = "already in"
    NOT_IN = "not in"
    NOT_A_LADDER = "not a ladder"
    AT_THE_TOP = "at the top"
    NO_ROOM = "no room"
    OWN_GAME = "own game"


class TournamentRefusal(Refusal):
    number: int
    fault: Fault


class EntriesClosed(Refusal):
    number: int
    open_instead: int | None  # the one that repeats it


class WhichTournament(Refusal):
    verb: str
    fitting: list[int]


class NotTournamentsGame(Refusal):
    number: int
    game_id: int


class BadEndDate(Refusal):
    most_years: int


class TooManyTournaments(Refusal):
    most: int


class NoUndoInTournament(Refusal): ...


class Hindrance(StrEnum):
    """Why someone on a ladder cannot be challenged."""

    OUT_OF_REACH = "out of reach"
    PLAYING_YOU = "playing you"
    MET_LATELY = "met lately"
    ON_VACATION = "on vacation"
    BUSY = "busy"
    NOT_REACHABLE = "not reachable"  # a block or a stop, and it does not tell which


class NobodyToChallenge(Refusal):
    hindered: list[tuple[str, Hindrance, datetime | None]]  # a name, why not, and until when


def tournament_of(refusal: Refusal) -> int | None:
    """The number of the one that it is about, if there is such a tournament."""
    if isinstance(refusal, TournamentRefusal):
        return None if refusal.fault is Fault.NO_SUCH_TOURNAMENT else refusal.number
    return refusal.number if isinstance(refusal, EntriesClosed | NotTournamentsGame) else None
