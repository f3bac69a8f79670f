"""Lists, retries and drops the mail in the inbox and the outbox, for the operator."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from pbem.play.clocks import pauses
from pbem.play.clocks.credits import CREDITS, IS_CURRENT, Cause
from pbem.play.clocks.pauses import PauseCause
from pbem.play.queues import delays, inbox, outbox
from pbem.play.queues.inbox import INBOX
from pbem.play.queues.outbox import OUTBOX

IN, OUT = "in", "out"
NEEDING_ATTENTION = (inbox.State.WAITING.value, inbox.State.SET_ASIDE.value, outbox.State.FAILED.value)


@dataclass(frozen=True)
class QueueItem:
    direction: str
    number: int
    state: str
    since: datetime
    address: str
    note: str | None

    @property
    def name(self) -> str:
        return f"{self.direction}-{self.number}"


def _query(direction: str) -> tuple[sa.Table, sa.Select[Any]]:
    table = INBOX if direction == IN else OUTBOX
    since, address = ("arrived_at", "sender") if direction == IN else ("queued_at", "folded_address")
    return table, sa.select(table.c.id, table.c.state, table.c[since], table.c[address], table.c.note)


def items(db: sa.Connection, states: Collection[str], limit: int) -> list[QueueItem]:
    """Returns the newest `limit` mails of both queues that are in one of the states, oldest first."""
    found: list[QueueItem] = []
    for direction in (IN, OUT):
        table, query = _query(direction)
        rows = db.execute(query.where(table.c.state.in_(states)).order_by(table.c.id.desc()).limit(limit))
        found += [QueueItem(direction, *list(row)) for row in rows]
    return sorted(found, key=lambda item: (item.since, item.direction, item.number))[-limit:]


def bounced(db: sa.Connection) -> list[QueueItem]:
    """Returns the mails that were sent again after a bounce, and whose readers have yet to move."""
    gave_time = sa.select(CREDITS.c.mail_id).where(CREDITS.c.cause == Cause.BOUNCED, IS_CURRENT)
    query = _query(OUT)[1].where(OUTBOX.c.id.in_(gave_time), OUTBOX.c.state == outbox.State.SENT)
    found = (QueueItem(OUT, *list(row)) for row in db.execute(query.order_by(OUTBOX.c.id)))
    return [replace(item, state="sent again") for item in found]


def find(db: sa.Connection, direction: str, number: int) -> QueueItem | None:
    table, query = _query(direction)
    row = db.execute(query.where(table.c.id == number)).first()
    return QueueItem(direction, *list(row)) if row else None


def raw_mail(db: sa.Connection, item: QueueItem) -> bytes:
    raw: bytes = db.execute(sa.select(INBOX.c.raw).where(INBOX.c.id == item.number)).scalar_one()
    return raw


def retry(db: sa.Connection, item: QueueItem, now: datetime) -> None:
    table, _ = _query(item.direction)
    fresh = (
        {"state": inbox.State.WAITING, "fingerprint": None}
        if item.direction == IN
        else outbox.fresh_start(now)
    )
    # A worker may be finishing this very mail, which must then stay finished.
    db.execute(
        table.update().where(table.c.id == item.number, table.c.state.in_(NEEDING_ATTENTION)).values(**fresh)
    )
    if item.direction == IN:
        delays.stop_waiting(db, now)


def drop(db: sa.Connection, item: QueueItem, now: datetime) -> bool:
    """Gives up on a mail that is set aside or has failed. Returns False if it is in any other state."""
    table, _ = _query(item.direction)
    stuck = (table.c.id == item.number, table.c.state.in_([inbox.State.SET_ASIDE, outbox.State.FAILED]))
    dropped = (
        {"state": inbox.State.HANDLED}
        if item.direction == IN
        else {"state": outbox.State.DROPPED, "left_at": now}
    )
    done = db.execute(table.update().where(*stuck).values(note="dropped by the operator", **dropped))
    delays.stop_waiting(db, now)
    return bool(done.rowcount)


def totals(db: sa.Connection) -> dict[tuple[str, str], tuple[int, datetime | None]]:
    """Returns the count of mails and the oldest one's time, for each queue and state that needs attention."""
    found = {}
    for direction, states in ((IN, ("waiting", "set aside")), (OUT, ("waiting", "failed"))):
        table, query = _query(direction)
        summary = sa.select(sa.func.count(), sa.func.min(query.selected_columns[2]))
        for state in states:
            count, since = db.execute(summary.where(table.c.state == state)).one()
            found[direction, state] = (count, since)
    return found


STUCK_AFTER = timedelta(hours=1)


def stuck_since(db: sa.Connection, now: datetime) -> datetime | None:
    """Returns since when mail has waited to be fetched, handled or sent, or None if that is under an hour.

    Mail that has failed or is set aside does not count: it waits for the operator, and holds up no other.
    """
    queued = totals(db)
    times = (
        pauses.last_seen(db).get(PauseCause.IMAP),
        queued[IN, inbox.State.WAITING][1],
        queued[OUT, outbox.State.WAITING][1],
    )
    return min((since for since in times if since and now - since >= STUCK_AFTER), default=None)
