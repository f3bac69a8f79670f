"""Mail for the person who runs the server: its alarms, and what is written to its postmaster."""

from datetime import datetime, timedelta

from pbem.clock import Clock
from pbem.play import health, letters
from pbem.play.club import ForTheContact
from pbem.play.health import Trouble
from pbem.play.letters import Letter
from pbem.play.notices import Notice
from pbem.play.people.quotas import Quota
from pbem.store import Connection, Database, hold_lock
from pbem.store.mail import alarms
from pbem.store.mail.alarms import Alarm
from pbem.store.mail.mailboxes import Mailbox

CHECK_SECONDS = 5
FORWARDS = Quota("postmaster's mail", 20, timedelta(days=1), is_shared=True)
_QUIET_FOR = timedelta(days=1)  # after an alarm, for its cause
# Just after a start, the other parts have not yet shown that they are up, or caught up with the mail.
_WARMING_UP = timedelta(minutes=10)
_MOST_NAMED = 20


def write(db: Connection, contact: str, mail: ForTheContact, now: datetime) -> None:
    """It goes out whatever that address has asked for as a player's, such as no mail or a digest."""
    letters.queue(db, [Letter([Mailbox(contact)], Notice(events=[mail]))], now)


class Watchman:
    """Tells the contact of each trouble once, and of each cause at most once a day."""

    def __init__(self, database: Database, contact: str, clock: Clock) -> None:
        self._database = database
        self._contact = contact
        self._clock = clock
        self._started = clock()

    def check(self) -> bool:
        """False if nothing has changed."""
        now = self._clock()
        with self._database.read() as db:
            if not self._changes(db, now):
                return False
        with self._database.write() as db:
            hold_lock(db, "alarms")  # every worker has a watchman
            for alarm, trouble in self._changes(db, now):
                alarms.put(db, alarm)
                if trouble:
                    write(db, self._contact, _alarm_mail(trouble), now)
        return True

    def _changes(self, db: Connection, now: datetime) -> list[tuple[Alarm, Trouble | None]]:
        """What to remember, each with the trouble to tell of. What is mended is forgotten without a mail."""
        sent, present = alarms.last_sent(db), {each.cause: each for each in health.troubles(db, now)}
        changes: list[tuple[Alarm, Trouble | None]] = []
        for cause in sorted({*sent, *present}):
            last, trouble = sent.get(cause), present.get(cause)
            items = (trouble.items or [cause]) if trouble else []
            told = [item for item in last.items if item in items] if last else []
            may_tell = last is None or now - last.sent_at >= _QUIET_FOR
            is_sure = trouble and (trouble.items or now - self._started >= _WARMING_UP)
            if len(told) < len(items) and may_tell and is_sure:
                changes.append((Alarm(cause, items, now), trouble))
            elif last and told != last.items:
                changes.append((last._replace(items=told), None))
        return changes


def _alarm_mail(trouble: Trouble) -> ForTheContact:
    named, unnamed = trouble.items[-_MOST_NAMED:], len(trouble.items) - _MOST_NAMED
    listed = f": {', '.join(named)}" if named else ""
    more = f" and {unnamed} more" if unnamed > 0 else ""
    return ForTheContact(trouble.cause, f"{trouble.cause}{listed}{more}.\n\n{trouble.advice}")
