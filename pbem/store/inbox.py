"""Mail as it arrived."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa

from pbem.store.tables import inbox


class State(StrEnum):
    WAITING = "waiting"
    HANDLED = "handled"
    SET_ASIDE = "set aside"
    ERASED = "erased"  # only its fingerprint is left


@dataclass(frozen=True)
class StoredMail:
    id: int
    arrived_at: datetime
    sender: str  # of the envelope; empty for the null sender
    recipients: list[str]
    raw: bytes


def add(
    db: sa.Connection, sender: str, recipients: list[str], raw: bytes, game_id: int | None, now: datetime
) -> None:
    row = {"sender": sender, "recipients": recipients, "raw": raw, "game_id": game_id}
    db.execute(inbox.insert(), row | {"arrived_at": now, "state": State.WAITING})


def oldest_waiting(db: sa.Connection) -> StoredMail | None:
    row = db.execute(
        inbox.select().where(inbox.c.state == State.WAITING).order_by(inbox.c.id).limit(1)
    ).first()
    return StoredMail(row.id, row.arrived_at, row.sender, row.recipients, row.raw) if row else None


def claim(db: sa.Connection, mail: StoredMail) -> bool:
    """Take a mail for this transaction. False if another worker has dealt with it."""
    update = inbox.update().where(inbox.c.id == mail.id, inbox.c.state == State.WAITING)
    return bool(db.execute(update.values(state=State.HANDLED)).rowcount)


def record_first_delivery(
    db: sa.Connection, mail: StoredMail, fingerprint: str, message_id: str | None, author: str | None
) -> bool:
    """Remember a mail's identity. False if an earlier delivery had the same."""
    if db.scalar(sa.select(inbox.c.id).where(inbox.c.fingerprint == fingerprint)):
        return False
    identity = {"fingerprint": fingerprint, "message_id": message_id, "author": author and author.lower()}
    db.execute(inbox.update().where(inbox.c.id == mail.id).values(identity))
    return True


def has_received(db: sa.Connection, message_id: str) -> bool:
    return db.scalar(sa.select(inbox.c.id).where(inbox.c.message_id == message_id).limit(1)) is not None


def settle(db: sa.Connection, mail: StoredMail, state: State, note: str) -> None:
    db.execute(inbox.update().where(inbox.c.id == mail.id).values(state=state, note=note))


def assume_game(db: sa.Connection, mail: StoredMail, game_id: int | None) -> None:
    """Give a mail its game, if its headers gave it none."""
    db.execute(inbox.update().where(inbox.c.id == mail.id, inbox.c.game_id.is_(None)).values(game_id=game_id))


def has_unsettled(db: sa.Connection, game_id: int | None, arrived_by: datetime) -> bool:
    """Whether a mail that came by then, and may be for a game (or for none), has yet to take effect."""
    waits = (inbox.c.state == State.WAITING) & (inbox.c.game_id.is_(None) | (inbox.c.game_id == game_id))
    is_set_aside = (inbox.c.state == State.SET_ASIDE) & (inbox.c.game_id == game_id)
    query = sa.select(inbox.c.id).where(waits | is_set_aside if game_id else waits)
    return db.scalar(query.where(inbox.c.arrived_at <= arrived_by).limit(1)) is not None
