"""Mail to send. A row holds all that it reports, because it is drawn later."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from pbem.store import keys
from pbem.store.keys import Key
from pbem.store.tables import outbox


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


def add(db: sa.Connection, key: Key, notice: dict[str, Any], now: datetime) -> None:
    row = {"key_id": key.id, "folded_address": key.address.lower(), "notice": notice}
    db.execute(
        outbox.insert(), row | {"state": State.WAITING, "attempts": 0, "queued_at": now, "due_at": now}
    )


def next_due(db: sa.Connection, now: datetime) -> QueuedMail | None:
    """The oldest mail that is due and has none waiting before it for the same address."""
    firsts = (
        sa.select(sa.func.min(outbox.c.id))
        .where(outbox.c.state == State.WAITING)
        .group_by(outbox.c.folded_address)
    )
    query = outbox.select().where(outbox.c.id.in_(firsts), outbox.c.due_at <= now)
    row = db.execute(query.order_by(outbox.c.id).limit(1)).first()
    if row is None:
        return None
    key = keys.get(db, row.key_id)
    return QueuedMail(row.id, key, keys.thread(db, key), row.notice, row.attempts, row.queued_at)


def record_attempt(
    db: sa.Connection, mail: QueuedMail, state: State, due_at: datetime, note: str | None
) -> None:
    update = outbox.update().where(outbox.c.id == mail.id)
    db.execute(update.values(state=state, due_at=due_at, note=note, attempts=mail.attempts + 1))


def has_waiting(db: sa.Connection) -> bool:
    return db.scalar(sa.select(outbox.c.id).where(outbox.c.state == State.WAITING).limit(1)) is not None
