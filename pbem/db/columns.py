"""The metadata that all tables share, and their common kinds of column."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

LARGEST_NUMBER = 2**31 - 1  # that an integer column holds


class Moment(sa.TypeDecorator[datetime]):
    """A column type for times, which stores them as UTC and returns them with that zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def serial_id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    """Returns a NOT NULL column."""
    return sa.Column(name, kind, nullable=False, **options)
