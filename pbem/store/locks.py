"""Named locks, for what no one row stands for. SQLite has one writer at a time, and needs none."""

from zlib import crc32

import sqlalchemy as sa

_HOLD = sa.select(sa.func.pg_advisory_xact_lock(sa.bindparam("number", type_=sa.BigInteger)))


def hold(db: sa.Connection, name: str) -> None:
    """Wait for a lock, and keep it until the transaction ends."""
    if db.dialect.name == "postgresql":
        db.execute(_HOLD, {"number": crc32(name.encode())})
