"""Players and their confirmed addresses."""

from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from pbem.store.tables import addresses, players

ANONYMOUS = "anonymous"  # the name of every deleted account


@dataclass(frozen=True)
class Player:
    id: int
    name: str = field(compare=False)
    is_program: bool = field(default=False, compare=False)


_PLAYERS = sa.select(players.c.id, players.c.name, players.c.is_program)


def _first(db: sa.Connection, condition: sa.ColumnElement[bool]) -> Player | None:
    row = db.execute(_PLAYERS.where(condition)).first()
    return Player(*row) if row else None


def get(db: sa.Connection, player_id: int) -> Player:
    return Player(*db.execute(_PLAYERS.where(players.c.id == player_id)).one())


def by_name(db: sa.Connection, name: str) -> Player | None:
    return _first(db, players.c.folded_name == name.casefold())


def by_address(db: sa.Connection, address: str) -> Player | None:
    owner = sa.select(addresses.c.player_id).where(addresses.c.folded == address.lower())
    return _first(db, players.c.id == owner.scalar_subquery())


def highest_id(db: sa.Connection) -> int:
    return db.scalar(sa.select(sa.func.max(players.c.id))) or 0


def add(db: sa.Connection, name: str, now: datetime, is_program: bool = False) -> Player:
    insert = players.insert().values(
        name=name, folded_name=name.casefold(), is_program=is_program, created_at=now
    )
    return Player(db.execute(insert.returning(players.c.id)).scalar_one(), name, is_program)


def rename(db: sa.Connection, player: Player, name: str) -> None:
    # Nobody can ask for a name with a line break, so a deleted account is never found.
    folded = f"\n{player.id}" if name == ANONYMOUS else name.casefold()
    db.execute(players.update().where(players.c.id == player.id).values(name=name, folded_name=folded))


def wants_receipts(db: sa.Connection, player: Player) -> bool:
    return bool(db.scalar(sa.select(players.c.wants_receipts).where(players.c.id == player.id)))


def set_receipts(db: sa.Connection, player: Player, is_on: bool) -> None:
    db.execute(players.update().where(players.c.id == player.id).values(wants_receipts=is_on))


def addresses_of(db: sa.Connection, player: Player) -> list[str]:
    """The one that the player last wrote from comes first."""
    query = sa.select(addresses.c.address).where(addresses.c.player_id == player.id)
    return list(db.scalars(query.order_by(addresses.c.used_at.desc())))


def add_address(db: sa.Connection, player: Player, address: str, now: datetime) -> None:
    db.execute(
        addresses.insert().values(folded=address.lower(), address=address, player_id=player.id, used_at=now)
    )


def remove_address(db: sa.Connection, address: str) -> None:
    db.execute(addresses.delete().where(addresses.c.folded == address.lower()))


def mark_used(db: sa.Connection, address: str, now: datetime) -> None:
    db.execute(addresses.update().where(addresses.c.folded == address.lower()).values(used_at=now))
