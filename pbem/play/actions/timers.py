"""Runs the jobs that are due because time passes: reminders, timeouts, and whatever lapses."""

from functools import partial

from pbem.clock import Clock
from pbem.db import Database
from pbem.play.actions import matchmaking, playing
from pbem.play.actions.unit_of_work import Setup, Step, UnitOfWork
from pbem.play.jobs import JobRunner
from pbem.play.matchmaking import invitations, seeks
from pbem.play.referee import timers

_TIMERS: dict[str, Step] = {
    timers.JOB: playing.check_clock,
    invitations.LAPSE_JOB: matchmaking.lapse_invitation,
    seeks.LAPSE_JOB: matchmaking.lapse_seek,
}


def runner(database: Database, setup: Setup, clock: Clock) -> JobRunner:
    """Returns the runner for the core's timers and those of the features."""

    def in_a_transaction(step: Step, number: int) -> None:
        with database.write() as db:
            work = UnitOfWork(db, setup, clock())
            step(work, number)
            work.announce()

    steps = _TIMERS | {kind: step for feature in setup.features for kind, step in feature.timers.items()}
    return JobRunner(database, clock, {kind: partial(in_a_transaction, step) for kind, step in steps.items()})
