"""Tells a mail's body from its attachments, and says why a mail has none that can be read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from notation.messages import Message, msg
from pbem.mail.parse import mime, part_text, quotes
from pbem.mail.parse.headers import Headers
from pbem.mail.parse.html_text import html_to_text
from pbem.mail.parse.mime import Part

_PLAIN, _HTML = "text/plain", "text/html"
_MOST_SECTIONS = 3  # a gateway's banner, the body, and the quote or a footer
_BODY_NAME = re.compile(r"(?:message|msg|body|mail|text|part)[\d._-]*(?:\.\w{1,4})?")
_OUR_PICTURE = re.compile(r"(?:board|image\d{3})\.png")  # as a quote brings it back; Outlook renames it
_SIGNATURES = ("pgp-signature", "pkcs7-signature", "pgp-keys")

_ENCRYPTED = msg("Your mail is encrypted, so it cannot be read here. Send it again without encryption.")
_OPAQUE = msg(
    "Your mail is wrapped in an S/MIME signature, so it cannot be read here. "
    "Send it again unsigned, or signed as clear text."
)
_WINMAIL = msg(
    "Your mail came as winmail.dat, Outlook's Rich Text format, which cannot be read here. "
    "Send it again as plain text or HTML."
)
_PICTURE = msg("Your mail has a picture but no text, and pictures are not read. Type what you mean.")
_FILE = msg("Your mail has an attachment but no text, and attachments are not read. Type what you mean.")
_OBSTACLES = [_ENCRYPTED, _OPAQUE, _WINMAIL, _PICTURE, _FILE]


@dataclass
class Section:
    """One text of a mail, as plain text, HTML or both.

    Apps split it around a photo, so each may be in pieces.
    """

    plain_parts: list[Part] = field(default_factory=list)
    html_parts: list[Part] = field(default_factory=list)
    room: int = part_text.LONGEST_TEXT  # the bytes that are read of each form

    @cached_property
    def plain(self) -> str:
        return part_text.visible(_joined(self.plain_parts, self.room))

    @cached_property
    def html(self) -> str:
        """The HTML parts, converted to plain text."""
        return part_text.visible(html_to_text(_joined(self.html_parts, self.room)))

    def room_left(self) -> int:
        """Returns how many bytes may still be read for the sections after this one."""
        return self.room - sum(len(part.content) for part in self.plain_parts + self.html_parts)


@dataclass(frozen=True)
class Body:
    """A mail's MIME parts, and the texts among them that an app would show."""

    parts: list[Part] = field(default_factory=list)  # all of the mail's, the containers too
    sections: list[Section] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        """All the text, quotes included. The HTML is read only if the plain text does not quote our mail."""
        texts = [section.plain for section in self.sections]
        if not any(map(quotes.has_our_mail, texts)):
            texts += [section.html for section in self.sections]
        return "".join(text for text in texts if text.strip())

    def obstacle(self) -> Message | None:
        """Returns a message about a part that cannot be read, such as a picture or encrypted text, or None.

        It is for a mail whose text turns out to have none of the writer's words.
        """
        found = [each for part in self.parts if not part.children and (each := _obstacle(part))]
        if any(part_text.is_encrypted(each.plain.strip() or each.html) for each in self.sections):
            return _ENCRYPTED
        return min(found, key=_OBSTACLES.index, default=None)


def read(raw: bytes, headers: Headers) -> Body:
    """Splits a mail into its parts, and finds its texts. Raises `BadInput` past the limits."""
    root = mime.split(raw, headers)
    parts = list(root.walk())
    if any(part.type == "multipart/encrypted" or "rpmsg" in part.type for part in parts):
        return Body(parts)  # any text is the app's own notice
    return Body(parts, _sections(root))


def text_of(raw: bytes) -> str:
    """Returns all of a mail's text, quotes included. Raises `BadInput` past the limits."""
    return read(raw, Headers(raw)).text


def _sections(root: Part) -> list[Section]:
    """Groups a mail's text parts into its first few texts, leaving out attachments."""
    sections: list[Section] = []
    follows_a_file = False
    for index, shown in enumerate(_in_order(root)):
        texts = [part for part in shown if _is_body(part, may_be_named=index == 0, is_alone=part is root)]
        plain, html = ([part for part in texts if part.type == kind] for kind in (_PLAIN, _HTML))
        if texts and not (sections and _goes_on(sections[-1], plain, html, follows_a_file)):
            sections.append(Section(room=sections[-1].room_left() if sections else part_text.LONGEST_TEXT))
        if texts:
            sections[-1].plain_parts += plain
            sections[-1].html_parts += html
        follows_a_file = not shown[0].type.startswith(("text/", "message/")) and not _is_signature(shown[0])
    return sections[:_MOST_SECTIONS]


def _in_order(part: Part) -> Iterator[list[Part]]:
    """Yields parts in the order in which an app shows them: one at a time, or all the forms of one text."""
    if not part.children or part.disposition == "attachment" or part.type == "multipart/digest":
        yield [part]
    elif part.type == "multipart/alternative":
        yield [each for child in part.children for shown in _in_order(child) for each in shown]
    else:
        for child in part.children:
            yield from _in_order(child)


def _is_body(part: Part, may_be_named: bool, is_alone: bool) -> bool:
    """Whether a part is text of the mail and no attachment.

    A part with a name is an attachment, unless it comes first and is plainly the mail itself.
    """
    if part.type not in (_PLAIN, _HTML) or part.disposition in ("attachment", "reaction"):
        return False
    if not part.file_name:
        return True
    return may_be_named and (
        is_alone
        or _BODY_NAME.fullmatch(part.file_name) is not None
        or quotes.has_our_mail(part_text.read(part, part_text.LONGEST_TEXT // 16))
    )


def _goes_on(section: Section, plain: list[Part], html: list[Part], follows_a_file: bool) -> bool:
    """Whether some parts continue a section's text, and are no footer or file without a name."""
    if not plain:
        return follows_a_file or not section.html_parts
    return follows_a_file and not html and not section.html_parts


def _joined(parts: list[Part], room: int) -> str:
    """Returns the text of some parts, reading `room` bytes at most."""
    pieces = []
    for part in parts:
        if room > 0:
            pieces.append(part_text.read(part, room))
            room -= len(part.content)
    return "\n".join(pieces)


def _is_signature(part: Part) -> bool:
    """Whether a part is a PGP or S/MIME signature, or a PGP key."""
    return part.type.endswith(_SIGNATURES)


def _obstacle(part: Part) -> Message | None:
    """Returns the message that says why a part cannot be read, or None if it is text or of no interest."""
    kind, name = part.type, part.file_name
    if kind.endswith("pkcs7-mime") or name.endswith(".p7m"):
        return _OPAQUE if part.parameter("smime-type").lower() == "signed-data" else _ENCRYPTED
    if kind.endswith(("/encrypted", "pgp-encrypted")) or "rpmsg" in kind or name.endswith((".pgp", ".gpg")):
        return _ENCRYPTED
    if kind.endswith("ms-tnef") or name == "winmail.dat":
        return _WINMAIL
    if kind.startswith("image/"):
        return None if _OUR_PICTURE.fullmatch(name) else _PICTURE
    is_file = name or part.disposition == "attachment" or not kind.startswith(("text/", "multipart/"))
    return _FILE if is_file and not _is_signature(part) else None
