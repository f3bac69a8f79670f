"""Why something cannot be done in a tournament."""

from datetime import datetime
from enum import StrEnum

from notation.messages import Message, msg, one_of, sentences
from pbem.features.tournaments.tournaments import TOPIC
from pbem.play import times
from pbem.play.events import Refusal, template
from pbem.play.topics import Topic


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


class AboutTournament(Refusal):
    number: int

    @property
    def topic(self) -> Topic | None:
        return Topic(TOPIC, self.number)


class TournamentRefusal(AboutTournament):
    fault: Fault

    @property
    def topic(self) -> Topic | None:
        return None if self.fault is Fault.NO_SUCH_TOURNAMENT else super().topic

    def explain(self) -> Message:
        return _fault(self.number, self.fault)


class EntriesClosed(AboutTournament):
    open_instead: int | None  # the one that repeats it

    def explain(self) -> Message:
        return sentences(
            msg("Tournament {number} has started, so it takes no more players.", number=self.number),
            msg('The next one is open: send "join {number}".', number=self.open_instead)
            if self.open_instead
            else msg('For those that are open, send "tournaments".'),
        )


class WhichTournament(Refusal):
    verb: str
    fitting: list[int]

    def explain(self) -> Message:
        if self.fitting:
            choices = one_of(f'"{self.verb} {number}"' for number in self.fitting)
            return msg(
                'Say which tournament you mean: {choices}. For their names, send "tournaments".',
                choices=choices,
            )
        return msg(
            'There is no tournament for which "{verb}" would do anything. For a list, send "tournaments".',
            verb=self.verb,
        )


class NotTournamentsGame(AboutTournament):
    game_id: int

    def explain(self) -> Message:
        return msg("Game {game} is not a game of tournament {number}.", game=self.game_id, number=self.number)


class BadEndDate(Refusal):
    most_years: int

    def explain(self) -> Message:
        return msg("The end date must be in the future, and within {years} years.", years=self.most_years)


class TooManyTournaments(Refusal):
    most: int
    sentence = template("You can organise at most {most} tournaments at a time.")


class NoUndoInTournament(Refusal):
    sentence = template("In a rated tournament, no turn can be taken back.")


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

    def explain(self) -> Message:
        return sentences(*(_hindrance(*each) for each in self.hindered))


def _fault(number: int, fault: Fault) -> Message:
    match fault:
        case Fault.NO_SUCH_TOURNAMENT:
            return msg("There is no tournament {number}.", number=number)
        case Fault.NOT_ORGANISER:
            return msg("Only the organiser of tournament {number} can do that.", number=number)
        case Fault.NOT_STARTED:
            return msg("Tournament {number} has not started yet.", number=number)
        case Fault.ALREADY_STARTED:
            return msg("Tournament {number} has started already.", number=number)
        case Fault.FINISHED:
            return msg("Tournament {number} is over.", number=number)
        case Fault.CANCELLED:
            return msg("Tournament {number} was cancelled.", number=number)
        case Fault.TOO_FEW_PLAYERS:
            return msg(
                "Tournament {number} needs two players to start. "
                'The organiser too plays only after "join {number}".',
                number=number,
            )
        case Fault.NOT_INVITED:
            return msg("You can join tournament {number} only if its organiser invites you.", number=number)
        case Fault.FULL:
            return msg("Tournament {number} is full.", number=number)
        case Fault.ALREADY_IN:
            return msg(
                'You are in tournament {number} already. To withdraw, send "leave {number}".', number=number
            )
        case Fault.NOT_IN:
            return msg("You are not in tournament {number}.", number=number)
        case Fault.NOT_A_LADDER:
            return msg("Tournament {number} is no ladder. Its games start by themselves.", number=number)
        case Fault.AT_THE_TOP:
            return msg("You are at the top of the ladder, so there is nobody to challenge.")
        case Fault.NO_ROOM:
            return msg("You have as many games on this ladder as it allows at a time. Finish one first.")
        case Fault.OWN_GAME:
            return msg("You play in that game, so only the server's operator can decide it.")


def _hindrance(name: str, hindrance: Hindrance, until: datetime | None) -> Message:
    moment = times.moment(until) if until else ""
    match hindrance:
        case Hindrance.OUT_OF_REACH:
            return msg("{name} is not among the three players just above you.", name=name)
        case Hindrance.PLAYING_YOU:
            return msg("You are playing {name} on this ladder already.", name=name)
        case Hindrance.MET_LATELY:
            return msg(
                "You have just played {name}, and can challenge them again from {moment}.",
                name=name,
                moment=moment,
            )
        case Hindrance.ON_VACATION:
            return msg("{name} is on vacation until {moment}.", name=name, moment=moment)
        case Hindrance.BUSY:
            return msg("{name} has as many games on this ladder as it allows at a time.", name=name)
        case Hindrance.NOT_REACHABLE:
            return msg("{name} cannot be challenged at present.", name=name)
