"""Reads headers as plain text. The library's structured parser raises on broken ones, and is slow."""

import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import getaddresses
from functools import cache
from itertools import islice

import webencodings

from pbem.addresses import valid_address

_EMPTY_LINE = re.compile(rb"\n\r?\n")
_END_OF_FIELD = re.compile(rb"\n(?![ \t])|\Z")
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
LONGEST_HEADERS = 256 * 1024
_MOST_OF_A_NAME = 20
_LONGEST_FROM = 500


def decode(data: bytes, charset: str | None = None) -> str:
    """Decodes bytes by a charset's label, as a browser does. An unknown or missing label means UTF-8."""
    text: str = webencodings.decode(data, webencodings.lookup(charset or "") or webencodings.UTF8)[0]
    return text


def _decode_words(header: str) -> str:
    """Returns a header's text, with RFC 2047's encoded words decoded."""
    if not header.isascii():
        return header
    try:
        parts = decode_header(header)
    except (HeaderParseError, ValueError):
        return header
    text = "".join(part if isinstance(part, str) else decode(part, label) for part, label in parts)
    return text.replace("\0", "")  # PostgreSQL takes none in text


@cache
def _field(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"\n%s[ \t]*:" % re.escape(name.encode()))


class Headers:
    """The header fields of a mail or a MIME part, looked up by their lower-case names.

    A field is parsed only when it is asked for, so a mail with thousands costs little.
    """

    def __init__(self, raw: bytes, longest: int = LONGEST_HEADERS) -> None:
        block = b"\n" + raw[:longest]
        end = _EMPTY_LINE.search(block)
        self.body_start = end.end() - 1 if end else len(raw)
        self.is_cut = not end and len(raw) > longest
        self._block = block[: self.body_start + 1]
        self._lowered = self._block.lower()
        self._found: dict[str, list[str]] = {}

    def __contains__(self, name: str) -> bool:
        return bool(self.all(name))

    def __getitem__(self, name: str) -> str:
        """Returns the value of the first field of a name, or an empty string."""
        return next(iter(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        """Returns the unfolded values of the fields of a name, up to a limit."""
        if name not in self._found:
            starts = islice(_field(name).finditer(self._lowered), _MOST_OF_A_NAME)
            self._found[name] = [self._value_at(start.end()) for start in starts]
        return self._found[name]

    def _value_at(self, start: int) -> str:
        end = next(_END_OF_FIELD.finditer(self._block, start)).start()
        return " ".join(decode(self._block[start:end]).replace("\0", "").split())

    def parameter(self, name: str, parameter: str) -> str:
        """Returns a parameter of a MIME field, such as `charset`, or an empty string.

        Of one in RFC 2231's form, it returns the first piece.
        """
        pattern = rf'; ?{parameter}[*0]{{0,3}} ?= ?(?:"([^"]*)|([^; ]*))'
        found = re.search(pattern, self[name][:2000], re.IGNORECASE)
        return (found[1] or found[2] or "") if found else ""

    @property
    def subject(self) -> str:
        return _decode_words(self["subject"][:1000])

    @property
    def is_reply(self) -> bool:
        return bool(self["in-reply-to"] or self["references"])

    def message_ids(self, name: str) -> list[str]:
        """Returns the message IDs in a field, with their angle brackets."""
        return _MESSAGE_ID.findall(self[name])

    def author(self) -> tuple[str, str | None]:
        """Returns the display name and the address in `From`.

        The address is None unless there is exactly one.
        """
        text = self["from"]
        if len(self.all("from")) != 1 or len(text) > _LONGEST_FROM or text.count("(") > 20:
            return "", None
        # The usual form first: it also reads names with a comma or an @ that the app forgot to quote.
        if usual := re.fullmatch(r"([^<>]*)<([^<>\s]+)>", text):
            return _decode_words(usual[1].strip().strip('"')), valid_address(usual[2])
        found = [(name, address) for name, address in getaddresses([text]) if "@" in address]
        return (_decode_words(found[0][0]), valid_address(found[0][1])) if len(found) == 1 else ("", None)
