"""Recognises the lines that a writer sends with every mail, so that a signature costs only one question.

A line is learnt when it stands in a mail that was asked about and in the yes to that, or below an `accept`.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import groupby

from pbem.mail.commands.reader import unlinked
from pbem.play.accounts import known_lines
from pbem.play.notices.requests import Request

_TILE_OR_NUMBER = re.compile(r"([^\W\d_]\d\d?(?!\d))|\d+")
_LETTER = re.compile(r"[^\W\d_]")


def hash_of(text: str) -> str:
    """Returns a hash that ignores spacing, and numbers such as a date or a ticket's.

    Digits count where they may name a tile, and in a line with no letters, which may be a choice. Case and
    punctuation count too, since an app never varies them: a banner's "Stop." must not hide a typed "stop".
    """
    text = unlinked(text)
    if _LETTER.search(text):
        text = _TILE_OR_NUMBER.sub(lambda found: found[1] or "0", text)
    return sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def hashes_of(lines: Sequence[str], chosen: Sequence[str]) -> list[str]:
    """Returns the hashes of the chosen lines, and of each paragraph of them, which may be wrapped anew."""
    wanted = dict.fromkeys(map(hash_of, chosen[: known_lines.MOST]))
    whole = [
        each for each in _paragraphs(lines if wanted else ()) if all(hash_of(line) in wanted for line in each)
    ]
    return list(dict.fromkeys(hash_of(" ".join(each)) for each in whole) | wanted)


def noted(request: Request | None) -> list[str]:
    """Returns the hashes of the lines that may be a signature in the mail that a request is about."""
    return list(request.question.get("lines", [])) if request else []


def recogniser(lines: Sequence[str], stored: Callable[[], Collection[str]]) -> Callable[[str], bool]:
    """Returns a test of whether one of a mail's lines is known. It calls `stored` only when it must."""

    @cache
    def known() -> set[str]:
        hashes = set(stored())
        whole = (each for each in _paragraphs(lines) if hashes and hash_of(" ".join(each)) in hashes)
        return hashes | {hash_of(line) for paragraph in whole for line in paragraph}

    return lambda line: bool(known()) and hash_of(line) in known()


def _paragraphs(lines: Iterable[str]) -> Iterator[list[str]]:
    return (list(run) for is_filled, run in groupby(lines, bool) if is_filled)
