"""Ties a bounce to the mail that caused it. Without that mail's token, a bounce counts for nothing."""

import re

from pbem.mail.automatic import DAEMON
from pbem.mail.incoming import Incoming
from pbem.play import tokens
from pbem.store import Connection
from pbem.store.keys import Key

_SEARCHED = 256 * 1024
_ACTION = re.compile(r"^action:[ \t]*(\w+)", re.IGNORECASE | re.MULTILINE)
_NOT_FINAL = re.compile(r"delay|warning|still|auto|out of|away|success|delivered:|read:", re.IGNORECASE)


def failed_mail(db: Connection, mail: Incoming) -> Key | None:
    """The key of our mail that an automatic mail reports as undeliverable."""
    text = mail.stored.raw[:_SEARCHED].decode("latin-1")
    if not _reports_failure(mail, text):
        return None
    return tokens.find(db, tokens.BOUNCE, " ".join([*mail.stored.recipients, text]))


def _reports_failure(mail: Incoming, text: str) -> bool:
    """Delay warnings and holiday notes come to the same address with the same token, and are no bounces."""
    if actions := _ACTION.findall(text):
        return "failed" in map(str.lower, actions)
    if "x-failed-recipients" in mail.headers:
        return True
    sender = mail.headers["from"][:500]
    is_mail_system = DAEMON.search(sender) and "reply" not in sender.lower()
    return bool(is_mail_system) and not _NOT_FINAL.search(mail.headers.subject)
