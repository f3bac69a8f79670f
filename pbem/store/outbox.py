"""Mail to send. A row holds all that it reports, because it is drawn later."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from pbem.store import keys
from pbem.store.keys import Key
from pbem.store.tables import outbox

GIVE_UP_AFTER = timedelta(days=5)


class State(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    FAILED = "failed"


@dataclass(frozen=True)
class QueuedMail:
    id: int
    key: Key
    thread: list[str]
    notice: dict[str, Any]
    attempts: int
    queued_at: datetime
    give_up_at: datetime


def add(db: sa.Connection, key: Key, notice: dict[str, Any], now: datetime) -> None:
    row = {"key_id": key.id, "folded_address": key.address.lower(), "notice": notice}
    db.execute(outbox.insert(), row | {"queued_at": now} | fresh_start(now))


def fresh_start(now: datetime) -> dict[str, Any]:
    return {"state": State.WAITING, "attempts": 0, "due_at": now, "give_up_at": now + GIVE_UP_AFTER}


def next_due(db: sa.Connection, now: datetime) -> QueuedMail | None:
    """A mail that is due and has none waiting before it for the same address. Retries come last."""
    firsts = (
        sa.select(sa.func.min(outbox.c.id))
        .where(outbox.c.state == State.WAITING)
        .group_by(outbox.c.folded_address)
    )
    query = outbox.select().where(outbox.c.id.in_(firsts), outbox.c.due_at <= now)
    row = db.execute(query.order_by(outbox.c.attempts, outbox.c.id).limit(1)).first()
    return _load(db, row) if row else None


def get(db: sa.Connection, number: int) -> QueuedMail:
    return _load(db, db.execute(outbox.select().where(outbox.c.id == number)).one())


def _load(db: sa.Connection, row: sa.Row[Any]) -> QueuedMail:
    key = keys.get(db, row.key_id)
    return QueuedMail(
        row.id, key, keys.thread(db, key), row.notice, row.attempts, row.queued_at, row.give_up_at
    )


def record_attempt(
    db: sa.Connection, mail: QueuedMail, state: State, due_at: datetime, note: str | None
) -> None:
    update = outbox.update().where(outbox.c.id == mail.id)
    db.execute(update.values(state=state, due_at=due_at, note=note, attempts=mail.attempts + 1))


def has_waiting(db: sa.Connection) -> bool:
    return db.scalar(sa.select(outbox.c.id).where(outbox.c.state == State.WAITING).limit(1)) is not None
