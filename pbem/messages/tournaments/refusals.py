"""Why something cannot be done in a tournament, in words."""

from datetime import datetime

from notation.messages import Message, msg, one_of, sentences
from pbem.messages import times
from pbem.play.refusals import Refusal
from pbem.play.tournaments import refusals as r
from pbem.play.tournaments.refusals import Fault, Hindrance


def explain(refusal: Refusal) -> Message | None:
    """None for a refusal of another kind."""
    match refusal:
        case r.TournamentRefusal(number, fault):
            return _fault(number, fault)
        case r.EntriesClosed(number, instead):
            return sentences(
                msg("Tournament {number} has started, so it takes no more players.", number=number),
                msg('The next one is open: send "join {number}".', number=instead)
                if instead
                else msg('For those that are open, send "tournaments".'),
            )
        case r.WhichTournament(verb, fitting) if fitting:
            choices = one_of(f'"{verb} {number}"' for number in fitting)
            return msg(
                'Say which tournament you mean: {choices}. For their names, send "tournaments".',
                choices=choices,
            )
        case r.WhichTournament(verb):
            return msg(
                'There is no tournament for which "{verb}" would do anything. '
                'For a list, send "tournaments".',
                verb=verb,
            )
        case r.NotTournamentsGame(number, game_id):
            return msg("Game {game} is not a game of tournament {number}.", game=game_id, number=number)
        case r.BadEndDate(years):
            return msg("The end date must be in the future, and within {years} years.", years=years)
        case r.TooManyTournaments(most):
            return msg("You can organise at most {most} tournaments at a time.", most=most)
        case r.NoUndoInTournament():
            return msg("In a rated tournament, no turn can be taken back.")
        case r.NobodyToChallenge(hindered):
            return sentences(*(_hindrance(*each) for each in hindered))
    return None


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
