"""Mail to send. A row holds a notice: events and the state that they report, which are worded later."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

import sqlalchemy as sa

from pbem.addresses import mailbox_of
from pbem.store.db import server, tables
from pbem.store.db.dialects import SignallingInsert
from pbem.store.db.tables import outbox, turn_calls
from pbem.store.mail import inbox, keys
from pbem.store.mail.keys import Key, Scope
from pbem.store.mail.mailboxes import Mailbox
from pbem.store.play import pauses
from pbem.store.play.players import Player

GIVE_UP_AFTER = timedelta(days=5)


class State(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    FAILED = "failed"
    DROPPED = "dropped"  # by the operator
    HELD = "held"  # news for someone who takes no mail at present, or only a digest


class Rank(IntEnum):
    """The order of sending."""

    TURN = 0  # news that makes it someone's turn
    PLAYER = 1
    STRANGER = 2  # and answers to mail that anyone could have forged


class NewMail(NamedTuple):
    to: Mailbox
    scope: Scope
    notice: dict[str, Any]
    rank: Rank
    tells_to_move: bool
    state: State = State.WAITING
    calls: Sequence[tuple[int, int]] = ()  # the games and revisions in which a mail of several tells to move


@dataclass(frozen=True)
class QueuedMail:
    id: int
    key: Key
    thread: list[str]  # the first and the latest key that its reader was sent about the same game
    notice: dict[str, Any]
    state: State
    attempts: int
    queued_at: datetime
    give_up_at: datetime
    left_at: datetime | None
    turn_revision: int | None  # at which it tells its reader to move
    game_revision: int | None  # where its game is now
    site_url: str | None  # as the site last gave it
    is_relay_down: bool  # as far as the last attempt of any worker shows
    has_current_call: bool = False  # it shows several games, one of which still waits for its reader
    is_for_newcomer: bool = True  # its reader has hardly played the game that it shows

    @property
    def stops_a_clock(self) -> bool:
        return self.has_current_call or (
            self.turn_revision is not None and self.turn_revision == self.game_revision
        )


SIGNAL = "outbox"
PATIENCE = 10  # attempts, or half an hour, after which a mail no longer holds up those behind it

_keys, _sent = tables.keys, tables.keys.alias("sent")
_earlier, _urgent = outbox.alias("earlier"), outbox.alias("urgent")
_ADD = SignallingInsert(outbox.insert(), SIGNAL)
_CHANGE = outbox.update().where(outbox.c.id == sa.bindparam("mail"))
_THREAD = sa.select(_sent.c.secret).where(
    _sent.c.game_id == _keys.c.game_id, _sent.c.player_id == _keys.c.player_id, _sent.c.id < _keys.c.id
)
_shown, _played = tables.games.alias("shown"), tables.games.alias("played")
_PLIES_TO_LEARN = 6
_HAS_PLAYED = sa.exists().where(
    _shown.c.id == outbox.c.game_id,
    (_played.c.white_id == _keys.c.player_id) | (_played.c.black_id == _keys.c.player_id),
    _played.c.variant == _shown.c.variant,
    _played.c.ply >= _PLIES_TO_LEARN,
)
HAS_CURRENT_CALL = sa.exists().where(
    turn_calls.c.mail_id == outbox.c.id,
    _shown.c.id == turn_calls.c.game_id,
    _shown.c.revision == turn_calls.c.revision,
)
# One statement fetches all that sending a mail needs.
_QUEUED = sa.select(
    _keys,
    outbox.c.id.label("number"),
    *outbox.c["notice", "state", "attempts", "queued_at", "give_up_at", "left_at", "turn_revision"],
    _THREAD.order_by(_sent.c.id).limit(1).scalar_subquery().label("first"),
    _THREAD.order_by(_sent.c.id.desc()).limit(1).scalar_subquery().label("latest"),
    sa.select(tables.games.c.revision)
    .filter_by(id=outbox.c.game_id)
    .scalar_subquery()
    .label("game_revision"),
    server.value_of(server.SITE_URL).label("site_url"),
    pauses.is_open(pauses.Cause.RELAY).label("is_paused"),
    HAS_CURRENT_CALL.label("has_current_call"),
    _HAS_PLAYED.label("has_played"),
).join_from(outbox, _keys)


def _waits_in_the_same_line(other: sa.FromClause, mail: sa.FromClause) -> sa.ColumnElement[bool]:
    """One reader's mails about one game keep their order, so that the newest is the one to answer."""
    is_same_game = sa.func.coalesce(other.c.game_id, 0) == sa.func.coalesce(mail.c.game_id, 0)
    return (other.c.state == State.WAITING) & (other.c.folded_address == mail.c.folded_address) & is_same_game


_FIRST_IN_LINE = sa.select(sa.func.min(_earlier.c.id)).where(
    _waits_in_the_same_line(_earlier, _urgent),
    (_earlier.c.attempts < PATIENCE) | (_earlier.c.due_at <= sa.bindparam("now")),
)
_A_MOVE_MAY_WAIT = sa.exists().where(
    tables.inbox.c.state == inbox.State.WAITING, tables.inbox.c.game_id.is_not(None)
)
_NEXT = (
    _QUEUED.join(_urgent, outbox.c.id == _FIRST_IN_LINE.correlate(_urgent).scalar_subquery())
    .where(
        _urgent.c.state == State.WAITING,
        (_urgent.c.rank < Rank.STRANGER) | ~_A_MOVE_MAY_WAIT,
        outbox.c.due_at <= sa.bindparam("now"),
        outbox.c.left_at.is_(None),  # it was not sent while this waited for its lock
        outbox.c.state != State.FAILED,
    )
    .order_by(_urgent.c.rank, _urgent.c.attempts, _urgent.c.id)
    .limit(1)
    .with_for_update(skip_locked=True, of=outbox)
)


def add(db: sa.Connection, mails: Sequence[NewMail], now: datetime) -> None:
    """Queue each with a fresh key for its scope."""
    if not mails:
        return
    key_ids = keys.issue(db, [(mail.to, mail.scope) for mail in mails], now)
    rows = (
        fresh_start(now)
        | {"key_id": key_id, "folded_address": mailbox_of(mail.to.address), "queued_at": now}
        | {"notice": mail.notice, "rank": mail.rank, "state": mail.state, "game_id": mail.scope.game_id}
        | {"turn_revision": mail.scope.revision if mail.tells_to_move else None}
        for key_id, mail in zip(key_ids, mails, strict=True)
    )
    _ADD.run(db, *rows)
    for key_id, mail in zip(key_ids, mails, strict=True):
        if mail.calls:
            number = db.scalar(
                sa.select(outbox.c.id).filter_by(
                    key_id=key_id, state=State.WAITING, folded_address=mailbox_of(mail.to.address)
                )
            )
            calls = [
                {"mail_id": number, "game_id": game, "revision": revision} for game, revision in mail.calls
            ]
            db.execute(turn_calls.insert(), calls)


def fresh_start(now: datetime) -> dict[str, Any]:
    return {
        "state": State.WAITING,
        "attempts": 0,
        "due_at": now,
        "give_up_at": now + GIVE_UP_AFTER,
        "left_at": None,
    }


def take_next(db: sa.Connection, now: datetime) -> QueuedMail | None:
    """The most urgent mail that is due and free, or else the one that it waits behind. Retries come later."""
    row = db.execute(_NEXT, {"now": now}).first()
    return _load(row) if row else None


def get(db: sa.Connection, number: int) -> QueuedMail:
    return _load(db.execute(_QUEUED.where(outbox.c.id == number)).one())


def with_key(db: sa.Connection, key: Key) -> QueuedMail | None:
    its_own = _QUEUED.where(outbox.c.key_id == key.id, outbox.c.folded_address == mailbox_of(key.address))
    row = db.execute(its_own.where(outbox.c.state.in_(list(State))).with_for_update(of=outbox)).first()
    return _load(row) if row else None


def calls_of(db: sa.Connection, mail: QueuedMail) -> dict[int, int]:
    """The games in which a mail tells its reader to move, each with its revision."""
    if mail.key.scope.game_id and mail.turn_revision is not None:
        return {mail.key.scope.game_id: mail.turn_revision}
    return {row.game_id: row.revision for row in db.execute(turn_calls.select().filter_by(mail_id=mail.id))}


def _load(row: Any) -> QueuedMail:
    return QueuedMail(
        row.number,
        keys.load(row),
        list(dict.fromkeys(filter(None, (row.first, row.latest)))),
        row.notice,
        State(row.state),
        row.attempts,
        row.queued_at,
        row.give_up_at,
        row.left_at,
        row.turn_revision,
        row.game_revision,
        row.site_url,
        row.is_paused,
        row.has_current_call,
        not row.has_played,
    )


def record_attempt(
    db: sa.Connection,
    mail: QueuedMail,
    state: State,
    due_at: datetime,
    note: str | None,
    left_at: datetime | None,
) -> None:
    outcome = {
        "state": state,
        "due_at": due_at,
        "note": note,
        "left_at": left_at,
        "attempts": mail.attempts + 1,
    }
    db.execute(_CHANGE, {"mail": mail.id, **outcome})


def make_all_due(db: sa.Connection, now: datetime) -> None:
    waiting = sa.select(outbox.c.id).where(outbox.c.state == State.WAITING, outbox.c.due_at > now)
    db.execute(
        outbox.update().where(outbox.c.id.in_(waiting.with_for_update(skip_locked=True))).values(due_at=now)
    )


def holds_news(db: sa.Connection, player: Player, game_id: int) -> bool:
    held = sa.select(outbox.c.id).join(_keys).where(outbox.c.state == State.HELD, outbox.c.game_id == game_id)
    return db.scalar(held.where(_keys.c.player_id == player.id).limit(1)) is not None


def take_held(db: sa.Connection, player: Player) -> list[dict[str, Any]]:
    """Remove and return the notices that were held for a player, oldest first."""
    theirs = _QUEUED.where(outbox.c.state == State.HELD, _keys.c.player_id == player.id).order_by(outbox.c.id)
    held = list(map(_load, db.execute(theirs)))
    for mail in held:
        db.execute(outbox.delete().filter_by(id=mail.id))
        db.execute(_keys.delete().filter_by(id=mail.key.id))
    return [mail.notice for mail in held]


def has_waiting(db: sa.Connection) -> bool:
    return db.scalar(sa.select(outbox.c.id).where(outbox.c.state == State.WAITING).limit(1)) is not None


def last_queued_at(db: sa.Connection) -> datetime | None:
    latest: datetime | None = db.scalar(sa.select(sa.func.max(outbox.c.queued_at)))
    return latest


def drop_waiting(db: sa.Connection, address: str) -> None:
    db.execute(outbox.delete().filter_by(state=State.WAITING, folded_address=mailbox_of(address)))
