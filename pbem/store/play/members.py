"""A club's people who have no account: those whom the operator has invited, and those who were removed."""

from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

import sqlalchemy as sa

from pbem.addresses import mailbox_of
from pbem.store.db.dialects import Upsert
from pbem.store.db.tables import addresses, players
from pbem.store.db.tables.club import former_members, invited_members
from pbem.store.play.players import Player


class Invited(NamedTuple):
    address: str
    name: str  # empty if the operator gave none
    invited_at: datetime


_INVITED = sa.select(*invited_members.c[Invited._fields])
_INVITE = Upsert(invited_members, sets=Invited._fields)
_REMEMBER = Upsert(former_members, sets=["player_id"])


def with_accounts(db: sa.Connection) -> dict[Player, datetime]:
    """Everyone who has an address, by name, with the time at which the account was made."""
    has_address = sa.exists().where(addresses.c.player_id == players.c.id)
    query = sa.select(*players.c["id", "name", "created_at"]).where(has_address)
    rows = db.execute(query.order_by(players.c.folded_name))
    return {Player(number, name): since for number, name, since in rows}


def invite(db: sa.Connection, invited: Invited) -> None:
    _INVITE.run(db, {"mailbox": mailbox_of(invited.address), **invited._asdict()})


def invited(db: sa.Connection, address: str) -> Invited | None:
    row = db.execute(_INVITED.where(invited_members.c.mailbox == mailbox_of(address))).first()
    return Invited(*row) if row else None


def all_invited(db: sa.Connection) -> list[Invited]:
    return [Invited(*row) for row in db.execute(_INVITED.order_by(invited_members.c.mailbox))]


def uninvite(db: sa.Connection, address: str) -> bool:
    return bool(db.execute(invited_members.delete().filter_by(mailbox=mailbox_of(address))).rowcount)


def remember(db: sa.Connection, player: Player, address: str) -> None:
    """So that a member who is removed gets the same account on coming back."""
    _REMEMBER.run(db, {"digest": _digest(address), "player_id": player.id})


def former(db: sa.Connection, address: str) -> Player | None:
    query = sa.select(players.c.id, players.c.name).join(former_members)
    row = db.execute(query.where(former_members.c.digest == _digest(address))).first()
    return Player(*row) if row else None


def forget_former(db: sa.Connection, player: Player) -> None:
    db.execute(former_members.delete().filter_by(player_id=player.id))


def _digest(address: str) -> str:
    return sha256(mailbox_of(address).encode()).hexdigest()
