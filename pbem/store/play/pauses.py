"""Spans of time that no clock counts: vacations, and our own outages.

A part of the server shows that it is up by keeping an open pause that does not count yet, and moving it
forward. If the part dies, nobody has to notice: that pause begins to count, from its last sign of life.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from pbem.store.db.dialects import hold_lock
from pbem.store.db.tables import games, outbox, pauses, turn_calls
from pbem.store.play.games import StoredGame
from pbem.store.play.players import Player


class Cause(StrEnum):
    VACATION = "vacation"
    WORKER = "worker"
    LISTENER = "listener"
    IMAP = "imap"
    RELAY = "relay"
    LATE_ANSWER = "late answer"
    UNSENT = "unsent"  # not stored: it is read from the outbox
    RESTORE = "restore"
    CLOCK_STEP = "clock step"


@dataclass(frozen=True)
class Pause:
    id: int
    cause: str
    start: datetime
    end: datetime | None
    player_id: int | None = None  # None where it stops every clock


_PAUSES = sa.select(pauses.c.id, pauses.c.cause, pauses.c.started_at, pauses.c.ended_at, pauses.c.player_id)
_IS_OPEN = pauses.c.ended_at.is_(None)
_IS_THEIRS = pauses.c.player_id == sa.bindparam("player")
_IS_LATER = pauses.c.ended_at > sa.bindparam("since")
_COUNTS = _IS_LATER | (_IS_OPEN & (pauses.c.counts_from <= sa.bindparam("now")))
_FOR_EVERYONE = _PAUSES.where(pauses.c.player_id.is_(None), _COUNTS).order_by(pauses.c.started_at)


def _unsent(is_wanted: Callable[[Any, Any], sa.ColumnElement[bool]]) -> sa.Select[*tuple[Any, ...]]:
    """A mail that tells a player to move stops their clock until it, or another that says the same, has left.

    `is_wanted` takes the columns for a game and its revision. The last column of a row is the game.
    """
    mail = outbox.c["id", "queued_at", "left_at"]
    calls = sa.union_all(
        sa.select(*mail, outbox.c.game_id).where(is_wanted(outbox.c.game_id, outbox.c.turn_revision)),
        sa.select(*mail, turn_calls.c.game_id)
        .join_from(turn_calls, outbox)
        .where(is_wanted(turn_calls.c.game_id, turn_calls.c.revision)),
    ).cte("calls")
    call, other = calls.alias("call"), calls.alias("other")
    first_to_leave = sa.select(sa.func.min(other.c.left_at)).where(
        other.c.game_id == call.c.game_id, (other.c.id >= call.c.id) | (other.c.left_at > call.c.queued_at)
    )
    cause = sa.literal(Cause.UNSENT.value)
    return sa.select(
        call.c.id, cause, call.c.queued_at, first_to_leave.scalar_subquery(), sa.null(), call.c.game_id
    )


_UNSENT = _unsent(
    lambda game, revision: (game == sa.bindparam("game")) & (revision == sa.bindparam("revision"))
)
_UNSENT_IN_ANY = _unsent(
    lambda game, revision: (
        game.in_(sa.bindparam("games"))
        & (revision == sa.select(games.c.revision).filter_by(id=game).scalar_subquery())
    )
)
_OF_ANY = _PAUSES.where(
    pauses.c.player_id.is_(None) | pauses.c.player_id.in_(sa.bindparam("players")), _COUNTS
)
_AFFECTING = sa.union_all(
    _PAUSES.where(
        pauses.c.player_id.is_(None) | _IS_THEIRS | (pauses.c.player_id == sa.bindparam("opponent")), _COUNTS
    ),
    _UNSENT.with_only_columns(*list(_UNSENT.selected_columns)[:-1]),
).order_by("started_at")
_VACATIONS = _PAUSES.where(_IS_THEIRS, pauses.c.cause == Cause.VACATION, _IS_LATER).order_by(
    pauses.c.started_at
)
_END = pauses.update().where(_IS_OPEN, pauses.c.cause == sa.bindparam("why"))


def affecting(db: sa.Connection, game: StoredGame, since: datetime, now: datetime) -> list[Pause]:
    """Those that stop either of a game's clocks at any time after `since`, in order of their start."""
    values = {"player": game.white.id, "opponent": game.black.id, "since": since, "now": now}
    return [
        Pause(*row) for row in db.execute(_AFFECTING, values | {"game": game.id, "revision": game.revision})
    ]


def of_sides_to_move(
    db: sa.Connection, running: Sequence[StoredGame], now: datetime
) -> dict[int, list[Pause]]:
    """For each of several games, those that stop its running clock, in order of their start."""
    since = min(game.updated_at for game in running)
    values = {"players": [game.to_move.id for game in running], "since": since, "now": now}
    stored = [Pause(*row) for row in db.execute(_OF_ANY, values)]
    found = {
        game.id: [each for each in stored if each.player_id in (None, game.to_move.id)] for game in running
    }
    for *row, number in db.execute(_UNSENT_IN_ANY, {"games": list(found)}):
        found[number].append(Pause(*row))
    return {number: sorted(each, key=lambda pause: pause.start) for number, each in found.items()}


def outages(db: sa.Connection, since: datetime, now: datetime) -> list[Pause]:
    """Those that stop every clock at any time after `since`, in order of their start."""
    return [Pause(*row) for row in db.execute(_FOR_EVERYONE, {"since": since, "now": now})]


def is_open(cause: Cause) -> sa.Exists:
    return sa.exists().where(_IS_OPEN, pauses.c.cause == cause)


def vacations(db: sa.Connection, player: Player, since: datetime) -> list[Pause]:
    return [Pause(*row) for row in db.execute(_VACATIONS, {"player": player.id, "since": since})]


def add(
    db: sa.Connection, cause: Cause, player: Player | None, start: datetime, end: datetime | None
) -> None:
    row = {"cause": cause, "player_id": player and player.id, "started_at": start, "ended_at": end}
    db.execute(pauses.insert(), row | {"counts_from": start})


def set_end(db: sa.Connection, pause: Pause, end: datetime) -> None:
    db.execute(pauses.update().where(pauses.c.id == pause.id).values(ended_at=end))


def begin(db: sa.Connection, cause: Cause, start: datetime) -> None:
    """Stop every clock, unless they are stopped for that cause already."""
    if not db.scalar(sa.select(is_open(cause))):
        add(db, cause, None, start, None)


def end(db: sa.Connection, cause: Cause, now: datetime) -> None:
    db.execute(_END, {"why": cause, "ended_at": now})


def show_life(
    db: sa.Connection, part: Cause, now: datetime, lease: timedelta, was_down: bool = False
) -> None:
    """Say that a part is up, and that it counts as down if it is not heard again within `lease`."""
    hold_lock(db, part)
    its_own = (_IS_OPEN, pauses.c.cause == part)
    missed = sa.true() if was_down else pauses.c.counts_from < now
    db.execute(pauses.update().where(*its_own, missed).values(ended_at=now))
    renewed = {"started_at": now, "counts_from": now + lease}
    if not db.execute(pauses.update().where(*its_own).values(renewed)).rowcount:
        db.execute(pauses.insert().values(cause=part, **renewed))


def last_seen(db: sa.Connection) -> dict[str, datetime]:
    """When each part that has ever run was last up. The relay is here only while it is down."""
    query = sa.select(pauses.c.cause, pauses.c.started_at).where(_IS_OPEN, pauses.c.player_id.is_(None))
    return {row.cause: row.started_at for row in db.execute(query)}
