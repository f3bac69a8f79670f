"""Bounds the work on a long mail: only its two ends are read in full."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from pbem.mail.commands.reader import LONGEST_LINE

_MOST_LINES, _MOST_WORDS = 200, 1600  # from the top; a quarter of that is read from the bottom
_MOST_FROM_THE_MIDDLE = 21
_WORD = re.compile(r"[A-Za-z]{1,12}|\S")
_LIKE_A_TURN = r"(?:[a-z]+,){0,2}[a-z@]{1,2}@?\d\S{0,40}"


def excerpt(lines: Sequence[str], verbs: Iterable[str]) -> tuple[list[str], bool]:
    """The lines to read, and whether they are all there is. What was not read might bear on a command."""
    top = _count_within(lines, _MOST_LINES, _MOST_WORDS)
    bottom = len(lines) - _count_within(reversed(lines[top:]), _MOST_LINES // 4, _MOST_WORDS // 4)
    middle = "\n".join(["", *lines[top:bottom], ""])
    # It starts with a newline, which lets the search skip from line to line.
    like_a_command = re.compile(rf"\n((?:{'|'.join(verbs)})\b.{{0,80}}|{_LIKE_A_TURN})(?=\n)", re.IGNORECASE)
    found = [match[1] for match in islice(like_a_command.finditer(middle), _MOST_FROM_THE_MIDDLE)]
    between = ["", *(each for line in found for each in (line, ""))] if top < bottom else []
    kept = [*lines[:top], *between, *lines[bottom:]]
    is_whole = not middle.strip() and all(len(line) <= LONGEST_LINE for line in kept)
    # One character too many is left on, so that a `say` is still seen to be too long.
    return [line[: LONGEST_LINE + 1].strip() for line in kept], is_whole


def _count_within(lines: Iterable[str], most_lines: int, most_words: int) -> int:
    count = 0
    for line in islice(lines, most_lines):
        most_words -= min(len(_WORD.findall(line, 0, LONGEST_LINE)), _MOST_WORDS)
        if most_words < 0:
            break
        count += 1
    return count
