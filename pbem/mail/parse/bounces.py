"""Reads a bounce: why the delivery failed, and of which mail. One without our token is ignored."""

import re
from dataclasses import dataclass

from pbem.db import Connection
from pbem.mail.blame import Blame, blame_for, tidied
from pbem.mail.parse import body
from pbem.mail.parse.automatic import DAEMON
from pbem.mail.parse.incoming import Incoming
from pbem.mail.parse.phrases import any_of
from pbem.play.events import BadInput
from pbem.play.queues import tokens
from pbem.play.queues.keys import Key

_SEARCHED = 256 * 1024
_MOST_WORDS = 2000  # characters
_ACTION = re.compile(r"^action:[ \t]*(\w+)", re.IGNORECASE | re.MULTILINE)
_DELAYED = re.compile(rf"(?:[\w ()]{{0,40}}\W)?{any_of('delivery_delayed')}", re.IGNORECASE)
_FAILED = re.compile(any_of("delivery_failed"), re.IGNORECASE)
_PERMANENT_STATUS = re.compile(r"\b5\.[0-7]\.\d|(?<![\w.=/+])55[0-4][ -]")
# The fields of a delivery status notification (RFC 3464).
_STATUS = re.compile(r"^status:[ \t]*([45]\.\d.*)", re.IGNORECASE | re.MULTILINE)
_DIAGNOSTIC = re.compile(
    r"^diagnostic-code:(?:[ \t]*[\w-]+;)?(.*(?:\n[ \t].*)*)", re.IGNORECASE | re.MULTILINE
)
_QUOTED_REPLY = re.compile(r"^.*?(?<![\w.=/+-])[45](?:[0-5]\d[ :-]|\.[0-7]\.\d).*(?:\n.*\S.*)*", re.MULTILINE)
_RETURNED_MAIL = re.compile(
    r"^[ \t>]*(?:received|return-path|dkim-signature|message-id|reply-to|mime-version):",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Report:
    """Why a delivery failed, according to a bounce."""

    blame: Blame
    words: str  # the reason as the mail system gave it, which may name addresses


@dataclass(frozen=True)
class Bounce:
    """A failed delivery of one of our mails, with its reason."""

    key: Key  # of the mail that was not delivered
    blame: Blame
    words: str


def failed_mail(db: Connection, mail: Incoming) -> Bounce | None:
    """Returns which of our mails a bounce is about, and why.

    None if it has no token or reports no failure.
    """
    key = tokens.find(db, tokens.BOUNCE, " ".join([*mail.stored.recipients, _source(mail)]))
    report = key and report_of(mail)
    return Bounce(key, report.blame, report.words) if key and report else None


def report_of(mail: Incoming) -> Report | None:
    """Returns why a bounce says that a delivery failed, or None if the mail reports no failure."""
    source = _source(mail)
    if not _reports_failure(mail, source):
        return None
    status, diagnostic = (
        found[1] if (found := field.search(source)) else "" for field in (_STATUS, _DIAGNOSTIC)
    )
    words = f"{status} {diagnostic if diagnostic.strip() else _explanation(mail)}"
    words = tidied(words)[:_MOST_WORDS]
    return Report(blame_for(words), words)


def _source(mail: Incoming) -> str:
    """Returns the start of the raw mail as text, for searching."""
    return mail.stored.raw[:_SEARCHED].decode("latin-1")


def _reports_failure(mail: Incoming, text: str) -> bool:
    """Whether a mail says that a delivery has failed for good.

    Delay warnings and holiday notes come to the same address with the same token, and are no bounces.
    """
    if actions := _ACTION.findall(text):
        return "failed" in map(str.lower, actions)
    if "x-failed-recipients" in mail.headers:
        return True
    sender = mail.headers["from"][:500]
    is_mail_system = DAEMON.search(sender) and "reply" not in sender.lower()
    subject = mail.headers.subject
    has_failed = _FAILED.search(subject) or _PERMANENT_STATUS.search(text)
    return bool(is_mail_system and has_failed) and not _DELAYED.match(subject)


def _explanation(mail: Incoming) -> str:
    """Returns the SMTP reply that a bounce quotes, or else all that it says above the returned mail."""
    try:
        text = body.text_of(mail.stored.raw[:_SEARCHED])
    except BadInput:
        return ""
    text = _RETURNED_MAIL.split(text[: 4 * _MOST_WORDS], maxsplit=1)[0]
    quoted = _QUOTED_REPLY.search(text)
    return quoted[0] if quoted else text
