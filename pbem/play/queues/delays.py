"""Keeps mail that is still on its way through this server from costing a player time."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from pbem.play.clocks import pauses
from pbem.play.clocks.pauses import COUNTS, IS_THEIRS, PAUSES, SELECT_PAUSES, Pause, PauseCause
from pbem.play.games.games import GAMES, StoredGame
from pbem.play.queues import inbox
from pbem.play.queues.outbox import OUTBOX, TURN_CALLS


def _unsent(is_wanted: Callable[[Any, Any], sa.ColumnElement[bool]]) -> sa.Select[*tuple[Any, ...]]:
    """Builds the query for the pauses during which a mail that tells a player to move was still unsent.

    Such a pause ends when that mail, or another that says the same, is sent. `is_wanted` takes the columns
    for a game and its revision. The last column of a row is the game.
    """
    mail = OUTBOX.c["id", "queued_at", "left_at"]
    calls = sa.union_all(
        sa.select(*mail, OUTBOX.c.game_id).where(is_wanted(OUTBOX.c.game_id, OUTBOX.c.turn_revision)),
        sa.select(*mail, TURN_CALLS.c.game_id)
        .join_from(TURN_CALLS, OUTBOX)
        .where(is_wanted(TURN_CALLS.c.game_id, TURN_CALLS.c.revision)),
    ).cte("calls")
    call, other = calls.alias("call"), calls.alias("other")
    first_to_leave = sa.select(sa.func.min(other.c.left_at)).where(
        other.c.game_id == call.c.game_id, (other.c.id >= call.c.id) | (other.c.left_at > call.c.queued_at)
    )
    cause = sa.literal(PauseCause.UNSENT.value)
    return sa.select(
        call.c.id, cause, call.c.queued_at, first_to_leave.scalar_subquery(), sa.null(), call.c.game_id
    )


_UNSENT = _unsent(
    lambda game, revision: (game == sa.bindparam("game")) & (revision == sa.bindparam("revision"))
)
_UNSENT_IN_ANY = _unsent(
    lambda game, revision: (
        game.in_(sa.bindparam("games"))
        & (revision == sa.select(GAMES.c.revision).filter_by(id=game).scalar_subquery())
    )
)
_OF_ANY = SELECT_PAUSES.where(
    PAUSES.c.player_id.is_(None) | PAUSES.c.player_id.in_(sa.bindparam("players")), COUNTS
)
_AFFECTING = sa.union_all(
    SELECT_PAUSES.where(
        PAUSES.c.player_id.is_(None) | IS_THEIRS | (PAUSES.c.player_id == sa.bindparam("opponent")), COUNTS
    ),
    _UNSENT.with_only_columns(*list(_UNSENT.selected_columns)[:-1]),
).order_by("started_at")


def affecting(db: sa.Connection, game: StoredGame, since: datetime, now: datetime) -> list[Pause]:
    """Returns the pauses that stop either of a game's clocks after `since`, in order of their start."""
    values = {"player": game.white.id, "opponent": game.black.id, "since": since, "now": now}
    return [
        Pause(*row) for row in db.execute(_AFFECTING, values | {"game": game.id, "revision": game.revision})
    ]


def of_sides_to_move(
    db: sa.Connection, running: Sequence[StoredGame], now: datetime
) -> dict[int, list[Pause]]:
    """Returns, by game id, the pauses that stop each game's running clock, in order of their start."""
    since = min(game.updated_at for game in running)
    values = {"players": [game.to_move.id for game in running], "since": since, "now": now}
    stored = [Pause(*row) for row in db.execute(_OF_ANY, values)]
    found = {
        game.id: [each for each in stored if each.player_id in (None, game.to_move.id)] for game in running
    }
    for *row, number in db.execute(_UNSENT_IN_ANY, {"games": list(found)}):
        found[number].append(Pause(*row))
    return {number: sorted(each, key=lambda pause: pause.start) for number, each in found.items()}


# A mail is stamped as it arrives, and may then wait this long for the database.
_IN_FLIGHT = timedelta(seconds=12)


def is_all_mail_handled(
    db: sa.Connection, until: datetime, now: datetime, game_id: int | None = None
) -> bool:
    """Returns whether all mail that was sent to us by some moment has been handled.

    The listener and the IMAP fetcher must have been working since then, so that none is waiting there. Mail
    that is set aside counts only for its own game.
    """
    seen = pauses.last_seen(db)
    known_until = min([now, *(seen[part] for part in (PauseCause.LISTENER, PauseCause.IMAP) if part in seen)])
    return until <= known_until - _IN_FLIGHT and not inbox.has_unhandled(db, game_id, until)
