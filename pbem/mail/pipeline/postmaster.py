"""Passes mail for `postmaster@` on to the contact, and to nobody else. Nothing in it is obeyed."""

from datetime import datetime

from notation.messages import shortened
from pbem.addresses import is_same_mailbox
from pbem.db import Connection
from pbem.mail.parse import body
from pbem.mail.parse.incoming import Incoming
from pbem.mail.send import contact
from pbem.mail.send.contact import ForTheContact, loop_mark
from pbem.play.events import BadInput
from pbem.play.queues.inbox import StoredMail
from pbem.play.queues.keys import masked
from pbem.settings import Settings

_LONGEST_PASSED_ON = 20_000


def is_recipient(mail: StoredMail, settings: Settings) -> bool:
    """Whether a mail was sent to `postmaster@`."""
    others = (each for each in mail.recipients if not is_same_mailbox(each, settings.address))
    return any(each.lower().partition("@")[0] == "postmaster" for each in others)


def is_only_recipient(mail: StoredMail, settings: Settings) -> bool:
    """Whether a mail was sent to `postmaster@`, and not to the server too."""
    is_for_us = any(is_same_mailbox(each, settings.address) for each in mail.recipients)
    return is_recipient(mail, settings) and not is_for_us


def pass_on(db: Connection, mail: Incoming, settings: Settings, now: datetime) -> bool:
    """Forwards a mail for the postmaster to the contact, and returns whether it did.

    Spam, loops and mail past the day's limit are not forwarded.
    """
    if settings.contact is None or not is_recipient(mail.stored, settings):
        return False
    if mail.spam_sign == "flagged as spam" or _is_loop(mail, settings):
        return False
    if not contact.FORWARDS.take(db, "", now):
        return False
    contact.write(db, settings.contact, _quoted(mail), now)
    return True


def _is_loop(mail: Incoming, settings: Settings) -> bool:
    """Whether a mail is our own, a bounce of one that we forwarded, or the contact's automatic reply."""
    author = mail.address or ""
    return (
        is_same_mailbox(author, settings.address)
        or loop_mark(settings).encode() in mail.stored.raw
        or bool(mail.automatic and is_same_mailbox(author, settings.contact or ""))
    )


def _quoted(mail: Incoming) -> ForTheContact:
    """Returns a mail's text, quoted for the contact. Its attachments and markup must not go out as ours."""
    try:
        text = body.text_of(mail.stored.raw)
    except BadInput as refusal:
        text = f"({refusal.message})"
    subject = shortened(masked(mail.headers.subject), 150)
    lines = masked(text)[:_LONGEST_PASSED_ON].replace("\0", "").splitlines()
    paragraphs = (
        f"This came for the postmaster, and says that it is from {mail.address or 'no usable address'}.",
        "\n".join(f"> {line}" for line in [f"Subject: {subject}", "", *lines]),
        f"For all of it, with any attachments: pbem mail show in-{mail.stored.id} --raw",
    )
    return ForTheContact(f"To the postmaster: {subject}", "\n\n".join(paragraphs), mail.address)
