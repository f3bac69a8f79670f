"""The key of each mail that we sent, and what a reply to that mail may act on.

A key is random rather than derived from a row's number, so that numbers which are used again after a
restore from backup cannot give an old key a new meaning.
"""

import secrets
from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from pbem.store.tables import keys

ALPHABET = "abcdefghijklmnopqrstuvwxyz234567"
LENGTH = 26  # 130 bits


@dataclass(frozen=True)
class Scope:
    """What a mail was about. With nothing set, its key proves the address and no more."""

    game_id: int | None = None
    revision: int | None = None
    invitation_id: int | None = None
    request_id: int | None = None
    offer_number: int | None = None  # of the offer that the mail showed


@dataclass(frozen=True)
class Key:
    id: int
    secret: str
    address: str
    player_id: int | None
    scope: Scope


def _load(row: sa.Row[Any]) -> Key:
    scope = Scope(row.game_id, row.revision, row.invitation_id, row.request_id, row.offer_number)
    return Key(row.id, row.secret, row.address, row.player_id, scope)


def issue(db: sa.Connection, address: str, player_id: int | None, scope: Scope, now: datetime) -> Key:
    secret = "".join(secrets.choice(ALPHABET) for _ in range(LENGTH))
    row = {"secret": secret, "address": address, "player_id": player_id, "created_at": now, **asdict(scope)}
    return Key(
        db.execute(keys.insert().returning(keys.c.id), row).scalar_one(), secret, address, player_id, scope
    )


def get(db: sa.Connection, key_id: int) -> Key:
    return _load(db.execute(keys.select().where(keys.c.id == key_id)).one())


def find(db: sa.Connection, key_id: int) -> Key | None:
    row = db.execute(keys.select().where(keys.c.id == key_id)).first()
    return _load(row) if row else None


def mark_bounced(db: sa.Connection, key: Key) -> bool:
    """False if this key's mail has bounced before."""
    update = keys.update().where(keys.c.id == key.id, ~keys.c.has_bounced)
    return bool(db.execute(update.values(has_bounced=True)).rowcount)


def known(db: sa.Connection, candidates: Collection[str]) -> dict[str, Key]:
    rows = db.execute(keys.select().where(keys.c.secret.in_(candidates))) if candidates else ()
    return {row.secret: _load(row) for row in rows}


def bind_to_player(db: sa.Connection, address: str, player_id: int) -> None:
    """Give an owner to the keys that went to an address before it had an account."""
    unowned = keys.update().where(
        keys.c.player_id.is_(None), sa.func.lower(keys.c.address) == address.lower()
    )
    db.execute(unowned.values(player_id=player_id))


def thread(db: sa.Connection, key: Key) -> list[str]:
    """The first and the latest key that the same player was sent about the same game before this one."""
    if key.scope.game_id is None:
        return []
    earlier = sa.select(keys.c.secret).where(
        keys.c.game_id == key.scope.game_id, keys.c.player_id == key.player_id, keys.c.id < key.id
    )
    ends = (db.scalar(earlier.order_by(order).limit(1)) for order in (keys.c.id, keys.c.id.desc()))
    return list(dict.fromkeys(filter(None, ends)))
