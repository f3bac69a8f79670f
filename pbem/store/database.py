"""Connections and transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

_BUSY_SECONDS = 10


class StoreError(Exception):
    """The database cannot be used now: it is locked, full or out of reach. Trying later may work."""


class Database:
    def __init__(self, location: str | Path, busy_seconds: float = _BUSY_SECONDS) -> None:
        """`location` is a database URL, or the path of an SQLite file."""
        self._busy_seconds = busy_seconds
        # SQLite makes a waiting writer sleep and poll. Threads that queue here start at once instead.
        self._writer = threading.Lock()
        try:
            # Parameters hold keys and addresses, which must stay out of error messages and logs.
            self._engine = sa.create_engine(_url(location), hide_parameters=True, pool_size=8)
        except (sa.exc.ArgumentError, ImportError, TypeError, ValueError) as error:
            reason = (
                f"its driver is missing ({error})" if isinstance(error, ImportError) else "it is malformed"
            )
            raise StoreError(f"DATABASE_URL cannot be used: {reason}.") from None
        except OSError as error:
            raise StoreError(f"The data folder cannot be made: {error}.") from None
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        if self._is_sqlite:
            sa.event.listen(self._engine, "connect", self._configure_sqlite)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, which is on disk when the block ends."""
        if not self._writer.acquire(timeout=self._busy_seconds):
            raise StoreError("The database is busy.")
        try:
            with self._transaction("BEGIN IMMEDIATE") as connection:
                yield connection
        finally:
            self._writer.release()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                if self._is_sqlite:
                    connection.exec_driver_sql(begin)
                yield connection
        except sa.exc.DBAPIError as error:
            if not _is_outage(error):
                raise
            raise StoreError(f"The database cannot be used: {str(error.orig).splitlines()[0]}.") from None

    def _configure_sqlite(self, connection: sqlite3.Connection, _record: Any) -> None:
        connection.isolation_level = None  # the driver's own BEGIN comes too late for DDL and savepoints
        busy_timeout = f"busy_timeout={int(self._busy_seconds * 1000)}"
        for pragma in (busy_timeout, "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")
        try:
            connection.execute("PRAGMA journal_mode=WAL")
        except sqlite3.OperationalError as error:
            # This one statement does not wait for a lock. The mode is kept in the file, so it is
            # enough that the process which holds the lock is setting it.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise


@contextmanager
def savepoint(db: sa.Connection, keep: bool = True) -> Iterator[None]:
    """Undo the block's changes if it raises, or in any case if they are not to be kept."""
    with db.begin_nested() as nested:
        yield
        if not keep:
            nested.rollback()


def _url(location: str | Path) -> sa.URL:
    if isinstance(location, Path):
        # The folder holds everyone's keys.
        location.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return sa.URL.create("sqlite", database=str(location))
    url = sa.make_url(location)
    return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url


def _is_outage(error: sa.exc.DBAPIError) -> bool:
    """Tell trouble with the database from a mistake in a query, which waiting will not cure."""
    if code := getattr(error.orig, "sqlite_errorcode", None):
        return code & 0xFF not in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_TOOBIG)
    return isinstance(error, sa.exc.OperationalError) or error.connection_invalidated
