"""Work that is due at some time: one row for each kind and subject."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa

from pbem.store.db.dialects import Upsert
from pbem.store.db.tables import jobs


class Kind(StrEnum):
    CLOCK = "clock"  # a game's next reminder or timeout
    BOT = "bot"  # the bot's turn in a game
    INVITATION = "invitation"  # that is to lapse
    SEEK = "seek"  # likewise
    DIGEST = "digest"  # a player's daily mail
    TOURNAMENT = "tournament"  # what is due in one
    REVIEW = "review"  # of a game that has ended
    HINT = "hint"  # in a game against the bot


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


_SCHEDULE = Upsert(jobs, sets=["due_at", "attempts", "error"])
_CANCEL = jobs.delete().filter_by(kind=sa.bindparam("of_kind"), subject_id=sa.bindparam("subject"))
_DUE = (
    jobs.select()
    .where(jobs.c.kind.in_(sa.bindparam("kinds")), jobs.c.due_at <= sa.bindparam("now"))
    .order_by(jobs.c.due_at, jobs.c.subject_id)
    .limit(1)
)


def schedule(db: sa.Connection, kind: str, subject_id: int, due_at: datetime | None) -> None:
    """Replace any such job, failed or not. With no time, there is none to do."""
    if due_at:
        _SCHEDULE.run(db, vars(Job(kind, subject_id, due_at)))
    else:
        db.execute(_CANCEL, {"of_kind": kind, "subject": subject_id})


def next_due(db: sa.Connection, kinds: Collection[Kind], now: datetime) -> Job | None:
    row = db.execute(_DUE, {"kinds": list(kinds), "now": now}).first()
    return Job(*row) if row else None


def change(
    db: sa.Connection, job: Job, due_at: datetime | None, attempts: int, error: str | None
) -> Job | None:
    """None if it is no longer as it was read: another worker has taken it, or it was scheduled anew."""
    update = jobs.update().where(*_unchanged(job)).values(due_at=due_at, attempts=attempts, error=error)
    return (
        replace(job, due_at=due_at, attempts=attempts, error=error) if db.execute(update).rowcount else None
    )


def finish(db: sa.Connection, job: Job) -> None:
    """Remove it, unless it was scheduled anew."""
    db.execute(jobs.delete().where(*_unchanged(job)))


def with_errors(db: sa.Connection) -> list[Job]:
    """Those that are being retried, and those that have failed for good."""
    query = jobs.select().where(jobs.c.error.is_not(None)).order_by(*jobs.primary_key)
    return [Job(*row) for row in db.execute(query)]


def _unchanged(job: Job) -> list[sa.ColumnElement[bool]]:
    return [jobs.c[name] == getattr(job, name) for name in ("kind", "subject_id", "due_at", "attempts")]
