"""The one way into the inbox, for SMTP, LMTP and IMAP alike."""

from datetime import datetime

from pbem.mail import keys
from pbem.store import Connection, inbox

LARGEST_MAIL = 10 * 1024 * 1024


def take_in(db: Connection, sender: str, recipients: list[str], raw: bytes, arrived: datetime) -> None:
    """Store a mail with its ordering key. No MIME is parsed, so no mail can make this fail."""
    key = keys.in_envelope_or_headers(db, recipients, raw)
    inbox.add(db, sender, recipients, raw, keys.game_of(db, key), arrived)
