"""Turns a file's bytes into lines of text, however it was saved."""

import codecs
import gzip
import io
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

LONGEST_GAME = 4 * 1024 * 1024

_UNDECODED = re.compile("[\udc80-\udcff]")


class _Prefixed(io.RawIOBase):
    """A stream with its first bytes put back. A pipe cannot seek, and the caller's file must stay open."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile) -> None:
        # A full `read` would lose what it had unpacked when it met damage further on.
        self._read_some = file.read1 if isinstance(file, gzip.GzipFile) else file.read
        self.head = b""
        while len(self.head) < 4 and (more := file.read(4 - len(self.head))):
            if isinstance(more, str):
                raise TypeError("Records are read from a path or a binary file. Open the file with 'rb'.")
            self.head += more

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head or self._read_some(len(buffer))
        self.head = b""
        buffer[: len(data)] = data
        return len(data)


def lines(file: IO[bytes]) -> Iterator[str]:
    """Each line of a file. One longer than any game comes in pieces, cut between games if possible."""
    stream = _Prefixed(file)
    if stream.head.startswith(b"\x1f\x8b"):
        stream = _Prefixed(gzip.GzipFile(fileobj=io.BufferedReader(stream)))
    if stream.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = io.TextIOWrapper(io.BufferedReader(stream), "utf-16", "replace")
    else:
        text = io.TextIOWrapper(io.BufferedReader(stream), "utf-8", "surrogateescape")
    carried = ""
    while line := carried + text.readline(LONGEST_GAME + 1 - len(carried)):
        carried = ""
        if len(line) > LONGEST_GAME and not line.endswith("\n") and (cut := line.rfind("[Event ")) > 0:
            line, carried = line[:cut], line[cut:]
        if not line.isascii() and _UNDECODED.search(line):
            data = line.encode("utf-8", "surrogateescape")
            line = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")
        yield line


def numbered(pieces: Iterable[str]) -> Iterator[tuple[int, str]]:
    number = 1
    for piece in pieces:
        yield number, piece
        number += piece[-1:] == "\n"
