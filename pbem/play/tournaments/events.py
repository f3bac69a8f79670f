"""What happens in tournaments. `pbem.messages.tournaments` puts each in words."""

from dataclasses import dataclass
from enum import StrEnum

from notation import Side
from pbem.play.events import Event, GameEvent
from pbem.store.play.tournaments import Tournament


@dataclass(frozen=True)
class Row:
    place: int | None
    name: str
    points: float
    is_in: bool = True


@dataclass(frozen=True)
class Standing:
    """One table: a group's, the final's, or the only one."""

    group: int | None  # None if it is the only one
    rows: list[Row]


# In a game


class Paired(GameEvent):
    """A tournament has started this game."""

    is_bulk = True

    challenger: Side | None = None  # on a ladder


class Cause(StrEnum):
    LEFT = "left"
    ABSENT = "absent"
    END_DATE = "end date"
    CANCELLED = "cancelled"
    SCORED = "scored"  # by the organiser


class EndedByTournament(GameEvent):
    is_bulk = True

    cause: Cause
    side: Side | None = None  # that is no longer in it


class ForfeitCounted(GameEvent):
    """A first no-show in a round robin."""

    side: Side

    def reaches(self, reader: Side | None) -> bool:
        return reader is self.side


class Climbed(GameEvent):
    side: Side
    place: int


# For one person


class TournamentEvent(Event):
    tournament: Tournament  # with no name for a reader who has no account


class TournamentMade(TournamentEvent): ...


class InvitedToTournament(TournamentEvent): ...


class TournamentInvitationsSent(TournamentEvent):
    sent: list[str]  # names and addresses, as the organiser gave them
    not_sent: list[str]
    past_the_limit: list[str]  # on new addresses


class TournamentDeclined(TournamentEvent): ...


class TournamentJoined(TournamentEvent):
    entrants: int
    own_name: str


class TournamentLeft(TournamentEvent):
    was_absent: bool = False


class TournamentRejoined(TournamentEvent):
    """The forfeit for which the reader was taken out no longer counts."""


class OrganiserSaid(TournamentEvent):
    is_bulk = True

    name: str | None  # None for the operator
    pieces: list[str]  # an address was left out between each two


class SaidToEntrants(TournamentEvent):
    has_readers: bool


class TournamentScored(TournamentEvent):
    game_id: int
    result: str


class TournamentCancelled(TournamentEvent):
    is_bulk = True

    has_lapsed: bool = False  # it never started


class TournamentEndsSoon(TournamentEvent):
    is_bulk = True

    running: list[int]  # the reader's games, or for the organiser all
    is_organiser: bool


class WithStandings(TournamentEvent):
    standings: list[Standing]


class StandingsShown(WithStandings): ...


class TournamentStarted(WithStandings):
    is_bulk = True


class FinalStarted(WithStandings):
    is_bulk = True


class TournamentFinished(WithStandings):
    is_bulk = True

    winners: list[str]
    own_place: int | None
    is_corrected: bool


class TournamentsListed(Event):
    listed: list[tuple[Tournament, int]]  # each with its number of entrants
    has_more: bool
