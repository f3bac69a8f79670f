"""The ways in which a game ends."""

from dataclasses import replace
from datetime import datetime

from notation import Side
from pbem.play.events import Ending, GameEnded, GameReopened
from pbem.play.games.locked import LockedGame
from pbem.play.refusals import ClaimMustWait, ClockNotRunOut, NoClockRuns, OwnClockRuns
from pbem.play.time import clocks
from pbem.play.tournaments.events import Cause, EndedByTournament
from pbem.store.play.games import Status, Termination

DRAW, NO_RESULT = "1/2-1/2", "*"


def end(
    locked: LockedGame, result: str, termination: Termination, event: GameEnded, *, is_rated: bool = True
) -> None:
    """With no result, the game is cancelled. Only one in which both sides have moved can be rated."""
    game = locked.require_running()
    ended = replace(
        locked.revised(game),
        status=Status.CANCELLED if result == NO_RESULT else Status.FINISHED,
        result=result,
        termination=termination.value,
        rated=is_rated and game.rated and result != NO_RESULT and all(map(game.has_moved, Side)),
        barred=(),
        offer=None,
    )
    locked.drop_lines()
    locked.save(ended, event)


def resign(locked: LockedGame, side: Side) -> None:
    if locked.game.has_moved(side):
        end(locked, side.other.wins, Termination.RESIGNATION, GameEnded(Ending.RESIGNED, side))
    elif locked.game.tournament_id:
        end(locked, side.other.wins, Termination.RESIGNATION, GameEnded(Ending.WITHDREW, side))
    else:
        end(locked, NO_RESULT, Termination.CANCELLED, GameEnded(Ending.WITHDREW, side))


def decide(locked: LockedGame, result: str) -> None:
    """For the operator."""
    if result == NO_RESULT:
        end(locked, result, Termination.CANCELLED, GameEnded(Ending.CANCELLED))
    else:
        end(locked, result, Termination.ADJUDICATION, GameEnded(Ending.DECIDED))


def end_for_tournament(locked: LockedGame, result: str, why: EndedByTournament) -> None:
    """Someone who leaves a tournament resigns the games that they have moved in, and forfeits the others."""
    if result == NO_RESULT:
        termination = Termination.CANCELLED
    elif why.side is None:
        termination = Termination.ADJUDICATION
    elif why.cause is Cause.LEFT and locked.game.has_moved(why.side):
        termination = Termination.RESIGNATION
    else:
        termination = Termination.FORFEIT
    locked.tell(why)
    is_rated = why.cause in (Cause.LEFT, Cause.SCORED)
    end(locked, result, termination, GameEnded(Ending.BY_TOURNAMENT), is_rated=is_rated)


def end_if_late(locked: LockedGame) -> bool:
    """End a game whose time had run out when the present mail arrived, unless that takes a claim."""
    game = locked.game
    takes_a_claim = game.is_soft and game.has_moved(game.position.side)
    if takes_a_claim or not locked.has_run_out(locked.arrived):
        return False
    _time_out(locked)
    return True


def claim(locked: LockedGame, side: Side) -> None:
    game = locked.require_running()
    time = clocks.allowance(game)
    if not game.clock or time is None:
        raise NoClockRuns
    if game.position.side is side:
        raise OwnClockRuns
    if not locked.has_run_out(locked.arrived):
        deadline = locked.stopwatch.when_spent(time)
        raise ClockNotRunOut(game.to_move.name, deadline) if deadline >= locked.arrived else ClaimMustWait
    _time_out(locked)


def reopen_if_timed_out(locked: LockedGame, revision: int, since: datetime) -> None:
    """Let a game go on that ran out of time in the turn that began then, with the time that it began with."""
    game = locked.game
    running = replace(game, status=Status.RUNNING, result=NO_RESULT, termination=None)
    time = clocks.allowance(running)
    is_unplayed = game.termination in (Termination.CANCELLED, Termination.FORFEIT)
    never_moved = is_unplayed and time and game.updated_at - since > time
    if game.revision == revision + 1 and (game.termination == Termination.TIME_FORFEIT or never_moved):
        locked.save(replace(locked.revised(running), rated=game.white_rating is not None), GameReopened())


def _time_out(locked: LockedGame) -> None:
    side = locked.game.position.side
    if locked.game.has_moved(side):
        end(locked, side.other.wins, Termination.TIME_FORFEIT, GameEnded(Ending.OUT_OF_TIME, side))
    elif locked.game.tournament_id:
        end(locked, side.other.wins, Termination.FORFEIT, GameEnded(Ending.NEVER_MOVED, side))
    else:
        end(locked, NO_RESULT, Termination.CANCELLED, GameEnded(Ending.NEVER_MOVED, side))
