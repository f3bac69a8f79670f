"""Stores and runs jobs: work that is due at some time. One that crashes is retried, and holds up no other."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import sqlalchemy as sa

from pbem.clock import Clock, retry_pause
from pbem.db import Database, StoreError
from pbem.db.columns import Moment, metadata, required
from pbem.db.dialects import Upsert
from pbem.faults import without_secrets

JOBS = sa.Table(
    "jobs",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("subject_id", sa.Integer, primary_key=True, autoincrement=False),  # such as a game
    sa.Column("due_at", Moment),  # none once it has failed for good
    required("attempts", sa.Integer),
    sa.Column("error", sa.Text),
    sa.Column("leased_until", Moment),  # no other worker takes it before then, even if it is scheduled anew
    sa.Index(None, "kind", "due_at"),
)


@dataclass(frozen=True)
class Job:
    kind: str
    subject_id: int
    due_at: datetime | None  # None once it has failed for good
    attempts: int = 0
    error: str | None = None  # of the last attempt
    leased_until: datetime | None = None

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.subject_id}"


_SCHEDULE = Upsert(JOBS, sets=["due_at", "attempts", "error"])
_CANCEL = JOBS.delete().filter_by(kind=sa.bindparam("of_kind"), subject_id=sa.bindparam("subject"))
_NOW = sa.bindparam("now", type_=Moment)
_IS_FREE = JOBS.c.leased_until.is_(None) | (JOBS.c.leased_until <= _NOW)
_DUE = (
    JOBS.select()
    .where(JOBS.c.kind.in_(sa.bindparam("kinds")), JOBS.c.due_at <= _NOW, _IS_FREE)
    .order_by(JOBS.c.due_at, JOBS.c.subject_id)
    .limit(1)
)


def schedule(db: sa.Connection, kind: str, subject_id: int, due_at: datetime | None) -> None:
    """Sets when the job of a kind and subject is due, replacing any earlier one.

    A time of None cancels it.
    """
    if due_at:
        _SCHEDULE.run(db, vars(Job(kind, subject_id, due_at)))
    else:
        db.execute(_CANCEL, {"of_kind": kind, "subject": subject_id})


def change(
    db: sa.Connection, job: Job, due_at: datetime | None, attempts: int, error: str | None
) -> Job | None:
    """Updates a job and returns it, or returns None if its row has changed since it was read.

    That happens when another worker has taken it, or it was scheduled anew.
    """
    update = JOBS.update().where(*_unchanged(job)).values(due_at=due_at, attempts=attempts, error=error)
    return (
        replace(job, due_at=due_at, attempts=attempts, error=error) if db.execute(update).rowcount else None
    )


def with_errors(db: sa.Connection) -> list[Job]:
    """Returns the jobs whose last attempt failed, whether or not they will be retried."""
    query = JOBS.select().where(JOBS.c.error.is_not(None)).order_by(*JOBS.primary_key)
    return [Job(*row) for row in db.execute(query)]


def _unchanged(job: Job) -> list[sa.ColumnElement[bool]]:
    """Returns the SQL conditions that match a job's row only while that is as it was read."""
    return [JOBS.c[name] == getattr(job, name) for name in ("kind", "subject_id", "due_at", "attempts")]


MOST_ATTEMPTS = 10
LEASE = timedelta(seconds=10)
RENEWAL_SECONDS = 2.0
# The last attempt comes after about an hour and a half.
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=10), timedelta(hours=2)

# Does a job, given its subject's number. It must be safe to run twice, as its worker may die at any point.
Handler = Callable[[int], None]

log = logging.getLogger(__name__)


class JobError(Exception):
    """A job's failure whose text holds no key and no address, so that it may be shown to the operator."""


class _Lease:
    """One worker's hold on a job. It runs out soon after that worker dies."""

    def __init__(self, database: Database, clock: Clock, job: Job) -> None:
        self._database, self._clock, self._job = database, clock, job
        self._until = job.leased_until

    def end_at(self, db: sa.Connection, until: datetime | None) -> None:
        """Sets the lease's end, unless it has run out and another worker has taken the job."""
        ours = JOBS.update().filter_by(kind=self._job.kind, subject_id=self._job.subject_id)
        db.execute(ours.filter_by(leased_until=self._until).values(leased_until=until))

    @contextmanager
    def renewed(self) -> Iterator[None]:
        """Keeps renewing the lease from a thread, for as long as the block runs."""
        is_done = threading.Event()
        renewing = threading.Thread(target=self._renew_until, args=[is_done], name="lease", daemon=True)
        renewing.start()
        try:
            yield
        finally:
            is_done.set()
            renewing.join()

    def _renew_until(self, is_done: threading.Event) -> None:
        while not is_done.wait(RENEWAL_SECONDS):
            with suppress(StoreError):  # the next renewal may still be in time
                with self._database.write() as db:
                    self.end_at(db, until := self._clock() + LEASE)
                self._until = until


class JobRunner:
    def __init__(self, database: Database, clock: Clock, handlers: Mapping[str, Handler]) -> None:
        self._database = database
        self._clock = clock
        self._handlers = handlers

    def run_next(self) -> bool:
        """Runs the job that has been due for longest. Returns False if none is due."""
        with self._database.peek() as db:
            row = db.execute(_DUE, {"kinds": list(self._handlers), "now": self._clock()}).first()
        if row is None:
            return False
        due = Job(*row)
        if due.attempts >= MOST_ATTEMPTS:
            with self._database.write() as db:
                _record_failure(db, due, due.error or "Its worker stopped during each attempt.")
        elif job := self._take(due):
            self._run(job)
        return True

    def _take(self, due: Job) -> Job | None:
        """Leases a job and sets its next attempt, which then comes even if this worker dies."""
        attempts, now = due.attempts + 1, self._clock()
        next_attempt = now + retry_pause(attempts, _FIRST_PAUSE, _LONGEST_PAUSE)
        until = now + LEASE
        taken = JOBS.update().values(due_at=next_attempt, attempts=attempts, leased_until=until)
        with self._database.write() as db:
            is_ours = db.execute(taken.where(*_unchanged(due), _IS_FREE), {"now": now}).rowcount
        return replace(due, due_at=next_attempt, attempts=attempts, leased_until=until) if is_ours else None

    def _run(self, job: Job) -> None:
        lease, error = _Lease(self._database, self._clock, job), None
        try:
            with lease.renewed():
                self._handlers[job.kind](job.subject_id)
        except (JobError, StoreError) as failure:
            error = str(failure)
        except Exception as failure:
            error = without_secrets(failure)
        with self._database.write() as db:
            if error is None:
                db.execute(JOBS.delete().where(*_unchanged(job)))  # it stays if it was scheduled anew
            else:
                _record_failure(db, job, error)
            lease.end_at(db, None)


def _record_failure(db: sa.Connection, job: Job, error: str) -> None:
    gives_up = job.attempts >= MOST_ATTEMPTS
    outlook = "has failed; see `pbem jobs list`" if gives_up else "will be tried again"
    log.error("Job %s %s: %s", job.name, outlook, error)
    change(db, job, None if gives_up else job.due_at, job.attempts, error)
