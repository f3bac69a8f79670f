"""Turns a file's bytes into text, however it was saved."""

import codecs
import gzip
import io
import re
from collections.abc import Iterator
from typing import IO, Any

LONGEST_GAME = 4 * 1024 * 1024

_BLOCK = 64 * 1024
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


def blocks(file: IO[bytes]) -> Iterator[str]:
    """Runs of whole lines. A line longer than any game comes in pieces, cut between games if possible."""
    stream = _Prefixed(file)
    if stream.head.startswith(b"\x1f\x8b"):
        stream = _Prefixed(gzip.GzipFile(fileobj=io.BufferedReader(stream)))
    is_utf16 = stream.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding, errors = ("utf-16", "replace") if is_utf16 else ("utf-8", "surrogateescape")
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
    text = ""
    while data := stream.read(_BLOCK):
        text += decoder.decode(data)
        while len(text) > LONGEST_GAME and text.find("\n", 0, LONGEST_GAME + 1) < 0:
            cut = max(text.rfind("[Event ", 0, LONGEST_GAME + 1), 0) or LONGEST_GAME + 1
            yield _repaired(text[:cut])
            text = text[cut:]
        if cut := text.rfind("\n") + 1:
            yield _repaired(text[:cut])
            text = text[cut:]
    if text := text + decoder.decode(b"", final=True):
        yield _repaired(text)


def _repaired(block: str) -> str:
    """Read each line that is not UTF-8 as Windows-1252."""
    if block.isascii() or not _UNDECODED.search(block):
        return block
    return "\n".join(
        line.encode("utf-8", "surrogateescape").removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")
        if _UNDECODED.search(line)
        else line
        for line in block.split("\n")
    )
