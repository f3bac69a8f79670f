"""Heartbeats of the server's parts, so that downtime and a reset system clock cost no player any time."""

import logging
from datetime import datetime, timedelta

import sqlalchemy as sa

from pbem.clock import Clock, ForwardClock
from pbem.db import Database
from pbem.play.accounts.players import ADDRESSES
from pbem.play.accounts.quotas import TALLIES
from pbem.play.clocks import pauses
from pbem.play.clocks.credits import CREDITS
from pbem.play.clocks.pauses import PAUSES, PauseCause
from pbem.play.games import games
from pbem.play.games.games import GAMES
from pbem.play.jobs import JOBS
from pbem.play.matchmaking.invitations import INVITATIONS
from pbem.play.matchmaking.seeks import SEEKS
from pbem.play.queues.inbox import INBOX
from pbem.play.queues.keys import REQUESTS
from pbem.play.queues.outbox import GIVE_UP_AFTER, OUTBOX

BEAT_SECONDS = 10
_PATIENCE = timedelta(seconds=30)
_LARGEST_DRIFT = timedelta(seconds=30)
_STEADY_AFTER = timedelta(hours=1)

log = logging.getLogger(__name__)


class Pulse:
    """The heartbeat of one part of the server. While it is missing, every game clock is paused."""

    def __init__(
        self, database: Database, part: PauseCause, clock: Clock, every_seconds: float = BEAT_SECONDS
    ) -> None:
        self._database = database
        self._part = part
        self._clock = clock
        self._lease = timedelta(seconds=every_seconds) + _PATIENCE
        self._was_down = True

    def beat(self, at: datetime | None = None) -> None:
        """Records that the part is up now, or was at an earlier time."""
        with self._database.write() as db:
            now = self._now_after_mending(db)
            pauses.show_life(db, self._part, min(at or now, now), self._lease, self._was_down)
        self._was_down = False

    def miss(self) -> None:
        """Records that the part is down, so that the clocks are paused however soon it is back."""
        self._was_down = True
        with self._database.write() as db:
            pauses.begin(db, self._part, self._clock())  # in case it has never been up

    def _now_after_mending(self, db: sa.Connection) -> datetime:
        """Returns the current time, after mending the stored timestamps if the system clock was set back.

        A jump ahead needs nothing, as it looks like downtime.
        """
        latest = max([self._clock(), *pauses.last_seen(db).values()])
        now = self._clock.follow() if isinstance(self._clock, ForwardClock) else self._clock()
        if latest - now > _LARGEST_DRIFT:
            log.warning("The system clock was set back by %s. No player loses time by that.", latest - now)
            _clamp_timestamps(db, now)
        return now


def retire(database: Database, part: PauseCause, now: datetime) -> None:
    """Ends the pause of a part that is no longer configured, so that it does not stop the clocks for ever."""
    with database.write() as db:
        pauses.end(db, part, now)


def trusted_time(db: sa.Connection, now: datetime) -> datetime:
    """Returns `now`, or the start of an outage that has lasted into the past hour.

    What looks like an outage may be the system clock jumping ahead, so only the earlier time has surely come.
    """
    silences = (
        pause for pause in pauses.outages(db, now - _STEADY_AFTER, now) if pause.cause != PauseCause.RELAY
    )
    return min([now, *(pause.start for pause in silences)])


# The timestamps to mend when the clock is set back. Each is never rightly in the future, or may come early.
_STAMPS: list[tuple[sa.Table, tuple[str, ...], sa.ColumnElement[bool]]] = [
    (GAMES, ("updated_at",), GAMES.c.status == games.Status.RUNNING),
    (PAUSES, ("started_at", "counts_from", "ended_at"), PAUSES.c.cause != PauseCause.VACATION),
    (CREDITS, ("started_at", "ended_at"), sa.true()),
    (OUTBOX, ("queued_at", "due_at", "left_at"), sa.true()),
    (INBOX, ("arrived_at",), sa.true()),
    (JOBS, ("due_at", "leased_until"), sa.true()),
    (INVITATIONS, ("created_at",), sa.true()),
    (SEEKS, ("created_at",), sa.true()),
    (REQUESTS, ("created_at",), sa.true()),
    (ADDRESSES, ("used_at",), sa.true()),
    (TALLIES, ("used_at",), sa.true()),
]


def _clamp_timestamps(db: sa.Connection, now: datetime) -> None:
    """Moves every stored timestamp that lies in the future back to now.

    Where that errs, it gives players time.
    """
    for table, names, which in _STAMPS:
        for name in names:
            db.execute(table.update().where(which, table.c[name] > now).values({name: now}))
    db.execute(
        OUTBOX.update()
        .where(OUTBOX.c.give_up_at > now + GIVE_UP_AFTER)
        .values(give_up_at=now + GIVE_UP_AFTER)
    )
    # A vacation that was taken in what is now the future also counts from now: either time may be wrong.
    is_ahead = (PAUSES.c.cause == PauseCause.VACATION) & (PAUSES.c.counts_from > now)
    for row in db.execute(PAUSES.select().where(is_ahead)).all():
        span = {"started_at": now, "counts_from": now, "ended_at": now + (row.ended_at - row.started_at)}
        db.execute(PAUSES.insert().values(cause=PauseCause.CLOCK_STEP, player_id=row.player_id, **span))
