"""A site for a real server. Its export of records has no end, and each look at its clock is a day later."""

from datetime import UTC, datetime, timedelta
from itertools import count, repeat

from pbem.features.archive import exporting
from pbem.web import create_app


def app():
    days = count()
    exporting.export_text = lambda *_: repeat("x" * 1_000_000)
    return create_app(clock=lambda: datetime(2026, 1, 1, tzinfo=UTC) + timedelta(next(days)))
