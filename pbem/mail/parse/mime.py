"""Splits a mail into its MIME parts.

The library's parser makes an object of every line, so its cost depends on what a sender puts in the mail.
This one goes from boundary to boundary, and copies and decodes only what is asked for.
"""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from notation.messages import msg
from pbem.mail.parse.headers import LONGEST_HEADERS, Headers
from pbem.play.events import BadInput

MOST_PARTS = 100
DEEPEST_NESTING = 20
_MOST_DASHED_LINES = 10_000  # each could be a boundary; the mail is taken to end at the last
_LONGEST_PART_HEADERS = 8 * 1024
_LONGEST_BOUNDARY = 250
_FIELD = re.compile(rb"[!-9;-~]+[ \t]*:")
_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")


@dataclass
class Part:
    """One MIME part of a mail, with the parts inside it."""

    headers: Headers
    content: memoryview  # still in its transfer encoding
    children: list["Part"] = field(default_factory=list)

    @property
    def type(self) -> str:
        found = _TYPE.match(self.headers["content-type"][:200].lower())
        return found[0] if found else "text/plain"

    @property
    def disposition(self) -> str:
        return self.headers["content-disposition"].partition(";")[0].strip().lower()

    @property
    def file_name(self) -> str:
        name = self.headers.parameter("content-disposition", "filename")
        return (name or self.parameter("name")).lower()

    def parameter(self, name: str) -> str:
        """Returns a parameter of the part's Content-Type, or an empty string."""
        return self.headers.parameter("content-type", name)

    def decoded(self, most: int | None = None) -> bytes:
        """Returns the content with its transfer encoding undone, reading `most` encoded bytes at most."""
        content, encoding = self.content[:most], self.headers["content-transfer-encoding"].lower()
        if encoding.startswith("quoted-printable"):
            return binascii.a2b_qp(content)
        if encoding.startswith("base64"):
            try:
                return binascii.a2b_base64(b"".join([content, b"=="]))
            except binascii.Error:  # it was cut off one letter into a group
                return binascii.a2b_base64(b"".join([content, b"A=="]))[:-1]
        return bytes(content)

    def walk(self) -> Iterator["Part"]:
        """Yields this part and all those inside it, in order."""
        yield self
        for child in self.children:
            yield from child.walk()


def split(raw: bytes, headers: Headers) -> Part:
    """Returns the tree of a mail's parts. An attached mail is one part. Raises `BadInput` past the limits."""
    if headers.is_cut:
        raise BadInput(msg("Your mail has more than {most} KB of headers.", most=LONGEST_HEADERS // 1024))
    view = memoryview(raw)
    root = Part(headers, view[headers.body_start :])
    if not (outermost := _boundary(root)):
        return root
    open_parts, boundaries = [root], [outermost]
    last, start, count = root, headers.body_start, 0  # the part whose content has begun, and where
    is_open = False  # whether that content goes on
    for number, (at, line) in enumerate(_dashed_lines(raw, start - 1)):
        if number == _MOST_DASHED_LINES:
            line = outermost + b"--"
        name = line if line in boundaries else line.removesuffix(b"--")
        if name not in boundaries:
            continue
        if is_open:
            last.content = view[start : max(start, at - (raw[at - 1] == ord("\r")))]
        depth = len(boundaries) - boundaries[::-1].index(name)
        is_open = name == line
        del boundaries[depth if is_open else depth - 1 :], open_parts[len(boundaries) :]
        if not boundaries:
            break
        if is_open:
            count += 1
            _check_limits(count, depth)
            last, start = _part_after(raw, at)
            open_parts[-1].children.append(last)
            if inner := _boundary(last):
                open_parts.append(last)
                boundaries.append(inner)
    return root


def _check_limits(count: int, depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise BadInput(msg("Your mail has parts nested more than {most} deep.", most=DEEPEST_NESTING))
    if count > MOST_PARTS:
        raise BadInput(msg("Your mail has more than {most} parts.", most=MOST_PARTS))


def _boundary(part: Part) -> bytes:
    return part.parameter("boundary").strip().encode() if part.type.startswith("multipart/") else b""


def _dashed_lines(raw: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """Yields, for each line that starts with `--`, the index of the line feed before it, and its rest."""
    # Looking for one byte is many times quicker, and base64 has no dash.
    while (dash := raw.find(b"-", at + 1)) >= 0 and (at := raw.find(b"\n--", dash - 1)) >= 0:
        yield at, b" ".join(raw[at + 3 : at + 3 + _LONGEST_BOUNDARY].partition(b"\n")[0].split())
        at += 2


def _part_after(raw: bytes, boundary: int) -> tuple[Part, int]:
    """Returns the part below a boundary, running to the end of the mail, and where its content starts."""
    start = raw.find(b"\n", boundary + 1) + 1 or len(raw)
    head = raw[start : start + _LONGEST_PART_HEADERS].partition(b"\n--")[0]
    headers = Headers(head if head.startswith((b"\r", b"\n")) or _FIELD.match(head) else b"")
    if headers.body_start == _LONGEST_PART_HEADERS:  # the unread headers may say that it is an attachment
        return Part(Headers(b"Content-Type: application/octet-stream"), memoryview(b"")), start
    start += headers.body_start
    return Part(headers, memoryview(raw)[start:]), start
