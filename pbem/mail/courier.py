"""Sends the outbox: at least once, and in order for each address."""

import logging
from datetime import timedelta

from pbem.clock import Clock
from pbem.faults import without_secrets
from pbem.mail import keys
from pbem.mail.compose import Composer
from pbem.mail.transports import DeliveryError, Transport
from pbem.play import reachability, tokens
from pbem.settings import Settings
from pbem.store import Database, outbox, server
from pbem.store.outbox import State

_LONGEST_PAUSE_SECONDS = 3600

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, database: Database, settings: Settings, transport: Transport, clock: Clock) -> None:
        self._database = database
        self._settings = settings
        self._transport = transport
        self._clock = clock
        self._composer = Composer(settings)

    def send_next(self) -> bool:
        """Try the oldest mail that is due. False if there is none."""
        now, settings = self._clock(), self._settings
        with self._database.read() as db:
            queued = outbox.next_due(db, now)
            # As a process of its own, the worker has another PORT than the site.
            site_url = settings.url or (queued and server.get(db, server.SITE_URL)) or settings.site_url
        if queued is None:
            self._transport.rest()
            return False

        state, note, due_at, has_bounced = State.SENT, None, now, False
        return_path = keys.plus_address(settings, tokens.make(tokens.BOUNCE, queued.key))
        try:
            self._transport.send(return_path, queued.key.address, self._composer.compose(queued, site_url))
        except DeliveryError as error:
            gives_up = error.is_permanent or (queued.attempts > 0 and now >= queued.give_up_at)
            has_bounced = error.is_bad_address
            state, note = State.FAILED if gives_up else State.WAITING, str(error)
            due_at = self._clock() + timedelta(
                seconds=min(2 ** (queued.attempts + 1), _LONGEST_PAUSE_SECONDS)
            )
        except Exception as error:
            state, note = State.FAILED, without_secrets(error)
        with self._database.write() as db:
            outbox.record_attempt(db, queued, state, due_at, note)
            if has_bounced:
                reachability.count_bounce(db, queued.key)
        log.log(
            logging.WARNING if note else logging.INFO,
            "Outbox %d %s",
            queued.id,
            f"{state}: {note}" if note else state,
        )
        return True
