"""Players and their confirmed addresses."""

import unicodedata
from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from pbem.addresses import mailbox_of
from pbem.store.archive import names
from pbem.store.db.tables import addresses, players

ANONYMOUS = "anonymous"  # the name of every deleted account


@dataclass(frozen=True)
class Player:
    id: int
    name: str = field(compare=False)
    is_program: bool = field(default=False, compare=False)


_PLAYERS = sa.select(players.c.id, players.c.name, players.c.is_program)
_WITH_ID = _PLAYERS.where(players.c.id == sa.bindparam("player"))
_WITH_NAME = _PLAYERS.where(players.c.folded_name == sa.bindparam("text"))
# Two old accounts may have two spellings of one Gmail mailbox, so the exact spelling comes first.
_spelt = addresses.alias("spelt")
SPELLING = (
    sa.select(_spelt.c.folded)
    .where(_spelt.c.mailbox == sa.bindparam("wanted"))
    .order_by(_spelt.c.folded != sa.bindparam("text"), _spelt.c.folded)
    .limit(1)
    .scalar_subquery()
)
_WITH_ADDRESS = _PLAYERS.join(addresses).where(addresses.c.folded == SPELLING)
_ADDRESSES = (
    sa.select(addresses.c.address)
    .where(addresses.c.player_id == sa.bindparam("player"))
    .order_by(addresses.c.used_at.desc())
)
_CHANGE_ADDRESS = addresses.update().where(addresses.c.folded == sa.bindparam("text"))


def _first(db: sa.Connection, query: sa.Executable, text: str, **more: str) -> Player | None:
    row = db.execute(query, {"text": text, **more}).first()
    return Player(*row) if row else None


def get(db: sa.Connection, player_id: int) -> Player:
    return Player(*db.execute(_WITH_ID, {"player": player_id}).one())


def by_name(db: sa.Connection, name: str) -> Player | None:
    return _first(db, _WITH_NAME, unicodedata.normalize("NFKC", name).casefold())


def by_address(db: sa.Connection, address: str) -> Player | None:
    return _first(db, _WITH_ADDRESS, address.lower(), wanted=mailbox_of(address))


def count(db: sa.Connection) -> int:
    return db.execute(sa.select(sa.func.count()).select_from(players)).scalar_one()


def add(db: sa.Connection, name: str, now: datetime, is_program: bool = False) -> Player:
    insert = players.insert().values(
        name=name, folded_name=name.casefold(), is_program=is_program, created_at=now
    )
    player = Player(db.execute(insert.returning(players.c.id)).scalar_one(), name, is_program)
    names.set_account(db, player.id, name)
    return player


def rename(db: sa.Connection, player: Player, name: str) -> None:
    # Nobody can ask for a name with a line break, so a deleted account is never found.
    folded = f"\n{player.id}" if name == ANONYMOUS else name.casefold()
    db.execute(players.update().where(players.c.id == player.id).values(name=name, folded_name=folded))
    names.set_account(db, player.id, None if name == ANONYMOUS else name)


def set_receipts(db: sa.Connection, player: Player, is_on: bool) -> None:
    db.execute(players.update().where(players.c.id == player.id).values(wants_receipts=is_on))


def set_chat(db: sa.Connection, player: Player, is_on: bool) -> None:
    db.execute(players.update().where(players.c.id == player.id).values(wants_chat=is_on))


def addresses_of(db: sa.Connection, player: Player) -> list[str]:
    """The one that the player last wrote from comes first."""
    return list(db.scalars(_ADDRESSES, {"player": player.id}))


def add_address(db: sa.Connection, player: Player, address: str, now: datetime) -> None:
    db.execute(
        addresses.insert().values(
            folded=address.lower(),
            mailbox=mailbox_of(address),
            address=address,
            player_id=player.id,
            used_at=now,
        )
    )


def remove_address(db: sa.Connection, address: str) -> None:
    db.execute(addresses.delete().where(addresses.c.folded == address.lower()))


def mark_used(db: sa.Connection, address: str, now: datetime) -> None:
    db.execute(_CHANGE_ADDRESS, {"text": address.lower(), "used_at": now})
