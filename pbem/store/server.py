"""The few values that the server's processes keep between runs or tell each other."""

import sqlalchemy as sa

from pbem.store.tables import server
from pbem.store.upsert import upsert

SITE_URL = "site_url"
IMAP_CURSOR = "imap_cursor"

_VALUE = sa.select(server.c.value).where(server.c.name == sa.bindparam("wanted"))


def get(db: sa.Connection, name: str) -> str | None:
    value: str | None = db.scalar(_VALUE, {"wanted": name})
    return value


def put(db: sa.Connection, name: str, value: str) -> None:
    upsert(db, server, {"name": name, "value": value})
