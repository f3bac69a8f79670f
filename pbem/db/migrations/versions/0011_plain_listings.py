"""Lists each game in one row with ordinary indexes, and counts the games by month."""

from calendar import monthrange
from collections import Counter
from datetime import date
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_ALL_TIME = (0, 0)
_CATEGORIES = ("imported", "variant", "status", "result")
_FILTERED = ("last_day", *_CATEGORIES, "tournament")
_GAMES = sa.text(
    "SELECT id AS game_id, started_at, partial_date, variant, status, result, tournament_id AS tournament, "
    "CASE WHEN status <> 'running' THEN ply END AS ply, white_id, black_id, "
    "coalesce('#' || white_id, '@' || folded_white) AS white_key, white AS imported_white, "
    "coalesce('#' || black_id, '@' || folded_black) AS black_key, black AS imported_black "
    "FROM games LEFT JOIN imports ON game_id = id WHERE id > :after ORDER BY id LIMIT 5000"
).columns(started_at=sa.DateTime)


def upgrade() -> None:
    op.drop_table("listings")
    op.drop_table("listing_counts")
    listings = op.create_table(
        "listings",
        *_required(sa.Integer, "day", "game_id", "last_day"),
        sa.Column("partial_date", sa.Text),
        *_required(sa.Boolean, "imported"),
        *_required(sa.Text, "variant", "status", "result", "white_key", "black_key"),
        *(sa.Column(name, sa.Integer) for name in ("tournament", "ply", "white_id", "black_id")),
        *(sa.Column(name, sa.Text) for name in ("imported_white", "imported_black")),
        sa.PrimaryKeyConstraint("day", "game_id", name="pk_listings"),
        sqlite_with_rowid=False,
    )
    monthly_counts = op.create_table(
        "monthly_counts",
        *_required(sa.Integer, "first_day", "last_day"),
        *_required(sa.Boolean, "imported"),
        *_required(sa.Text, "variant", "status", "result"),
        *_required(sa.Integer, "games"),
        sa.PrimaryKeyConstraint("first_day", "last_day", *_CATEGORIES, name="pk_monthly_counts"),
        sqlite_with_rowid=False,
    )
    _fill(op.get_bind(), listings, monthly_counts)
    op.create_index("ix_listings_game_id", "listings", ["game_id"], unique=True)
    for name, columns in {
        "category": (*_CATEGORIES, "day", "game_id", "last_day"),
        "tournament": ("tournament", "day", "game_id"),
        "white": ("white_key", "day", "game_id", "black_key", *_FILTERED),
        "black": ("black_key", "day", "game_id", "white_key", *_FILTERED),
    }.items():
        op.create_index(f"ix_listings_{name}", "listings", list(columns))


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, autoincrement=False) for name in names]


def _fill(db: sa.Connection, listings: sa.Table, monthly_counts: sa.Table) -> None:
    counts, after = Counter[tuple[Any, ...]](), 0
    while rows := [game._asdict() for game in db.execute(_GAMES, {"after": after})]:
        for row in rows:
            first, last = _span(row.pop("started_at"), row["partial_date"])
            row.update(day=first.toordinal(), last_day=last.toordinal(), imported=row["white_id"] is None)
            if row["status"] != "running":
                month = first.replace(day=1).toordinal(), _end_of_month(last).toordinal()
                counts.update((*days, *(row[name] for name in _CATEGORIES)) for days in (month, _ALL_TIME))
        db.execute(listings.insert(), rows)
        after = rows[-1]["game_id"]
    if counts:
        db.execute(
            monthly_counts.insert(),
            [dict(zip(monthly_counts.c.keys(), (*key, games), strict=True)) for key, games in counts.items()],
        )


def _span(started: date, partial_date: str | None) -> tuple[date, date]:
    """Returns the first and the last day on which a game may have started."""
    if partial_date is None:
        return started, started
    year, _, month = partial_date.partition("-")
    return date(int(year), int(month or 1), 1), _end_of_month(date(int(year), int(month or 12), 1))


def _end_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])
