"""The tags that the format knows, and the reading of dates and results as people write them."""

import re
from collections.abc import Mapping
from functools import lru_cache

from notation.game import DRAW
from notation.messages import Message, msg, shortened
from notation.typed import fold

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
RESULTS = frozenset(["1-0", "0-1", DRAW, "*"])

_OTHERS = "Variant FEN SetUp EndDate Mode Termination Clock Dice WhiteRating BlackRating WhiteType BlackType"
KNOWN = frozenset([*ROSTER, *_OTHERS.split()])
_SPELLINGS = {name.lower(): name for name in KNOWN}
_YEAR_FIRST = re.compile(r"([0-9?]{4})[-./](0?[0-9]|1[0-2]|\?\?)[-./]([0-2]?[0-9]|3[01]|\?\?)")


@lru_cache(maxsize=256)
def spelled(name: str) -> str:
    """Returns a known tag's name in its proper letter case, and any other name unchanged."""
    return _SPELLINGS.get(name.lower(), name)


def is_known(name: str) -> bool:
    return name.lower() in _SPELLINGS


def tidy_date(text: str) -> str | None:
    """Returns a date in the form `2026.03.01`, or None if the text is not year, month and day."""
    if not text.strip("?. "):
        return ROSTER["Date"]
    match = _YEAR_FIRST.fullmatch(text.strip())
    return f"{match[1]}.{match[2]:0>2}.{match[3]:0>2}" if match else None


_HALF = r"(?:1/2|0?[.,]5)"
_POINTS = rf"(?:{_HALF}|[0-9](?:\.0|f)?)"  # a crosstable marks a forfeit with F
_SCORE = re.compile(rf"({_POINTS}) *[-:] *({_POINTS})")
_LONE_HALF = re.compile(r"1/2(?: +1/2)?|0[.,]5")
_DASH_OF_A_SCORE = re.compile("-[0-9 ]")
_IN_WORDS = {
    **dict.fromkeys(["white wins", "white won", "白勝ち", "白の勝ち"], "1-0"),
    **dict.fromkeys(["black wins", "black won", "黒勝ち", "黒の勝ち"], "0-1"),
    **dict.fromkeys(["draw", "drawn", "draw agreed", "引き分け", "引分"], DRAW),
}
# Among turns, these signs would say who stands better. They close a game only if its tag has them too.
_IN_A_TAG = {
    **dict.fromkeys(["+-", "+/-", "+:-"], "1-0"),
    **dict.fromkeys(["-+", "-/+", "-:+"], "0-1"),
    **dict.fromkeys(["=", "=-=", "=:="], DRAW),
}


def as_score(text: str) -> str | None:
    """Returns a score in the standard form, `1:0` as `1-0` and `½` as `1/2-1/2`, or None if the text is none.

    Scores that no game can end with, such as `2-2`, are returned too.
    """
    text = _plain(text)
    if score := _SCORE.fullmatch(text):
        return "-".join("1/2" if re.fullmatch(_HALF, each) else each[0] for each in score.groups())
    return DRAW if _LONE_HALF.fullmatch(text) else None


def result_ending_line(text: str, tags: Mapping[str, str]) -> str | None:
    """Returns the result that the last words of a line state, or None if they state none.

    Words such as "draw" count only in a game with tags. A repeat of the `Result` tag always counts.
    """
    if text.strip() == tags.get("Result"):
        return result_in_tag(text.strip())
    return as_score(text) or (_in_words(text) if tags else None)


def _in_words(text: str) -> str | None:
    return _IN_WORDS.get(_plain(text))


def result_in_tag(value: str) -> str | None:
    """Returns a `Result` tag's value in the standard form, unchanged if it is unknown, or None if empty."""
    if value in RESULTS:
        return value
    tight = fold(value).replace(" ", "").strip("?")
    known = as_score(value) or as_score(tight) or _in_words(value) or _IN_A_TAG.get(tight)
    return known or (value if tight else None)


def is_loose_result(tag: str | None) -> bool:
    """Returns whether a `Result` tag is present, and is not one of the four standard results."""
    return tag is not None and tag not in RESULTS


def may_hold_a_score(turns: str) -> bool:
    """Returns whether ASCII movetext might contain a score. It is quick, and false for standard turns."""
    if _DASH_OF_A_SCORE.search(turns) or ".5" in turns:
        return True
    # One character is found far faster than two, and most games lack these.
    return ("/" in turns and "/2" in turns) or ("," in turns and ",5" in turns)


def impossible_result(score: str) -> Message:
    """Returns the message that refuses a score with which no game can end."""
    return msg(
        "The result {result} is not one that a game can have. "
        "Write 1-0, 0-1, 1/2-1/2, or * for a game with no result.",
        result=shortened(score, 20),
    )


def _plain(text: str) -> str:
    """Returns text in lower case, with plain characters, single spaces and no final full stop."""
    return " ".join(fold(text).replace("\u2044", "/").lower().split()).rstrip(".。")
