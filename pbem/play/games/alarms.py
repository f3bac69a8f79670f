"""What a game does as time passes: it reminds the side to move, and then its clock runs out."""

from dataclasses import replace
from datetime import timedelta

from pbem.play.events import Reminded, SoftClockRanOut
from pbem.play.games import endings
from pbem.play.games.locked import LockedGame
from pbem.play.time import clocks
from pbem.store.play import jobs
from pbem.store.play.jobs import Kind

LOOK_AGAIN = timedelta(seconds=10)
_GATHERED = timedelta(days=1)


def schedule(locked: LockedGame) -> None:
    """Set a game's jobs for its revision. Pauses only put an alarm off, so they count when it rings."""
    game, alarm = locked.game, clocks.next_alarm(locked.game)
    jobs.schedule(locked.db, Kind.CLOCK, game.id, None if alarm is None else game.updated_at + alarm)
    if game.level:
        is_bots_turn = game.is_running and game.to_move.is_program
        jobs.schedule(locked.db, Kind.BOT, game.id, game.updated_at if is_bots_turn else None)
    locked.timed_revision = game.revision


def ring(locked: LockedGame, joins_another: bool = False) -> None:
    """Do what is due by now, and set the next alarm.

    To join another game's reminder, one may come up to a day early, but not in the first half of its wait.
    """
    if not locked.game.is_running or endings.end_if_late(locked):
        return
    game, now, watch = locked.game, locked.now, locked.stopwatch
    side, reminders, time = game.position.side, clocks.reminder_times(game), clocks.allowance(game)
    spent = watch.spent_by(now)
    is_near = joins_another and watch.vacation_end is None
    due = sum(each <= spent + (min(_GATHERED, spent) if is_near else clocks.NO_TIME) for each in reminders)
    if game.reminded <= len(reminders) and locked.has_run_out(now):
        locked.save(replace(game, reminded=len(reminders) + 1), SoftClockRanOut(side))
    elif due > game.reminded and (time is None or spent < time):
        locked.save(
            replace(game, reminded=due), Reminded(side, time - spent if game.clock and time else spent)
        )
    alarm = clocks.next_alarm(locked.game)
    due_at = None if alarm is None else max(watch.when_spent(alarm), now + LOOK_AGAIN)
    jobs.schedule(locked.db, Kind.CLOCK, game.id, due_at)
