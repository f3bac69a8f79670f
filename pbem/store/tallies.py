"""Each use of a quota."""

from datetime import datetime

import sqlalchemy as sa

from pbem.store.tables import tallies


def count(db: sa.Connection, quota: str, holder: str, since: datetime) -> int:
    used = (tallies.c.quota == quota, tallies.c.holder == holder, tallies.c.used_at > since)
    return db.execute(sa.select(sa.func.count()).where(*used)).scalar_one()


def add(db: sa.Connection, quota: str, holder: str, now: datetime) -> None:
    db.execute(tallies.insert().values(quota=quota, holder=holder, used_at=now))
