"""Insert or update in one statement, so that two writers cannot both insert."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite


def upsert(
    db: sa.Connection, table: sa.Table, row: Mapping[str, Any], changes: Mapping[str, Any] | None = None
) -> None:
    """`changes` is for a row that exists already, and is the whole row unless it is given."""
    insert = postgresql.insert(table) if db.dialect.name == "postgresql" else sqlite.insert(table)
    db.execute(
        insert.values(row).on_conflict_do_update(index_elements=table.primary_key, set_=changes or row)
    )
