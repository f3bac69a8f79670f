"""What a mail will say, apart from how it is drawn and sent."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter

from notation import Side
from pbem.store import Connection, keys, outbox, players
from pbem.store.games import Game
from pbem.store.keys import Scope


class Kind(StrEnum):
    CONFIRM = "confirm"
    INVITE = "invite"
    TURN = "turn"
    RECEIPT = "receipt"
    REFUSED = "refused"
    FINISHED = "finished"
    INFO = "info"


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[tuple[str, str]]


@dataclass
class Notice:
    """The outbox stores this as JSON, so a new field needs a default."""

    kind: Kind = Kind.INFO
    subject: str = ""
    paragraphs: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)  # what was carried out
    lines_read: list[str] = field(default_factory=list)  # what a refused mail said
    shows_help: bool = False
    rules: list[str] = field(default_factory=list)
    set_up: tuple[str, str] | None = None  # the variant and position of a game that has not begun
    game: Game | None = None
    turns: list[str] = field(default_factory=list)
    viewer: Side = Side.WHITE
    in_reply_to: str | None = None


_JSON = TypeAdapter(Notice)


def queue(db: Connection, address: str, notice: Notice, scope: Scope, now: datetime) -> None:
    """Put a mail in the outbox, with a fresh key for `scope`."""
    owner = players.by_address(db, address)
    key = keys.issue(db, address, owner.id if owner else None, scope, now)
    outbox.add(db, key, _JSON.dump_python(notice, mode="json"), now)


def load(stored: dict[str, Any]) -> Notice:
    return _JSON.validate_python(stored)
