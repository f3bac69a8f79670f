"""Decodes the text of one MIME part: its charset, its soft line breaks and PGP's armour."""

import re

from pbem.mail.parse.headers import decode
from pbem.mail.parse.mime import Part

LONGEST_TEXT = 256 * 1024
_MOST_FLOWED_LINES = 20_000
_MOST_INLINE_IMAGES = 100
_ENCODED_BYTES = 4  # for one byte of text, at most
_INLINE_IMAGE = b";base64,"
_LINE_ENDS = ("\r\n", "\r", "\v", "\f", "\u2028", "\u2029")
_INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff\ufffc\u202a\u202b\u202c\u202d\u202e"
_CONTROLS = "".join(map(chr, [*range(9), *range(14, 32), 0x85]))
_EMPTY_LINES = re.compile(r"\n\n\n+")

_SIGNED = re.compile(r"-----BEGIN PGP SIGNED MESSAGE-----\n(?:\w+: .*\n){0,5}")
_SIGNATURE = "\n-----BEGIN PGP SIGNATURE-----"
_END_OF_SIGNATURE = "\n-----END PGP SIGNATURE-----"
_ENCRYPTED = "\n-----BEGIN PGP MESSAGE-----"


def read(part: Part, most: int) -> str:
    """Returns the text, or the HTML, in a part's first `most` bytes.

    A line that is cut off is dropped, since half a line may be half a turn.
    """
    is_html = part.type == "text/html"
    data = part.decoded(most * _ENCODED_BYTES)
    is_cut = len(part.content) > most * _ENCODED_BYTES
    if is_html and data.find(_INLINE_IMAGE, 0, most) >= 0:
        data, is_cut = _without_images(part.decoded() if is_cut else data, most), False
    text = decode(data[:most], part.parameter("charset"))
    for line_end in _LINE_ENDS:
        text = text.replace(line_end, "\n")
    is_cut |= len(data) > most
    if not is_html and part.parameter("format").lower() == "flowed":
        lines = _EMPTY_LINES.sub("\n\n", text).split("\n", _MOST_FLOWED_LINES)
        is_cut |= len(lines) > _MOST_FLOWED_LINES
        text = _unflowed(lines[:_MOST_FLOWED_LINES], part.parameter("delsp").lower() == "yes")
    if is_cut:
        text = text[: max(0, *map(text.rfind, ("<br", "<div", "<p", "</div", "</p") if is_html else "\n"))]
    return text


def visible(text: str) -> str:
    """Returns a text without the invisible characters that apps add.

    A control character becomes U+FFFD, since it is a letter that a wrong charset has spoilt.
    """
    for mark in _INVISIBLE:
        text = text.replace(mark, "")
    text = text.rstrip(_CONTROLS + "\n") + "\n"
    for control in _CONTROLS:
        text = text.replace(control, "\ufffd")
    return text


def is_encrypted(text: str) -> bool:
    """Whether a text has an inline PGP message."""
    return _ENCRYPTED in f"\n{text}"


def without_armour(text: str) -> str:
    """Returns a text without PGP's signature lines and without what PGP has encrypted.

    No signature is checked.
    """
    text = f"\n{text}".partition(_ENCRYPTED)[0]
    signed = _SIGNED.search(text)
    if not signed or text[signed.start() - 1] != "\n":
        return text[1:]
    written, _, signature = text[signed.end() - 1 :].partition(_SIGNATURE)
    below = signature.partition(_END_OF_SIGNATURE)[2]
    return text[1 : signed.start()] + written.replace("\n- ", "\n") + below


def _without_images(html: bytes, most: int) -> bytes:
    """Returns the start of some HTML, a little over `most` bytes, without the pictures in `data:` URLs."""
    kept, at = b"", 0
    for _ in range(_MOST_INLINE_IMAGES):
        if (start := html.find(_INLINE_IMAGE, at, at + most - len(kept))) < 0:
            break
        kept += html[at:start]
        at = len(html)
        for closing in (b">", b'"', b"'", b")"):
            at = end if (end := html.find(closing, start, at)) >= 0 else at
    return kept + html[at : at + most + 1]


def _unflowed(lines: list[str], drops_space: bool) -> str:
    """Joins the lines that `format=flowed` has broken (RFC 3676)."""
    pieces: list[str] = []
    open_depth: int | None = None  # the quote depth of a line that goes on
    for line in lines:
        content = line.lstrip(">")
        depth, content = len(line) - len(content), content.removeprefix(" ")
        if depth != open_depth or content == "-- ":
            pieces.append("\n> " if depth else "\n")
        flows = content.endswith(" ") and content != "-- "
        pieces.append(content[:-1] if flows and drops_space else content)
        open_depth = depth if flows else None
    return "".join(pieces)[1:]
