"""How the core refers to something of a feature's, without knowing what it is."""

from typing import Any, NamedTuple

import sqlalchemy as sa


class Topic(NamedTuple):
    """A reference to something of a feature's, which a mail is about or a game is played for.

    Only the feature that owns the `kind` knows what the number means.
    """

    kind: str
    number: int


def number_of(topic: Topic | None, kind: str) -> int | None:
    """Returns a topic's number if it is of that kind."""
    return topic.number if topic and topic.kind == kind else None


class TopicText(sa.TypeDecorator[Topic]):
    """A column that stores a topic as its kind, a space and its number."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Topic | None, dialect: Any) -> str | None:
        return f"{value.kind} {value.number}" if value else None

    def process_result_value(self, value: str | None, dialect: Any) -> Topic | None:
        kind, _, number = (value or "").partition(" ")
        return Topic(kind, int(number)) if value else None
