"""Finds games in the archive."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

import sqlalchemy as sa

from pbem.store.games import GAMES, UNKNOWN_DATE, Game, Status, has_player, load
from pbem.store.tables import games, imports, players


@dataclass(frozen=True)
class Filter:
    variant: str | None = None
    player: str | None = None
    opponent: str | None = None
    result: str | None = None
    status: Status | None = None
    since: date | None = None
    until: date | None = None
    imported: bool | None = None


def newest(db: sa.Connection, wanted: Filter, limit: int, before: int | None = None) -> list[Game]:
    query = _filtered(wanted) if before is None else _filtered(wanted).where(games.c.id < before)
    return [load(row) for row in db.execute(query.order_by(games.c.id.desc()).limit(limit))]


def oldest(db: sa.Connection, wanted: Filter, limit: int, after: int = 0) -> list[Game]:
    query = _filtered(wanted).where(games.c.id > after)
    return [load(row) for row in db.execute(query.order_by(games.c.id).limit(limit))]


def count(db: sa.Connection, wanted: Filter) -> int:
    return db.execute(_filtered(wanted).with_only_columns(sa.func.count())).scalar_one()


def _has_name(folded: str, imported: bool | None) -> sa.ColumnElement[bool]:
    """An account's name means that account, and a namesake only where imported games are asked for."""
    in_import = sa.or_(imports.c.folded_white == folded, imports.c.folded_black == folded)
    account = sa.select(players.c.id).where(players.c.folded_name == folded)
    return (
        in_import
        if imported
        else sa.or_(has_player(account.scalar_subquery()), in_import & ~account.exists())
    )


def _filtered(wanted: Filter) -> sa.Select[Any]:
    query = GAMES
    for name in ("variant", "result", "status"):
        if value := getattr(wanted, name):
            query = query.where(games.c[name] == value)
    for name in filter(None, (wanted.player, wanted.opponent)):
        query = query.where(_has_name(name.casefold(), wanted.imported))
    if wanted.imported is not None:
        query = query.where(games.c.white_id.is_(None) if wanted.imported else games.c.white_id.is_not(None))
    if wanted.since:
        query = query.where(games.c.started_at >= datetime.combine(wanted.since, time.min, UTC))
    if wanted.until:
        query = query.where(games.c.started_at <= datetime.combine(wanted.until, time.max, UTC))
        query = query.where(games.c.started_at > UNKNOWN_DATE)
    return query
