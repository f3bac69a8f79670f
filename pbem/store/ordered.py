"""A column of words as one value, since fetching a row for each would be most of a page's cost."""

from typing import Any

import sqlalchemy as sa

_SPACE: Any = sa.literal_column("' '")


def joined(number: sa.ColumnElement[int], word: sa.ColumnElement[Any]) -> sa.ColumnElement[str]:
    """SQLite promises no order within an aggregate, so each word carries its number."""
    return sa.func.aggregate_strings(sa.cast(number, sa.Text) + _SPACE + sa.cast(word, sa.Text), _SPACE)


def split(value: str | None) -> list[str]:
    """The words in the order of their numbers."""
    parts = (value or "").split()
    return [word for _, word in sorted(zip(map(int, parts[::2]), parts[1::2], strict=True))]
