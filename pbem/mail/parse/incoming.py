"""Parses a stored mail. That needs no database, so it happens outside the transaction."""

from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cached_property
from hashlib import sha256

from pbem.mail.parse import automatic, body, own_lines, quotes
from pbem.mail.parse.body import Body
from pbem.mail.parse.headers import Headers
from pbem.mail.parse.headings import Correspondents
from pbem.mail.parse.phrases import SUBJECT_PREFIX
from pbem.play.accounts import zones
from pbem.play.events import BadInput
from pbem.play.queues.inbox import MOVED_OUT_OF_JUNK, StoredMail


@dataclass(frozen=True)
class Incoming:
    """A received mail, parsed: who sent it, whether a program did, and what its writer typed."""

    stored: StoredMail
    headers: Headers
    address: str | None
    display_name: str
    automatic: str | None  # the sign that no person wrote it
    is_unsubscribe: bool  # an app's Unsubscribe button sent it
    body: Body  # empty in automatic mail
    past_limits: BadInput | None
    body_digest: str
    correspondents: Correspondents

    def own_lines(self, *, is_marked: bool) -> Iterator[list[str]]:
        """Yields the lines that the writer typed, as a list for each form of the text.

        The plain part's come first, and then the HTML part's if they differ. An empty line stands between
        paragraphs. A mail with no such lines gives one empty list. `quotes.typed_lines` explains `is_marked`.
        """
        found = own_lines.readings(self.body, is_marked=is_marked, known=self.correspondents)
        if self.is_reaction:
            found = iter(())
        yield next(found, [])
        yield from found

    @property
    def text(self) -> str:
        """All the mail's text, quotes included, in which to look for a key."""
        return self.body.text

    @cached_property
    def quoted_text(self) -> str:
        """The mail of ours that this one quotes, with a line for each paragraph and table row.

        It is empty if there is none.
        """
        return quotes.our_mail(self.text)

    @cached_property
    def fault(self) -> BadInput | None:
        """The refusal for a mail that is past the limits or has only unreadable parts, or else None."""
        obstacle = self.body.obstacle()
        if obstacle is None or self.is_reaction or next(self.own_lines(is_marked=True)):
            return self.past_limits
        return BadInput(obstacle)

    @cached_property
    def is_reaction(self) -> bool:
        """Whether the mail is an app's emoji reaction."""
        return own_lines.is_reaction(self.body)

    @cached_property
    def spam_sign(self) -> str | None:
        """Why the mail is suspect: "flagged as spam", "mailing list" or "failed DMARC". Otherwise None.

        A mail that somebody has moved out of Junk is never suspect.
        """
        return None if self.stored.note == MOVED_OUT_OF_JUNK else automatic.spam_sign(self.headers)

    @property
    def message_id(self) -> str | None:
        return next(iter(self.headers.message_ids("message-id")), None)

    @property
    def is_reply(self) -> bool:
        return self.headers.is_reply

    @property
    def may_be_a_reply(self) -> bool:
        """Whether the mail is a reply by its headers or by its subject, as some apps set no such header."""
        return self.is_reply or bool(SUBJECT_PREFIX.match(self.headers.subject))

    @property
    def zone(self) -> str | None:
        """The time zone that the Date header shows, if it shows one."""
        try:
            offset = parsedate_to_datetime(self.headers["date"][:100]).utcoffset()
        except (ValueError, OverflowError):
            return None
        return zones.of_offset(offset) if offset else None

    def fingerprint(self, key: str) -> str:
        """Returns a hash that is the same for two deliveries of one mail, whatever headers were added."""
        # Without a Message-ID, two mails may differ only in a command in their subjects.
        identity = self.headers["message-id"] or self.headers.subject
        parts = [key, (self.address or "").lower(), identity, self.headers["date"], self.body_digest]
        return sha256("\n".join(parts).encode()).hexdigest()


def parse(stored: StoredMail, own_address: str, own_name: str = "pbem") -> Incoming:
    """Parses a stored mail. The body of an automatic mail is left empty."""
    headers = Headers(stored.raw)
    display_name, address = headers.author()
    try:
        content, past_limits = body.read(stored.raw, headers), None
    except BadInput as refusal:
        content, past_limits = Body(), refusal
    signs = automatic.automatic_signs(headers, stored.sender, own_address)
    is_unsubscribe = automatic.is_unsubscribe(headers, signs, lambda: content.text)
    sign = signs[0] if signs and not is_unsubscribe else None
    if sign:
        content, past_limits = Body(), None
    digest = sha256(stored.raw[headers.body_start :].translate(None, b"\r").rstrip()).hexdigest()
    known = Correspondents(own_name, own_address, display_name, headers.subject)
    return Incoming(
        stored, headers, address, display_name, sign, is_unsubscribe, content, past_limits, digest, known
    )
