"""Games and their turns."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime, time
from enum import StrEnum
from functools import cached_property
from hashlib import blake2b
from typing import Any

import sqlalchemy as sa

import notation
from notation import Position, Side
from pbem.store.players import Player
from pbem.store.tables import games, imports, players, turns

NO_ACCOUNT = 0  # the id of an imported game's players
UNKNOWN_DATE = datetime.min.replace(tzinfo=UTC)


class Status(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"
    UNFINISHED = "unfinished"  # imported with no result


@dataclass(frozen=True, kw_only=True)
class Game:
    """Waiting mail holds a copy of this, so a new field needs a default."""

    id: int = 0
    variant: str
    white: Player
    black: Player
    rated: bool
    dice: str | None = None
    start_fen: str
    previous_fen: str | None = None
    fen: str
    ply: int = 0
    revision: int = 0
    last_turn_key: int | None = None  # the key that played the last turn, until the revision rises again
    revertible: bool = False
    barred: tuple[str, ...] = ()  # reverted turns of the side whose turn does not stand yet
    status: Status = Status.RUNNING
    result: str = "*"
    termination: str | None = None
    started_at: datetime
    updated_at: datetime

    @cached_property
    def position(self) -> Position:
        return notation.position(self.variant, self.fen)

    @property
    def start(self) -> Position:
        return notation.position(self.variant, self.start_fen)

    @property
    def rules(self) -> notation.Game:
        return notation.GAMES[self.variant]

    @property
    def is_running(self) -> bool:
        return self.status is Status.RUNNING

    @property
    def is_imported(self) -> bool:
        return self.white.id == NO_ACCOUNT

    @property
    def day(self) -> date | None:
        """When it started, if that is known."""
        return None if self.started_at == UNKNOWN_DATE else self.started_at.date()

    @property
    def to_move(self) -> Player:
        return self.player(self.position.side)

    def player(self, side: Side) -> Player:
        return self.black if side else self.white

    def side_of(self, player: Player) -> Side:
        """Raises `ValueError` for anyone who does not play in this game."""
        return Side([self.white.id, self.black.id].index(player.id))

    def opponent_of(self, player: Player) -> Player:
        return self.player(self.side_of(player).other)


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


_white, _black = players.alias("white"), players.alias("black")
_PLAIN_FIELDS = [field.name for field in fields(Game) if field.name not in ("white", "black")]
_GAMES = sa.select(
    *(
        sa.func.coalesce(side.c[name], otherwise)
        for side, imported_name in ((_white, imports.c.white), (_black, imports.c.black))
        for name, otherwise in (("id", NO_ACCOUNT), ("name", imported_name), ("is_program", False))
    ),
    *(games.c[name] for name in _PLAIN_FIELDS),
).select_from(
    games.outerjoin(_white, games.c.white_id == _white.c.id)
    .outerjoin(_black, games.c.black_id == _black.c.id)
    .outerjoin(imports)
)


def _load(row: Iterable[Any]) -> Game:
    columns = list(row)
    values = dict(zip(_PLAIN_FIELDS, columns[6:], strict=True))
    values.update(status=Status(values["status"]), barred=tuple(values["barred"]))
    return Game(white=Player(*columns[:3]), black=Player(*columns[3:6]), **values)


def _columns(game: Game) -> dict[str, Any]:
    plain = {name: getattr(game, name) for name in _PLAIN_FIELDS if name != "id"}
    return plain | {"white_id": game.white.id or None, "black_id": game.black.id or None}


def add(db: sa.Connection, game: Game) -> Game:
    return replace(game, id=db.execute(games.insert().returning(games.c.id), _columns(game)).scalar_one())


def save(db: sa.Connection, game: Game) -> None:
    db.execute(games.update().where(games.c.id == game.id), _columns(game))


def get(db: sa.Connection, game_id: int) -> Game | None:
    row = db.execute(_GAMES.where(games.c.id == game_id)).first()
    return _load(row) if row else None


def running(db: sa.Connection, player: Player) -> list[Game]:
    query = _GAMES.where(games.c.status == Status.RUNNING, _has_player(player.id))
    return [_load(row) for row in db.execute(query.order_by(games.c.id))]


def newest(db: sa.Connection, wanted: Filter, limit: int, before: int | None = None) -> list[Game]:
    query = _filtered(wanted) if before is None else _filtered(wanted).where(games.c.id < before)
    return [_load(row) for row in db.execute(query.order_by(games.c.id.desc()).limit(limit))]


def oldest(db: sa.Connection, wanted: Filter, limit: int, after: int = 0) -> list[Game]:
    query = _filtered(wanted).where(games.c.id > after)
    return [_load(row) for row in db.execute(query.order_by(games.c.id).limit(limit))]


def count(db: sa.Connection, wanted: Filter) -> int:
    return db.execute(_filtered(wanted).with_only_columns(sa.func.count())).scalar_one()


def _has_player(player_id: int | sa.ScalarSelect[Any]) -> sa.ColumnElement[bool]:
    return sa.or_(games.c.white_id == player_id, games.c.black_id == player_id)


def _has_name(folded: str, imported: bool | None) -> sa.ColumnElement[bool]:
    """An account's name means that account, and a namesake only where imported games are asked for."""
    in_import = sa.or_(imports.c.folded_white == folded, imports.c.folded_black == folded)
    account = sa.select(players.c.id).where(players.c.folded_name == folded)
    return (
        in_import
        if imported
        else sa.or_(_has_player(account.scalar_subquery()), in_import & ~account.exists())
    )


def _filtered(wanted: Filter) -> sa.Select[Any]:
    query = _GAMES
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


def turns_of(db: sa.Connection, game: Game) -> list[str]:
    return list(db.scalars(sa.select(turns.c.text).where(turns.c.game_id == game.id).order_by(turns.c.ply)))


def last_turns(db: sa.Connection, game: Game, most: int) -> list[str]:
    query = sa.select(turns.c.text).where(turns.c.game_id == game.id, turns.c.ply > game.ply - most)
    return list(db.scalars(query.order_by(turns.c.ply)))


def played_from(db: sa.Connection, game: Game, position: Position) -> set[str]:
    """The turns that stand in this game and were played from a position."""
    query = sa.select(turns.c.text).where(
        turns.c.position_hash == _hash(position), turns.c.game_id == game.id
    )
    return set(db.scalars(query))


def add_turn(db: sa.Connection, game: Game, text: str, now: datetime) -> None:
    """Add the turn that is played from the game's present position."""
    row = {"game_id": game.id, "ply": game.ply + 1, "text": text, "position_hash": _hash(game.position)}
    db.execute(turns.insert(), row | {"played_at": now})


def remove_last_turn(db: sa.Connection, game: Game) -> None:
    db.execute(turns.delete().where(turns.c.game_id == game.id, turns.c.ply == game.ply))


def _hash(position: Position) -> int:
    digest = blake2b(f"{position.variant} {position.repetition_key()}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
