"""Why something cannot be done in a tournament."""

from datetime import datetime
from enum import StrEnum

from notation.messages import Message, msg, one_of, sentences
from pbem.features.tournaments.store import TOPIC
from pbem.play import times
from pbem.play.events import Refusal, template
from pbem.play.topics import Topic


class Fault(StrEnum):
    """A reason to refuse a tournament command that needs no detail but the tournament's number."""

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
    OPERATORS_GAME = "operator's game"
    TOO_LATE_TO_SCORE = "too late to score"
    NAME_NEEDED = "name needed"


class Hindrance(StrEnum):
    """Why someone on a ladder cannot be challenged."""

    OUT_OF_REACH = "out of reach"
    PLAYING_YOU = "playing you"
    MET_LATELY = "met lately"
    ON_VACATION = "on vacation"
    BUSY = "busy"
    NOT_REACHABLE = "not reachable"  # only in mail that has waited since 0.5.0


_FAULTS = {
    Fault.NO_SUCH_TOURNAMENT: template("There is no tournament {number}."),
    Fault.NOT_ORGANISER: template("Only the organiser of tournament {number} can do that."),
    Fault.NOT_STARTED: template("Tournament {number} has not started yet."),
    Fault.ALREADY_STARTED: template("Tournament {number} has started already."),
    Fault.FINISHED: template("Tournament {number} is over."),
    Fault.CANCELLED: template("Tournament {number} was cancelled."),
    Fault.TOO_FEW_PLAYERS: template(
        'Tournament {number} needs two players to start. The organiser too plays only after "join {number}".'
    ),
    Fault.NOT_INVITED: template("You can join tournament {number} only if its organiser invites you."),
    Fault.FULL: template("Tournament {number} is full."),
    Fault.ALREADY_IN: template('You are in tournament {number} already. To withdraw, send "leave {number}".'),
    Fault.NOT_IN: template("You are not in tournament {number}."),
    Fault.NOT_A_LADDER: template("Tournament {number} is no ladder. Its games start by themselves."),
    Fault.AT_THE_TOP: template("You are at the top of the ladder, so there is nobody to challenge."),
    Fault.NO_ROOM: template(
        "You have as many games on this ladder as it allows at a time. Finish one first."
    ),
    Fault.OWN_GAME: template("You play in that game, so only the server's operator can decide it."),
    Fault.OPERATORS_GAME: template(
        "That game is in the hands of the server's operator, who has the last word."
    ),
    Fault.TOO_LATE_TO_SCORE: template(
        "Tournament {number} ended over a week ago, so only the server's operator can change its results."
    ),
    Fault.NAME_NEEDED: template(
        'Give the name of the player whom you challenge, and not an address. For the names, send "standings '
        '{number}".'
    ),
}
_HINDRANCES = {
    Hindrance.OUT_OF_REACH: template("{name} is not among the three players just above you."),
    Hindrance.PLAYING_YOU: template("You are playing {name} on this ladder already."),
    Hindrance.MET_LATELY: template(
        "You have just played {name}, and can challenge them again from {moment}."
    ),
    Hindrance.ON_VACATION: template("{name} is on vacation until {moment}."),
    Hindrance.BUSY: template("{name} has as many games on this ladder as it allows at a time."),
    Hindrance.NOT_REACHABLE: template("{name} cannot be challenged at present."),
}


class AboutTournament(Refusal):
    """The base of the refusals that concern one tournament, so that a reply concerns it too."""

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
        return Message(_FAULTS[self.fault], None, {"number": self.number})


class EntriesClosed(AboutTournament):
    """Refuses a new player or an invitation, because the tournament has started."""

    open_instead: int | None  # the one that repeats it

    def explain(self) -> Message:
        return sentences(
            msg("Tournament {number} has started, so it takes no more players.", number=self.number),
            msg('The next one is open: send "join {number}".', number=self.open_instead)
            if self.open_instead
            else msg('For those that are open, send "tournaments".'),
        )


class WhichTournament(Refusal):
    """Refuses a command that gives no tournament's number, where none or several would fit."""

    verb: str
    fitting: list[int]

    def explain(self) -> Message:
        if self.fitting:
            choices = one_of(msg('"{text}"', text=f"{self.verb} {number}") for number in self.fitting)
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


class NobodyToChallenge(Refusal):
    """Refuses a `climb`, and says why each possible opponent cannot be challenged."""

    hindered: list[tuple[str, Hindrance, datetime | None]]  # a name, why not, and until when

    def explain(self) -> Message:
        return sentences(
            *(
                Message(
                    _HINDRANCES[why], None, {"name": name, "moment": times.moment(until) if until else ""}
                )
                for name, why, until in self.hindered
            )
        )
