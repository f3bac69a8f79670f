"""Ends games: by the rules, by resignation and on time."""

from dataclasses import replace
from datetime import datetime

from notation import Side
from notation.messages import Message, msg
from pbem.play import times
from pbem.play.clocks import clocks
from pbem.play.events import Refusal, template
from pbem.play.games import games, ratings
from pbem.play.games.events import Ending, GameEnded, GameReopened, RatingsChanged
from pbem.play.games.games import Termination
from pbem.play.referee.locked import LockedGame


class NoClockRuns(Refusal):
    sentence = template("No clock is running in this game, so there is no win to claim.")


class OwnClockRuns(Refusal):
    sentence = template("It is your own turn, so your opponent's clock is not running.")


class ClockNotRunOut(Refusal):
    name: str
    deadline: datetime

    def explain(self) -> Message:
        return msg(
            "{name}'s clock has not run out. It does on {deadline}.",
            name=self.name,
            deadline=times.moment(self.deadline),
        )


class ClaimMustWait(Refusal):
    sentence = template(
        "Mail that came in time may still be on its way through this server, so no claim counts "
        "yet. You will get a mail when one does."
    )


NO_RESULT = "*"


def end(
    locked: LockedGame, result: str, termination: Termination, event: GameEnded, *, is_rated: bool = True
) -> None:
    """Ends a running game with a result, or cancels it with `*`.

    It is rated only if both sides have moved.
    """
    game = locked.require_running()
    ended = replace(
        locked.revised(game),
        status=games.Status.CANCELLED if result == NO_RESULT else games.Status.FINISHED,
        result=result,
        termination=termination.value,
        rated=is_rated and game.rated and result != NO_RESULT and all(map(game.has_moved, Side)),
        barred=(),
        offer=None,
    )
    locked.drop_lines()
    locked.save(ended, event)
    if ended.rated:
        locked.tell(RatingsChanged(*ratings.rate(locked.db, ended)))


def resign(locked: LockedGame, side: Side) -> None:
    """Ends a game as a side's loss.

    Before their first turn it is cancelled instead, except in a competition.
    """
    if locked.game.has_moved(side):
        end(locked, side.other.wins, Termination.RESIGNATION, GameEnded(Ending.RESIGNED, side))
    elif locked.game.topic:
        end(locked, side.other.wins, Termination.RESIGNATION, GameEnded(Ending.WITHDREW, side))
    else:
        end(locked, NO_RESULT, Termination.CANCELLED, GameEnded(Ending.WITHDREW, side))


def end_if_late(locked: LockedGame) -> bool:
    """Ends a game whose time had run out when the present mail arrived, and returns whether it did.

    A game with a soft clock is left for the opponent to claim.
    """
    game = locked.game
    takes_a_claim = game.is_soft and game.has_moved(game.position.side)
    if takes_a_claim or not locked.has_run_out(locked.arrived):
        return False
    _time_out(locked)
    return True


def claim(locked: LockedGame, side: Side) -> None:
    """Ends a game as a side's win on time. Raises a `Refusal` unless the opponent's clock has run out."""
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
    """Reopens a game if it ended on time in the turn at `revision`, and gives that turn its time again.

    `since` is when the mail that announced that turn was queued.
    """
    game = locked.game
    running = replace(game, status=games.Status.RUNNING, result=NO_RESULT, termination=None)
    time = clocks.allowance(running)
    is_unplayed = game.termination in (Termination.CANCELLED, Termination.FORFEIT)
    never_moved = is_unplayed and time and game.updated_at - since > time
    if game.revision == revision + 1 and (game.termination == Termination.TIME_FORFEIT or never_moved):
        locked.save(replace(locked.revised(running), rated=game.terms.rated), GameReopened())
        if game.rated:
            ratings.unrate(locked.db, locked.game)


def _time_out(locked: LockedGame) -> None:
    side = locked.game.position.side
    if locked.game.has_moved(side):
        end(locked, side.other.wins, Termination.TIME_FORFEIT, GameEnded(Ending.OUT_OF_TIME, side))
    elif locked.game.topic:
        end(locked, side.other.wins, Termination.FORFEIT, GameEnded(Ending.NEVER_MOVED, side))
    else:
        end(locked, NO_RESULT, Termination.CANCELLED, GameEnded(Ending.NEVER_MOVED, side))
