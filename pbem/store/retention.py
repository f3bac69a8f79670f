"""Erases mail that has been dealt with."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from pbem.store import inbox, outbox, tables

KEPT_FOR = timedelta(days=30)
ERASED_MAIL: dict[str, object] = {
    "state": inbox.State.ERASED,
    "raw": b"",
    "sender": "",
    "recipients": [],
    "author": None,
    "message_id": None,
}
ERASED_REQUEST = {"commands": [], "shown": [], "display_name": "", "is_open": False}
_BATCH = 200


def erase_old_mail(db: sa.Connection, now: datetime) -> bool:
    """Erase some of it, so that the transaction stays short. False if none was left."""
    cutoff, received, sent, requests = now - KEPT_FOR, tables.inbox, tables.outbox, tables.requests

    def old(table: sa.Table, *conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
        return table.c.id.in_(sa.select(table.c.id).where(*conditions).limit(_BATCH))

    statements: list[sa.Update | sa.Delete] = [
        # The fingerprint stays, so that even a very late second delivery does nothing.
        received.update()
        .where(old(received, received.c.state == inbox.State.HANDLED, received.c.arrived_at < cutoff))
        .values(ERASED_MAIL),
        sent.delete().where(old(sent, sent.c.state == outbox.State.SENT, sent.c.due_at < cutoff)),
        requests.update()
        .where(old(requests, requests.c.created_at < cutoff, sa.cast(requests.c.commands, sa.Text) != "[]"))
        .values(ERASED_REQUEST),
        tables.tallies.delete().where(old(tables.tallies, tables.tallies.c.used_at < cutoff)),
    ]
    return sum(db.execute(statement).rowcount for statement in statements) > 0
