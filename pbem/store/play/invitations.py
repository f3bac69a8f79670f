"""Challenges that were sent, and what became of them."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa

from pbem.addresses import mailbox_of
from pbem.store.db.tables import invitations
from pbem.store.play import players
from pbem.store.play.players import Player

DEFAULT_CLOCK = "7d+2d/14d"


class Status(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DECLINED = "declined"
    WITHDRAWN = "withdrawn"
    LAPSED = "lapsed"


@dataclass(frozen=True)
class Terms:
    variant: str
    colour: str | None = None  # the challenger's, `white` or `black`; None is by lot
    size: int | None = None
    fen: str | None = None
    rated: bool = True
    clock: str | None = DEFAULT_CLOCK
    is_soft: bool = False
    level: int | None = None  # of the bot
    rematch_of: int | None = field(default=None, compare=False)  # a game's number

    @property
    def other_colour(self) -> str | None:
        return {"white": "black", "black": "white"}.get(self.colour or "")

    def __str__(self) -> str:
        return f"{self.variant} {self.options}".strip()

    @property
    def options(self) -> str:
        """As a command gives them, without what goes without saying."""
        words = [
            self.colour,
            not self.rated and "unrated",
            self.clock != DEFAULT_CLOCK and f"clock {self.clock or 'none'}",
            self.is_soft and "soft",
            self.size and f"size {self.size}",
            self.level and f"level {self.level}",
            self.fen and f"from {self.fen}",
        ]
        return " ".join(str(word) for word in words if word)


@dataclass(frozen=True)
class Invitation:
    id: int
    challenger: Player
    terms: Terms
    created_at: datetime
    status: Status = Status.OPEN
    game_id: int | None = None
    taker_id: int | None = None  # a player who waits for the invited address to hand it over


def add(db: sa.Connection, challenger: Player, address: str, terms: Terms, now: datetime) -> Invitation:
    insert = invitations.insert().values(
        challenger_id=challenger.id,
        folded_address=mailbox_of(address),
        terms=asdict(terms),
        status=Status.OPEN,
        created_at=now,
    )
    return Invitation(db.execute(insert.returning(invitations.c.id)).scalar_one(), challenger, terms, now)


def get(db: sa.Connection, invitation_id: int, lock: bool = False) -> Invitation:
    query = invitations.select().where(invitations.c.id == invitation_id)
    row = db.execute(query.with_for_update() if lock else query).one()
    challenger, terms = players.get(db, row.challenger_id), Terms(**row.terms)
    return Invitation(
        row.id, challenger, terms, row.created_at, Status(row.status), row.game_id, row.taker_id
    )


def sent_by(db: sa.Connection, challenger: Player) -> list[Invitation]:
    """Those that are open."""
    query = sa.select(invitations.c.id).filter_by(challenger_id=challenger.id, status=Status.OPEN)
    return [
        get(db, number) for number in db.scalars(query.order_by(invitations.c.id).with_for_update()).all()
    ]


def open_ids(db: sa.Connection, address: str) -> list[int]:
    is_open = invitations.c.status == Status.OPEN
    return list(
        db.scalars(
            sa.select(invitations.c.id).where(invitations.c.folded_address == mailbox_of(address), is_open)
        )
    )


def was_invited_by(db: sa.Connection, address: str, challenger: Player) -> bool:
    query = sa.select(invitations.c.id).where(
        invitations.c.folded_address == mailbox_of(address), invitations.c.challenger_id == challenger.id
    )
    return db.scalar(query.limit(1)) is not None


def readdress(db: sa.Connection, invitation: Invitation, address: str) -> None:
    db.execute(invitations.update().filter_by(id=invitation.id).values(folded_address=mailbox_of(address)))


def set_taker(db: sa.Connection, invitation: Invitation, player: Player) -> None:
    db.execute(invitations.update().filter_by(id=invitation.id).values(taker_id=player.id))


def close(db: sa.Connection, invitation: Invitation, status: Status, game_id: int | None = None) -> None:
    db.execute(
        invitations.update().where(invitations.c.id == invitation.id).values(status=status, game_id=game_id)
    )
