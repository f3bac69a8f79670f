"""What the contact has been told of, and the failed mail that is worth telling of."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from pbem.store.db.dialects import Upsert
from pbem.store.db.tables import outbox
from pbem.store.db.tables.club import alarms
from pbem.store.mail.outbox import State


class Alarm(NamedTuple):
    cause: str
    items: list[str]  # those that the contact was told of, and that are not mended yet
    sent_at: datetime


_PUT = Upsert(alarms, sets=["items", "sent_at"])


def last_sent(db: sa.Connection) -> dict[str, Alarm]:
    """By cause."""
    return {row.cause: Alarm(*row) for row in db.execute(sa.select(*alarms.c[Alarm._fields]))}


def put(db: sa.Connection, alarm: Alarm) -> None:
    _PUT.run(db, alarm._asdict())


def given_up(db: sa.Connection, most: int) -> list[int]:
    """The newest mails that failed while still with us. One to an address that does not exist has left."""
    failed = sa.select(outbox.c.id).filter_by(state=State.FAILED, left_at=None)
    return sorted(db.scalars(failed.order_by(outbox.c.id.desc()).limit(most)))
