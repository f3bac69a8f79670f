"""How often something has happened, over all processes and restarts."""

import sqlalchemy as sa

from pbem.store.tables import counters
from pbem.store.upsert import Tally

REFUSALS, BOUNCES = "refusals", "bounces"

_ADD = Tally(counters, "value")


def add_one(db: sa.Connection, name: str) -> None:
    _ADD.add(db, [{"name": name, "value": 1}])


def get(db: sa.Connection, name: str) -> int:
    return db.scalar(sa.select(counters.c.value).where(counters.c.name == name)) or 0
