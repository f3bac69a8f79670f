"""Takes mail from the inbox. A mail's effect and the mail that it causes commit together."""

import logging
from contextlib import suppress
from random import Random, SystemRandom

from pbem.clock import Clock
from pbem.db import Database, StoreError
from pbem.faults import without_secrets
from pbem.mail import keys
from pbem.mail.feature import repertoire_of
from pbem.mail.parse import incoming
from pbem.mail.pipeline import reading, screening
from pbem.mail.pipeline.screening import Outcome, ReadTooEarly
from pbem.play import uptime
from pbem.play.actions import erasure
from pbem.play.queues import inbox
from pbem.play.queues.inbox import State, StoredMail
from pbem.settings import Settings

log = logging.getLogger(__name__)


class InboxWorker:
    def __init__(
        self, database: Database, settings: Settings, clock: Clock, chance: Random | None = None
    ) -> None:
        self._database = database
        self._settings, self._repertoire = settings, repertoire_of(settings.features)
        self._clock = clock
        self._chance = chance or SystemRandom()
        self._crashed_on = 0  # the number of a mail

    def erase_old_mail(self) -> bool:
        """Erases one batch of mail that is past its time, and returns whether there was any."""
        with self._database.write() as db:
            return erasure.erase_old_mail(db, uptime.trusted_time(db, self._clock()))

    def handle_next(self) -> bool:
        """Handles the oldest mail that no other worker holds, and returns whether there was one.

        On `StoreError` the mail goes on waiting.
        """
        stored = None
        try:
            with self._database.queue_steps() as steps:
                with steps.peek() as db:
                    if (stored := inbox.take_next(db)) is None:
                        return False
                    mail = incoming.parse(stored, self._settings.address, self._settings.name)
                    read = reading.read(db, mail, self._repertoire)
                with steps.write() as db:
                    outcome = screening.handle(db, read, self._settings, self._clock(), self._chance)
        except ReadTooEarly:
            return True
        except Exception as error:
            if stored is None or isinstance(error, StoreError):
                raise
            outcome = self._after_crash(stored, error)
        if outcome:
            level = logging.INFO if outcome[0] is State.HANDLED else logging.ERROR
            log.log(level, "Inbox %d %s: %s", stored.id, *outcome)
        return True

    def _after_crash(self, stored: StoredMail, error: Exception) -> Outcome | None:
        """Sets aside a mail that crashed. On PostgreSQL it may have lost a race, so it is tried twice."""
        if not self._database.is_sqlite and self._crashed_on != stored.id:
            self._crashed_on = stored.id
            return None
        outcome, text = (State.SET_ASIDE, without_secrets(error)), stored.raw
        with suppress(Exception):  # parsing may be what crashed
            text = incoming.parse(stored, self._settings.address).text.encode(errors="replace")
        with self._database.write() as db:
            if not inbox.claim(db, stored, *outcome):
                return None
            # So that it holds its game's clock, even if its key is only in the body.
            if key := keys.in_raw(db, text):
                inbox.assume_game(db, stored, key.secret)
        return outcome
