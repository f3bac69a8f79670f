"""Reads the records that a mail exports, a batch at a time, so that more urgent mail can leave in between."""

from pbem.db import Database
from pbem.play.games import records
from pbem.play.queues.outbox import QueuedMail

RECORDS_A_BATCH = 20


class ExportReader:
    """Holds what has been read for one mail."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._mail_id = 0
        self._batches: list[str] = []

    def read_ahead(self, queued: QueuedMail, site_url: str) -> bool:
        """Reads one batch of a mail's records, unless only its last is left. Returns whether it did."""
        if len(self._unread(queued)) <= RECORDS_A_BATCH:
            return False
        try:
            self._read_batch(queued, site_url)
        except Exception:  # `text` meets it again, where it counts as that mail's failure
            return False
        return True

    def text(self, queued: QueuedMail, site_url: str) -> str:
        """Returns all the records that a mail exports, and forgets them."""
        if not queued.notice.get("exports"):
            return ""
        while self._unread(queued):
            self._read_batch(queued, site_url)
        batches, self._batches = self._batches, []
        return "".join(batches)

    def _unread(self, queued: QueuedMail) -> list[int]:
        done = len(self._batches) if queued.id == self._mail_id else 0
        numbers: list[int] = queued.notice.get("exports", [])
        return numbers[done * RECORDS_A_BATCH :]

    def _read_batch(self, queued: QueuedMail, site_url: str) -> None:
        if queued.id != self._mail_id:
            self._mail_id, self._batches = queued.id, []
        with self._database.read() as db:
            self._batches.append(records.records_of(db, self._unread(queued)[:RECORDS_A_BATCH], site_url))
