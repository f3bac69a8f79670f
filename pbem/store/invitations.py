"""Challenges that were sent, and what became of them."""

from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa

from pbem.store import players
from pbem.store.players import Player
from pbem.store.tables import invitations


class Status(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DECLINED = "declined"


@dataclass(frozen=True)
class Terms:
    variant: str
    colour: str | None = None  # the challenger's, `white` or `black`; None is by lot
    size: int | None = None
    fen: str | None = None
    rated: bool = True


@dataclass(frozen=True)
class Invitation:
    id: int
    challenger: Player
    terms: Terms
    status: Status = Status.OPEN
    game_id: int | None = None


def add(db: sa.Connection, challenger: Player, address: str, terms: Terms, now: datetime) -> Invitation:
    insert = invitations.insert().values(
        challenger_id=challenger.id,
        folded_address=address.lower(),
        terms=asdict(terms),
        status=Status.OPEN,
        created_at=now,
    )
    return Invitation(db.execute(insert.returning(invitations.c.id)).scalar_one(), challenger, terms)


def get(db: sa.Connection, invitation_id: int) -> Invitation:
    row = db.execute(invitations.select().where(invitations.c.id == invitation_id)).one()
    return Invitation(
        row.id, players.get(db, row.challenger_id), Terms(**row.terms), Status(row.status), row.game_id
    )


def open_ids(db: sa.Connection, address: str) -> list[int]:
    is_open = invitations.c.status == Status.OPEN
    return list(
        db.scalars(
            sa.select(invitations.c.id).where(invitations.c.folded_address == address.lower(), is_open)
        )
    )


def was_invited_by(db: sa.Connection, address: str, challenger: Player) -> bool:
    query = sa.select(invitations.c.id).where(
        invitations.c.folded_address == address.lower(), invitations.c.challenger_id == challenger.id
    )
    return db.scalar(query.limit(1)) is not None


def close(db: sa.Connection, invitation: Invitation, status: Status, game_id: int | None = None) -> None:
    db.execute(
        invitations.update().where(invitations.c.id == invitation.id).values(status=status, game_id=game_id)
    )
