"""Backs up and restores the whole database, as one file that fits either kind of database.

The file is gzip over lines of JSON: a header, and then for each table its columns followed by its rows.
Tables are read from the database and not from our code, so a backup is restored under its own schema and then
migrated.
"""

import base64
import gzip
import json
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import groupby, islice
from typing import IO, Any

import sqlalchemy as sa

from pbem.db import schema
from pbem.db.connection import Database, StoreError

_FORMAT = "pbem backup 1"
_BATCH = 500
# A server fills these tables by only starting, so a restore may overwrite them.
_NOT_WORTH_KEEPING = ("server", "pauses")
_Codec = Callable[[Any], Any]


def write(database: Database, file: IO[bytes]) -> int:
    """Writes a consistent backup to a file while play goes on, and returns the number of rows."""
    count = 0
    with database.read() as db, gzip.GzipFile("", "wb", 4, file) as packed:

        def put(line: object) -> None:
            packed.write(json.dumps(line).encode() + b"\n")

        put({"format": _FORMAT, "schema": schema.revision(db)})
        for table in _tables(db):
            put({"table": table.name, "columns": table.c.keys()})
            encoders = [_codecs(column)[0] for column in table.c]
            query = table.select().order_by(*table.primary_key).execution_options(yield_per=_BATCH)
            for row in db.execute(query):
                put(_converted(row, encoders))
                count += 1
        put({"rows": count})
    return count


def restore(database: Database, file: IO[bytes], then: Callable[[sa.Connection], None]) -> int:
    """Loads a backup into an empty database, migrates it, and returns the number of rows.

    `then` runs last in the same transaction, so either all of it happens or nothing does.
    """
    lines = _lines(file)
    header = next(lines, None)
    if not isinstance(header, dict) or header.get("format") != _FORMAT:
        raise StoreError("The file is not a backup from this pbem or an earlier one.")
    schema.require_known(header["schema"], "backup")
    with database.write() as db:
        _clear(db)
        schema.run_migrations(db, header["schema"])
        count = _fill(db, lines)
        schema.run_migrations(db, "head")
        then(db)
    return count


def _tables(db: sa.Connection) -> list[sa.Table]:
    """Returns the tables that are in the database, each after those that it refers to."""
    found = sa.MetaData()
    found.reflect(db)
    return [table for table in found.sorted_tables if table.name != schema.VERSION_TABLE]


def _codecs(column: sa.Column[Any]) -> tuple[_Codec | None, _Codec | None]:
    """Returns the functions that turn a column's values into JSON and back, or None where none is needed."""
    if isinstance(column.type, sa.DateTime):
        return datetime.isoformat, datetime.fromisoformat
    if isinstance(column.type, sa.LargeBinary):
        return lambda data: base64.b64encode(data).decode(), base64.b64decode
    return None, None


def _converted(row: Any, codecs: list[_Codec | None]) -> list[Any]:
    return [
        codec(value) if codec and value is not None else value
        for value, codec in zip(row, codecs, strict=True)
    ]


def _lines(file: IO[bytes]) -> Iterator[Any]:
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as packed:
            yield from map(json.loads, packed)
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError):
        raise StoreError("The file is damaged, cut short or no backup. Nothing was restored.") from None


def _clear(db: sa.Connection) -> None:
    """Drops all tables. Raises `StoreError` if they hold anything of value, or are not ours."""
    tables = _tables(db)
    if tables and schema.revision(db) is None:
        raise StoreError("The database holds tables that are not pbem's. Restore into a new one.")
    for table in tables:
        if table.name not in _NOT_WORTH_KEEPING and db.execute(table.select().limit(1)).first():
            raise StoreError("The database is not empty. Restore into a new PBEM_DATA or DATABASE_URL.")
    for table in [*reversed(tables), sa.Table(schema.VERSION_TABLE, sa.MetaData())]:
        table.drop(db, checkfirst=True)


def _fill(db: sa.Connection, lines: Iterator[Any]) -> int:
    """Inserts a backup's rows and returns their number.

    Raises `StoreError` if any is missing or does not fit.
    """
    tables, count = {table.name: table for table in _tables(db)}, 0
    heading: dict[str, Any] = {}
    try:
        for is_heading, run in groupby(lines, lambda line: isinstance(line, dict)):
            if is_heading:
                *_, heading = run
                continue
            table, names = tables[heading["table"]], heading["columns"]
            decoders = [_codecs(table.c[name])[1] for name in names]
            while batch := [
                dict(zip(names, _converted(row, decoders), strict=True)) for row in islice(run, _BATCH)
            ]:
                db.execute(table.insert(), batch)
                count += len(batch)
            _count_on_from_last_id(db, table)
    except (KeyError, TypeError, ValueError, sa.exc.IntegrityError):
        heading = {}
    if heading.get("rows") != count:
        raise StoreError("The backup is incomplete or was changed. Nothing was restored.")
    return count


def _count_on_from_last_id(db: sa.Connection, table: sa.Table) -> None:
    """Moves a PostgreSQL table's id sequence past its highest id."""
    if db.dialect.name == "postgresql" and "id" in table.c:
        sequence = sa.func.pg_get_serial_sequence(table.name, "id")
        db.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))
