"""Gives a player time that is not a pause: by the operator's hand, or by reopening a game after a bounce.

It also tells when a player's excused time is running out.
"""

from dataclasses import replace
from datetime import datetime, timedelta

from notation import Side
from pbem.play.accounts import players
from pbem.play.clocks import clocks, credits
from pbem.play.clocks.credits import Cause
from pbem.play.events import Refusal, template
from pbem.play.games import games, ratings
from pbem.play.games.events import ExcuseUsedUp, GameReopened, TimeGiven
from pbem.play.games.games import StoredGame, Termination
from pbem.play.referee.endings import NO_RESULT
from pbem.play.referee.locked import LockedGame

# The shares of the limit on excused time at which the contact is told, and then the players.
_WARNINGS = (0.5, 1.0)


class NoClockToAddTo(Refusal):
    name: str
    number: int
    sentence = template("{name} has no clock in game {number}.")


def give(locked: LockedGame, side: Side, time: timedelta) -> None:
    """Puts more time on a side's clock. On a soft clock that has run out, it counts from now."""
    game, player = locked.require_running(), locked.game.player(side)
    if not game.clock or player.is_program:
        raise NoClockToAddTo(player.name, game.id)
    is_to_move = side is game.position.side
    spent = locked.stopwatch.spent_by(locked.now) if is_to_move else clocks.NO_TIME
    game = clocks.with_time(game, side, max(clocks.banked(game, side), spent) + time)
    if is_to_move:
        game = replace(game, reminded=sum(each <= spent for each in clocks.reminder_times(game)))
    credits.record(locked.db, game, player.id, Cause.OPERATOR, time, locked.now)
    locked.save(game, TimeGiven(side, time))


def warn(locked: LockedGame) -> bool:
    """Tells both players, once, when the side to move has used up its excused time.

    Returns True once, when it has used half.
    """
    game, side = locked.game, locked.game.position.side
    given = game.warnings_of(side)
    due = sum(each <= clocks.NO_TIME for each in _until_warnings(locked))
    if not any(pause.limit is not None for pause in locked.pauses):
        due = min(due, 1)  # the players need not hear of the limit until it costs time
    if due <= given:
        return False
    told = [ExcuseUsedUp(side)] if due == len(_WARNINGS) else []
    locked.save(replace(game, black_warnings=due) if side else replace(game, white_warnings=due), *told)
    return given == 0


def next_warning(locked: LockedGame) -> datetime | None:
    """Returns the soonest time at which `warn` can have something to tell, if the clock is excused now."""
    if not any(pause.limit is not None and pause.end is None for pause in locked.pauses):
        return None
    return next((locked.now + each for each in _until_warnings(locked) if each > clocks.NO_TIME), None)


def _until_warnings(locked: LockedGame) -> list[timedelta]:
    """Returns how much more excused time the side to move can use before each warning."""
    game = locked.game
    if clocks.allowance(game) is None:
        return []
    limit, left = clocks.excuse_limit(game), clocks.excuse_left(game)
    used = limit - left + locked.stopwatch.excused_by(locked.now)
    return [share * limit - used for share in _WARNINGS]


def was_lost_on_time(game: StoredGame, revision: int, since: datetime) -> bool:
    """Returns whether a game ended on time in the turn at `revision`, whose mail was queued at `since`."""
    time = clocks.allowance(_running(game))
    is_unplayed = game.termination in (Termination.CANCELLED, Termination.FORFEIT)
    never_moved = is_unplayed and time is not None and game.updated_at - since > time
    return game.revision == revision + 1 and (game.termination == Termination.TIME_FORFEIT or never_moved)


def objections_to_reopening(locked: LockedGame) -> list[str]:
    """Returns the core's reasons, for the operator, why a bounce may not undo a game's loss on time."""
    db, game, loser = locked.db, locked.game, locked.game.to_move
    opponent = game.opponent_of(loser)
    given = [each.cause for each in credits.of_game(db, game) if each.player_id == loser.id]
    reasons = {
        "a bounce has reopened it before": Cause.REOPENED in given,
        "its player has had all the time that bounces can give": not clocks.excuse_left(game),
        "the opponent has no account": not (opponent.is_program or players.addresses_of(db, opponent)),
    }
    return [reason for reason, holds in reasons.items() if holds]


def reopen(locked: LockedGame) -> None:
    """Lets a game that was lost on time go on. That turn gets its time again, as far as the limit allows."""
    ended = locked.game
    game = replace(locked.revised(_running(ended)), rated=ended.terms.rated)
    time = min(clocks.allowance(game) or clocks.NO_TIME, clocks.excuse_left(game))
    game = clocks.with_excused(clocks.with_time(game, game.position.side, time), time)
    credits.record(locked.db, game, game.to_move.id, Cause.REOPENED, time, locked.now)
    locked.save(game, GameReopened())
    locked.forget_pauses()
    if ended.rated:
        ratings.unrate(locked.db, game)


def _running(game: StoredGame) -> StoredGame:
    return replace(game, status=games.Status.RUNNING, result=NO_RESULT, termination=None)
