"""Stores what is known of each address: whose it is, its owner's preferences, and whether it takes mail."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cache
from typing import Any

import sqlalchemy as sa

from pbem.addresses import mailbox_of
from pbem.db.columns import Moment, metadata, required
from pbem.db.dialects import Upsert, hold_lock
from pbem.play.accounts import zones
from pbem.play.accounts.players import ADDRESSES, PLAYERS, SPELLING, Player

# A row for any address that we know something about, with or without an account.
MAILBOXES = sa.Table(
    "mailboxes",
    metadata,
    sa.Column("folded", sa.Text, primary_key=True),
    required("is_stopped", sa.Boolean),
    required("is_banned", sa.Boolean),
    required("bounces", sa.Integer),
    required("last_verbs", sa.Text),
    required("repeats", sa.Integer),
    required("keyless_verbs", sa.Text),
    required("keyless_repeats", sa.Integer),
    sa.Column("counted_at", Moment),
    sa.Column("guessed_language", sa.Text),  # empty if its first mail showed none
    sa.Column("guessed_zone", sa.Text),
)


BOUNCES_TO_PAUSE = 3


@dataclass(frozen=True)
class Mailbox:
    """An address, with its owner and their preferences if it has any, and the state of mail to it."""

    address: str  # as its owner's account spells it, if it has one
    owner: Player | None = None
    wants_receipts: bool = True
    wants_chat: bool = False
    wants_news_held: bool = False
    wants_links: bool = True
    chosen_language: str | None = None
    chosen_zone: str | None = None
    is_owners_latest: bool = False  # it is the address that its owner last wrote from
    is_stopped: bool = False
    is_banned: bool = False
    bounces: int = 0  # since its owner last wrote
    last_verbs: str = ""  # what its last mail asked for
    repeats: int = 0  # mails in a row that asked for the same, none of which changed a game
    # The same for mail without a key, which anyone can forge.
    keyless_verbs: str = ""
    keyless_repeats: int = 0
    counted_at: datetime | None = None  # when it was last heard from, so that an idle row can be erased
    guessed_language: str | None = None  # from its first mail, and empty if that showed none
    guessed_zone: str | None = None

    @property
    def language(self) -> str | None:
        """The language that its owner chose, or else the one guessed. None means the server's default."""
        return self.chosen_language or self.guessed_language or None

    @property
    def zone(self) -> str | None:
        return self.chosen_zone or self.guessed_zone

    @property
    def is_paused(self) -> bool:
        """Whether mail to it is suspended because too many have bounced."""
        return self.bounces >= BOUNCES_TO_PAUSE

    @property
    def takes_mail(self) -> bool:
        return not (self.is_banned or self.is_stopped or self.is_paused)


_STATE = [column.name for column in MAILBOXES.c if column.name != "folded"]
_PREFERENCES = ("wants_receipts", "wants_chat", "wants_news_held", "wants_links", "language", "zone")
_other = ADDRESSES.alias("other")
_IS_LATEST = ~sa.exists().where(
    _other.c.player_id == ADDRESSES.c.player_id,
    _other.c.folded != ADDRESSES.c.folded,
    _other.c.used_at >= ADDRESSES.c.used_at,
)
_COLUMNS = sa.select(
    ADDRESSES.c.address,
    *PLAYERS.c["id", "name", "is_program"],
    *PLAYERS.c[_PREFERENCES],
    _IS_LATEST.label("is_latest"),
    *MAILBOXES.c[tuple(_STATE)],
)
_wanted = sa.select(sa.bindparam("wanted", type_=sa.Text).label("folded")).subquery()
_ONE = _COLUMNS.select_from(
    _wanted.outerjoin(ADDRESSES, ADDRESSES.c.folded == SPELLING)
    .outerjoin(PLAYERS)
    .outerjoin(MAILBOXES, MAILBOXES.c.folded == _wanted.c.folded)
)
_OF_PLAYERS = (
    _COLUMNS.select_from(
        ADDRESSES.join(PLAYERS).outerjoin(MAILBOXES, MAILBOXES.c.folded == ADDRESSES.c.mailbox)
    )
    .where(ADDRESSES.c.player_id.in_(sa.bindparam("owners")))
    .order_by(ADDRESSES.c.used_at.desc())
)


def _load(row: Any, address: str) -> Mailbox:
    state = {} if row.bounces is None else dict(zip(_STATE, row[-len(_STATE) :], strict=True))
    if row.id is None:
        return Mailbox(address, **state)
    owner = Player(row.id, row.name, row.is_program)
    return Mailbox(row.address, owner, *row[4 : -len(_STATE)], **state)


def get(db: sa.Connection, address: str) -> Mailbox:
    return _load(db.execute(_ONE, {"wanted": mailbox_of(address), "text": address.lower()}).one(), address)


def of_players(db: sa.Connection, player_ids: Iterable[int]) -> dict[int, list[Mailbox]]:
    """Returns each player's mailboxes by player id, beginning with the one that they last wrote from."""
    found: dict[int, list[Mailbox]] = {number: [] for number in player_ids}
    for row in db.execute(_OF_PLAYERS, {"owners": list(found)}) if found else ():
        found[row.id].append(_load(row, row.address))
    return found


def of_player(db: sa.Connection, player: Player) -> list[Mailbox]:
    return of_players(db, [player.id])[player.id]


def language_of(db: sa.Connection, player: Player) -> str | None:
    return next(filter(None, (mailbox.language for mailbox in of_player(db, player))), None)


def zone_of(db: sa.Connection, player: Player) -> tzinfo:
    return zones.load(next(filter(None, (mailbox.zone for mailbox in of_player(db, player))), None))


def takes_mail(player_id: sa.ColumnElement[int]) -> sa.Exists:
    """Returns an SQL condition: the player has an address that is not banned, stopped or paused."""
    is_closed = MAILBOXES.c.is_banned | MAILBOXES.c.is_stopped | (MAILBOXES.c.bounces >= BOUNCES_TO_PAUSE)
    closed = sa.exists().where(MAILBOXES.c.folded == ADDRESSES.c.mailbox, is_closed)
    return sa.exists().where(ADDRESSES.c.player_id == player_id, ~closed)


def lock(db: sa.Connection, address: str) -> None:
    """Locks an address until the transaction ends, so that only one worker acts for it at a time."""
    hold_lock(db, f"address {mailbox_of(address)}")


def change(db: sa.Connection, address: str, **state: object) -> None:
    """Stores new values for some of an address's `Mailbox` fields, from `is_stopped` on."""
    _upsert(sets=tuple(state)).run(db, _new_row(address) | state)


def count_bounce(db: sa.Connection, address: str) -> None:
    _upsert(adds=("bounces",)).run(db, _new_row(address) | {"bounces": 1})


@cache
def _upsert(sets: tuple[str, ...] = (), adds: tuple[str, ...] = ()) -> Upsert:
    return Upsert(MAILBOXES, sets, adds)


def _new_row(address: str) -> dict[str, object]:
    return {"folded": mailbox_of(address)} | {name: getattr(Mailbox(address), name) for name in _STATE}
