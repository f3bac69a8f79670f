"""Quotes the part of an uploaded line at which an error or a warning is.

The reader gives a line and a token, and a long line may have that token many times, or spell it another way.
So such lines are broken into words and read again: the line number then says which word it is.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from notation import RecordError, RecordWarning

Fault = RecordError | RecordWarning

_CONTEXT = 100  # characters on each side
# A line break may go before each: a tag, a comment, or a word with any brackets that close after it.
# The reader gives a meaning to % and > at the start of a line, so those stay with the word before them.
_WORD = re.compile(r"(?:\[[^\[\]]*\]|\{[^{}]*\}|;.*|\(|\S[^\s\[{;(]*+)(?:\s*[%>)][^\s\[{;(]*+)*+")


class Finding(NamedTuple):
    fault: Fault
    before: str  # its line, around the token that is at fault
    token: str
    after: str


def findings(text: str, faults: Sequence[Fault], read: Callable[[str], list[Fault]]) -> list[Finding]:
    """`read` gives all the faults of a text."""
    lines = text.split("\n")
    unclear = {fault.line for fault in faults if not _only_place(fault, _line(lines, fault))}
    pieces: list[str] = []
    origins: list[tuple[int, tuple[int, int]]] = []  # of each piece: its line, and its span there
    for number, line in enumerate(lines, 1):
        is_broken = number in unclear and not line.lstrip("> \t").startswith("%")
        spans = [word.span() for word in _WORD.finditer(line)] if is_broken else []
        pieces += [line[start:end] for start, end in spans] or [line]
        origins += [(number, span) for span in spans or [(0, 0)]]
    words = defaultdict(list)
    for again in read("\n".join(pieces)) if unclear else ():
        if again.line <= len(origins):
            number, span = origins[again.line - 1]
            words[number, again.reason].append(span)
    found = []
    for fault in faults:
        line, spans = _line(lines, fault), words[fault.line, fault.reason]
        start, end = spans.pop(0) if spans else _last_place(fault, line)
        place = _only_place(fault, line) or _only_place(fault, line[start:end], start) or (start, end)
        found.append(_quoted(fault, line, *place))
    return found


def _line(lines: list[str], fault: Fault) -> str:
    return "".join(lines[fault.line - 1 : fault.line])


def _only_place(fault: Fault, text: str, offset: int = 0) -> tuple[int, int] | None:
    """Where the token stands, if the text is one word that has it once."""
    if fault.token and text.count(fault.token) == 1 and _WORD.fullmatch(text.strip()):
        start = offset + text.index(fault.token)
        return start, start + len(fault.token)
    return None


def _last_place(fault: Fault, line: str) -> tuple[int, int]:
    """Breaking a line hides a result in words or with spaces, and such a result ends its line."""
    if not fault.token:
        return 0, 0
    start = line.rfind(fault.token, max(0, len(line) - _CONTEXT))
    return (start, start + len(fault.token)) if start >= 0 else (len(line), len(line))


def _quoted(fault: Fault, line: str, start: int, end: int) -> Finding:
    end = min(end, start + _CONTEXT)
    before = "…" * (start > _CONTEXT) + line[max(0, start - _CONTEXT) : start]
    return Finding(
        fault, before, line[start:end], line[end : end + _CONTEXT] + "…" * (len(line) > end + _CONTEXT)
    )
