"""The tags that the format knows, and their one written form."""

import re
from functools import lru_cache

ROSTER = {
    "Event": "?",
    "Site": "?",
    "Date": "????.??.??",
    "Round": "?",
    "White": "?",
    "Black": "?",
    "Result": "*",
}
DATE_TAGS = ("Date", "EndDate")
RESULTS = frozenset(["1-0", "0-1", "1/2-1/2", "*"])

_OTHERS = "Variant FEN SetUp EndDate Mode Termination Clock Dice WhiteRating BlackRating WhiteType BlackType"
KNOWN = frozenset([*ROSTER, *_OTHERS.split()])
_SPELLINGS = {name.lower(): name for name in KNOWN}
_YEAR_FIRST = re.compile(r"([0-9?]{4})[-./](0?[0-9]|1[0-2]|\?\?)[-./]([0-2]?[0-9]|3[01]|\?\?)")


@lru_cache(maxsize=256)
def spelled(name: str) -> str:
    return _SPELLINGS.get(name.lower(), name)


def is_known(name: str) -> bool:
    return name.lower() in _SPELLINGS


def tidy_date(text: str) -> str | None:
    """A date as `2026.03.01`, or None if it is not year, month and day."""
    if not text.strip("?. "):
        return ROSTER["Date"]
    match = _YEAR_FIRST.fullmatch(text.strip())
    return f"{match[1]}.{match[2]:0>2}.{match[3]:0>2}" if match else None
