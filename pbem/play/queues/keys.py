"""Stores keys: the secret in each of our mails, which shows who wrote a reply and what it may act on.

A key is random rather than derived from a row's number, so that numbers which are used again after a restore
from backup cannot give an old key a new meaning.
"""

import re
import secrets
from base64 import b32encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from pbem.db.columns import Moment, metadata, required, serial_id
from pbem.play.accounts.mailboxes import Mailbox
from pbem.play.accounts.players import ADDRESSES
from pbem.play.topics import Topic, TopicText

REQUESTS = sa.Table(
    "requests",
    metadata,
    serial_id(),
    required("readings", sa.JSON),
    required("question", sa.JSON),
    required("scope", sa.JSON),
    required("display_name", sa.Text),
    required("is_open", sa.Boolean),
    required("created_at", Moment),
)

_UNOWNED = sa.text("player_id IS NULL")
KEYS = sa.Table(
    "keys",
    metadata,
    serial_id(),
    required("secret", sa.Text, unique=True),
    required("address", sa.Text),
    sa.Column("player_id", sa.ForeignKey("players.id")),
    sa.Column("game_id", sa.ForeignKey("games.id")),
    sa.Column("revision", sa.Integer),
    sa.Column("offer_number", sa.Integer),
    sa.Column("invitation_id", sa.ForeignKey("invitations.id")),
    sa.Column("request_id", sa.ForeignKey("requests.id")),
    sa.Column("topic", TopicText),
    sa.Column("boards", sa.JSON(none_as_null=True)),  # of a mail that shows several games
    sa.Column("link_secret", sa.Text),  # none where the mail's links cannot play
    required("has_bounced", sa.Boolean, default=False),
    required("created_at", Moment),
    sa.Index(None, "game_id", "player_id", "id"),
    sa.Index(None, "created_at", sqlite_where=_UNOWNED, postgresql_where=_UNOWNED),
)


ALPHABET = "abcdefghijklmnopqrstuvwxyz234567"
LENGTH = 26  # 130 bits
PATTERN = re.compile(rf"(?<![a-z0-9])[{ALPHABET}]{{{LENGTH}}}(?![a-z0-9])", re.IGNORECASE | re.ASCII)


class ShownBoard(NamedTuple):
    game_id: int
    revision: int
    offer_number: int | None


@dataclass(frozen=True)
class Scope:
    """What a mail showed, and so what a reply may act on. With nothing set, a key only proves its address."""

    game_id: int | None = None
    revision: int | None = None
    invitation_id: int | None = None
    request_id: int | None = None
    offer_number: int | None = None  # of the offer that the mail showed
    topic: Topic | None = None
    boards: tuple[ShownBoard, ...] | None = None  # of a mail that shows several games

    @property
    def is_only_a_topic(self) -> bool:
        """Whether the mail showed a topic, and neither a game nor an invitation."""
        return self.topic is not None and self.game_id is None and self.invitation_id is None

    @property
    def game_ids(self) -> list[int]:
        """The games that the mail showed, in order of their numbers."""
        return [self.game_id] if self.game_id else sorted(board.game_id for board in self.boards or ())

    def of_game(self, game_id: int) -> "Scope | None":
        """Returns the scope narrowed to one game, or None if the mail did not show it to its player."""
        own = (
            [ShownBoard(self.game_id, self.revision, self.offer_number)]
            if self.game_id and self.revision is not None
            else []
        )
        board = next((each for each in self.boards or own if each.game_id == game_id), None)
        return Scope(game_id, board.revision, offer_number=board.offer_number) if board else None


@dataclass(frozen=True)
class Key:
    id: int
    secret: str
    address: str
    player_id: int | None
    scope: Scope
    link_secret: str | None = None  # from which the tokens in its mail's links are made


_ADD = KEYS.insert().returning(KEYS.c.secret, KEYS.c.id)
_WITH_ID = KEYS.select().where(KEYS.c.id == sa.bindparam("key"))
_WITH_SECRETS = (
    sa.select(KEYS, ADDRESSES.c.player_id.label("owner_id"))
    .outerjoin_from(KEYS, ADDRESSES, ADDRESSES.c.folded == sa.func.lower(KEYS.c.address))
    .where(KEYS.c.secret.in_(sa.bindparam("secrets")))
)
# The game that a reply with the key `secret` may change.
GAME_OF_SECRET = (
    sa.select(sa.func.coalesce(KEYS.c.game_id, REQUESTS.c.scope["game_id"].as_integer()))
    .outerjoin_from(KEYS, REQUESTS)
    .where(KEYS.c.secret == sa.bindparam("secret"))
    .scalar_subquery()
)


def load(row: sa.Row[Any]) -> Key:
    scope = Scope(
        row.game_id,
        row.revision,
        row.invitation_id,
        row.request_id,
        row.offer_number,
        row.topic,
        tuple(ShownBoard(*each) for each in row.boards) if row.boards else None,
    )
    return Key(row.id, row.secret, row.address, row.player_id, scope, row.link_secret)


def new_secret() -> str:
    return b32encode(secrets.token_bytes(20)).decode().lower()[:LENGTH]


def masked(text: str) -> str:
    """Returns a text with `KEY` in place of whatever looks like a key."""
    return PATTERN.sub("KEY", text)


def issue(db: sa.Connection, wanted: Sequence[tuple[Mailbox, Scope]], now: datetime) -> list[int]:
    """Makes a new key for each mailbox and scope, and returns their ids in order."""
    rows = [
        {
            "secret": new_secret(),
            "address": to.address,
            "player_id": to.owner and to.owner.id,
            "created_at": now,
            "link_secret": new_secret()
            if to.wants_links and (scope.revision is not None or scope.boards)
            else None,
        }
        | vars(scope)
        for to, scope in wanted
    ]
    numbers = {row.secret: row.id for row in db.execute(_ADD, rows)}
    return [numbers[row["secret"]] for row in rows]


def find(db: sa.Connection, key_id: int) -> Key | None:
    row = db.execute(_WITH_ID, {"key": key_id}).first()
    return load(row) if row else None


def mark_bounced(db: sa.Connection, key: Key) -> bool:
    """Records that a key's mail has bounced. Returns False if that was recorded before."""
    update = KEYS.update().where(KEYS.c.id == key.id, ~KEYS.c.has_bounced)
    return bool(db.execute(update.values(has_bounced=True)).rowcount)


def find_live(db: sa.Connection, wanted: list[str]) -> list[Key]:
    """Returns the valid keys among some secrets, in the order given.

    A key stops being valid when its player gives up its address. One that was sent before its address had an
    account belongs to that account now.
    """
    found = {
        row.secret: replace(load(row), player_id=row.owner_id)
        for row in (db.execute(_WITH_SECRETS, {"secrets": wanted}) if wanted else ())
        if row.player_id in (None, row.owner_id)
    }
    return [found[secret] for secret in wanted if secret in found]


def latest_request(db: sa.Connection, player_id: int, game_id: int, revision: int) -> int | None:
    """Returns the id of the last request that a player was asked about at one revision of a game, if any.

    One that came of a mail without a key does not count, since anyone could have forged that.
    """
    is_proven = sa.func.coalesce(REQUESTS.c.question["is_proven"].as_boolean(), sa.true())
    asking = sa.select(KEYS.c.request_id).filter_by(game_id=game_id, player_id=player_id, revision=revision)
    asking = asking.join(REQUESTS).where(is_proven).order_by(KEYS.c.id.desc())
    number: int | None = db.scalar(asking.limit(1))
    return number


def bind_to_player(db: sa.Connection, address: str, player_id: int) -> None:
    """Assigns to a player the keys that went to their address before it had an account."""
    unowned = KEYS.update().where(
        KEYS.c.player_id.is_(None), sa.func.lower(KEYS.c.address) == address.lower()
    )
    db.execute(unowned.values(player_id=player_id))


def end_links(db: sa.Connection, player_id: int) -> None:
    """Disables the links in all mail already sent to a player, so that none can play a turn."""
    theirs = KEYS.update().where(KEYS.c.player_id == player_id, KEYS.c.link_secret.is_not(None))
    db.execute(theirs.values(link_secret=None))


def find_by_start(db: sa.Connection, game_id: int, start: str) -> Key | None:
    """Returns the valid key whose secret begins with `start`, if its mail showed that game to its player."""
    lowest, highest = start.ljust(LENGTH, min(ALPHABET)), start.ljust(LENGTH, max(ALPHABET))
    beginning = sa.select(KEYS.c.secret).where(KEYS.c.secret.between(lowest, highest)).limit(1)
    return next(
        (key for key in find_live(db, list(db.scalars(beginning))) if key.scope.of_game(game_id)), None
    )
