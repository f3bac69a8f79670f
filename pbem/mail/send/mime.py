"""Puts a mail's headers, texts, pictures and records together as MIME."""

from email import policy
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import EmailMessage
from functools import cache, lru_cache

_LONGEST_LINE = 998


class _Headers(HeaderRegistry):
    """Parsing is half the cost of building a mail, and its parts' headers are nearly always the same."""

    def __init__(self) -> None:
        super().__init__()
        self._class_for = cache(super().__getitem__)
        self._parsed = lru_cache(maxsize=64)(super().__call__)

    def __getitem__(self, name: str) -> type[BaseHeader]:
        return self._class_for(name)

    def __call__(self, name: str, value: str) -> BaseHeader:
        return self._parsed(name, value)


# Bodies are encoded in short lines. Headers are not folded, because folding garbles long ones.
_FOR_BODIES = policy.SMTP.clone(cte_type="7bit", max_line_length=76, header_factory=_Headers())
_FOR_HEADERS = _FOR_BODIES.clone(cte_type="8bit", max_line_length=_LONGEST_LINE)


def build(
    headers: dict[str, str | None],
    text: str,
    html: str | None = None,
    *pictures: tuple[str, bytes],
    records: dict[str, str] | None = None,
) -> bytes:
    """A picture is a content id and a PNG, for the HTML part. `records` are attachments, by file name."""
    message = EmailMessage(_FOR_BODIES)
    message.set_content(text, cte="quoted-printable")
    if html:
        message.add_alternative(html, subtype="html", cte="quoted-printable")
    if pictures and (page := message.get_body(("html",))):
        for name, png in pictures:
            page.add_related(png, "image", "png", cid=f"<{name}>", filename="board.png", disposition="inline")
        page.set_param("type", "text/html")
    for name, record in (records or {}).items():
        message.add_attachment(record.encode(), "application", "x-chess-pgn", filename=name)
    for number, part in enumerate(each for each in message.walk() if each.is_multipart()):
        # Neither of our encodings can hold "=_", which saves searching the body for a free boundary.
        part.set_boundary(f"=_part_{number}")
    for name, value in headers.items():
        if value and _needs_no_encoding(f"{name}: {value}"):
            message.set_raw(name, value)
        elif value:
            message[name] = value
    return message.as_bytes(policy=_FOR_HEADERS)


def _needs_no_encoding(header: str) -> bool:
    return header.isascii() and header.isprintable() and "=?" not in header and len(header) < _LONGEST_LINE
