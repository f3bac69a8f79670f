"""Tells whether mail is getting through, for the log, the metrics, the site and the contact."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pbem.store import Connection
from pbem.store.mail import alarms, inbox, outbox, queues
from pbem.store.play import jobs, pauses
from pbem.store.play.pauses import Cause

STUCK_AFTER = timedelta(hours=1)
_MOST_MAILS = 1000


@dataclass(frozen=True)
class Trouble:
    """Something that will not mend without the operator."""

    cause: str
    advice: str
    items: list[str]  # the mails or jobs that it concerns, by name. An outage has none


def stuck_since(db: Connection, now: datetime) -> datetime | None:
    """Since when mail has waited to be fetched, handled or sent, if that is an hour or more.

    Mail that has failed or is set aside does not count: it waits for the operator, and holds up no other.
    """
    backlog = queues.backlog(db)
    times = (
        pauses.last_seen(db).get(Cause.IMAP),
        backlog[queues.IN, inbox.State.WAITING][1],
        backlog[queues.OUT, outbox.State.WAITING][1],
    )
    return min((since for since in times if since and now - since >= STUCK_AFTER), default=None)


def troubles(db: Connection, now: datetime) -> list[Trouble]:
    set_aside = queues.entries(db, [inbox.State.SET_ASIDE], _MOST_MAILS)
    for_postmaster = [each.name for each in set_aside if each.note == inbox.FOR_THE_POSTMASTER]
    found = [
        Trouble(
            "Mail is set aside",
            "It could not be handled and may hold a move, so its game's clock cannot run out. "
            "See `pbem mail list`, and retry or drop each.",
            [each.name for each in set_aside if each.note != inbox.FOR_THE_POSTMASTER],
        ),
        Trouble("Mail to postmaster waits", "It was not passed on. See `pbem mail list`.", for_postmaster),
        Trouble(
            "Mail could not be sent",
            "The server has given up on it. See `pbem mail list`, and retry or drop each.",
            [f"{queues.OUT}-{number}" for number in alarms.given_up(db, _MOST_MAILS)],
        ),
        Trouble(
            "Jobs have failed",
            "A game may stand still until they are retried. See `pbem jobs list`.",
            [job.name for job in jobs.with_errors(db) if job.due_at is None],
        ),
    ]
    return [each for each in found if each.items] + _outages(db, now)


def _outages(db: Connection, now: datetime) -> list[Trouble]:
    seen, backlog = pauses.last_seen(db), queues.backlog(db)
    waiting = (backlog[queues.IN, inbox.State.WAITING][1], backlog[queues.OUT, outbox.State.WAITING][1])
    starts = {
        "The mailbox cannot be read": seen.get(Cause.IMAP),
        "No listener is running": seen.get(Cause.LISTENER),
        "Mail is stuck": min(filter(None, waiting), default=None),
    }
    return [
        Trouble(cause, f"This began at {since:%Y-%m-%d %H:%M} UTC. Run `pbem doctor`.", [])
        for cause, since in starts.items()
        if since and now - since >= STUCK_AFTER
    ]
