"""A game's timer: a job that reminds the side to move, and then ends the game when its time has run out."""

from dataclasses import replace
from datetime import datetime, timedelta

from pbem.db import Connection
from pbem.play import jobs
from pbem.play.clocks import clocks
from pbem.play.games.events import Reminded, SoftClockRanOut
from pbem.play.referee import time_given, timeouts
from pbem.play.referee.locked import LockedGame

JOB = "clock"
LOOK_AGAIN = timedelta(seconds=10)  # the shortest wait of a timer that is put off
_MOST_EARLY = timedelta(days=1)


def schedule(locked: LockedGame) -> None:
    """Sets a game's timer for its next reminder or timeout. Pauses are taken off only once it is due."""
    game, wait = locked.game, clocks.next_timer(locked.game)
    jobs.schedule(locked.db, JOB, game.id, None if wait is None else game.updated_at + wait)


def wake(db: Connection, game_id: int, now: datetime) -> None:
    """Makes a game's timer due now, so that it works out anew when it is next needed."""
    jobs.schedule(db, JOB, game_id, now)


def check(locked: LockedGame, joins_another: bool = False) -> None:
    """Sends a game's reminder or ends it on time, if either is due, and sets its next timer.

    With `joins_another` a reminder may come up to a day early, to share a mail with another game's, but not
    in the first half of its wait.
    """
    if not locked.game.is_running or timeouts.time_out_if_late(locked):
        return
    game, now, watch = locked.game, locked.now, locked.stopwatch
    side, reminders, time = game.position.side, clocks.reminder_times(game), clocks.allowance(game)
    spent = watch.spent_by(now)
    is_near = joins_another and watch.vacation_end is None
    due = sum(each <= spent + (min(_MOST_EARLY, spent) if is_near else clocks.NO_TIME) for each in reminders)
    if game.reminded <= len(reminders) and locked.has_run_out(now):
        locked.save(replace(game, reminded=len(reminders) + 1), SoftClockRanOut(side))
    elif due > game.reminded and (time is None or spent < time):
        locked.save(
            replace(game, reminded=due), Reminded(side, time - spent if game.clock and time else spent)
        )
    timer = clocks.next_timer(locked.game)
    wanted = [None if timer is None else watch.when_spent(timer), time_given.next_warning(locked)]
    due_at = min(filter(None, wanted), default=None)
    jobs.schedule(locked.db, JOB, game.id, due_at and max(due_at, now + LOOK_AGAIN))
