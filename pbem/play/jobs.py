"""Stores and runs jobs: work that is due at some time. One that crashes is retried, and holds up no other."""

import logging
from collections.abc import Callable, Mapping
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
    sa.Index(None, "kind", "due_at"),
)


@dataclass(frozen=True)
class Job:
    kind: str
    subject_id: int
    due_at: datetime | None  # None once it has failed for good
    attempts: int = 0
    error: str | None = None  # of the last attempt

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.subject_id}"


_SCHEDULE = Upsert(JOBS, sets=["due_at", "attempts", "error"])
_CANCEL = JOBS.delete().filter_by(kind=sa.bindparam("of_kind"), subject_id=sa.bindparam("subject"))
_DUE = (
    JOBS.select()
    .where(JOBS.c.kind.in_(sa.bindparam("kinds")), JOBS.c.due_at <= sa.bindparam("now"))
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
# The last attempt comes after about an hour and a half.
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=10), timedelta(hours=2)

# Does a job, given its subject's number. It must be safe to run twice, as its worker may die at any point.
Handler = Callable[[int], None]

log = logging.getLogger(__name__)


class JobError(Exception):
    """A job's failure whose text holds no key and no address, so that it may be shown to the operator."""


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
            self._record_failure(due, due.error or "Its worker stopped during each attempt.")
        elif job := self._take(due):
            self._run(job)
        return True

    def _take(self, due: Job) -> Job | None:
        """Claims a job by setting its next attempt, which then comes even if this worker dies."""
        attempts = due.attempts + 1
        next_attempt = self._clock() + retry_pause(attempts, _FIRST_PAUSE, _LONGEST_PAUSE)
        with self._database.write() as db:
            return change(db, due, next_attempt, attempts, due.error)

    def _run(self, job: Job) -> None:
        try:
            self._handlers[job.kind](job.subject_id)
        except (JobError, StoreError) as error:
            self._record_failure(job, str(error))
        except Exception as error:
            self._record_failure(job, without_secrets(error))
        else:
            with self._database.write() as db:
                db.execute(JOBS.delete().where(*_unchanged(job)))  # it stays if it was scheduled anew

    def _record_failure(self, job: Job, error: str) -> None:
        gives_up = job.attempts >= MOST_ATTEMPTS
        outlook = "has failed; see `pbem jobs list`" if gives_up else "will be tried again"
        log.error("Job %s %s: %s", job.name, outlook, error)
        with self._database.write() as db:
            change(db, job, None if gives_up else job.due_at, job.attempts, error)
