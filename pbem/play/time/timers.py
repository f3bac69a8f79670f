"""The jobs that are due because time passes: reminders, timeouts, digests, and whatever lapses."""

from collections.abc import Callable

from pbem.clock import Clock
from pbem.play.actions import digests, matchmaking, playing, tournaments
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.jobs import Handler, JobRunner
from pbem.store import Database
from pbem.store.play.jobs import Kind


def runner(database: Database, clock: Clock) -> JobRunner:
    def in_a_transaction(action: Callable[[UnitOfWork, int], None]) -> Handler:
        def handle(number: int) -> None:
            with database.write() as db:
                work = UnitOfWork(db, clock())
                action(work, number)
                work.announce()

        return handle

    actions = {
        Kind.CLOCK: playing.check_clock,
        Kind.INVITATION: matchmaking.lapse_invitation,
        Kind.SEEK: matchmaking.lapse_seek,
        Kind.DIGEST: digests.send_daily,
        Kind.TOURNAMENT: tournaments.attend,
    }
    return JobRunner(database, clock, {kind: in_a_transaction(action) for kind, action in actions.items()})
