"""Finds a received mail again, for a reply that quotes it."""

import sqlalchemy as sa

from pbem.play.queues.inbox import INBOX


def raw(db: sa.Connection, message_id: str) -> bytes:
    """Returns the bytes of the mail with a Message-ID, or none if there is no such mail."""
    return db.scalar(sa.select(INBOX.c.raw).filter_by(message_id=message_id).limit(1)) or b""
