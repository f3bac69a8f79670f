"""How often something has happened, over all processes and restarts."""

import sqlalchemy as sa

from pbem.store.tables import counters
from pbem.store.upsert import upsert

REFUSALS, BOUNCES = "refusals", "bounces"


def add_one(db: sa.Connection, name: str) -> None:
    upsert(db, counters, {"name": name, "value": 1}, {"value": counters.c.value + 1})


def get(db: sa.Connection, name: str) -> int:
    return db.scalar(sa.select(counters.c.value).where(counters.c.name == name)) or 0
