"""Splits a line into tokens: words, numbers, signs, addresses, and the pieces of a turn."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import notation
from notation.typed import fold

# Scripts without spaces have a token for each character, and their words are phrases of those.
UNSPACED = "\u0e00-\u0eff\u3005\u3041-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{UNSPACED}]"
_TOKEN = re.compile(
    r"(?P<address>(?<![a-z0-9.+_-])[a-z0-9.+_-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63})*\.[a-z]{2,}"
    r"|(?:https?://|www\.)[!-~]+)"
    r"|(?P<turn>[a-z]{0,2}?(?:[a-z][0-9]{1,2}(?:x|to)?){1,5}(?![a-z0-9]))"
    rf"|[0-9]+|{_LETTER}+(?:'{_LETTER}+)?|[.。]{{2,}}|\S"
)
_IN_A_TURN = re.compile(r"[a-z][0-9]+|to(?![0-9])|[a-z]")
_TITLES = tuple(game.title.lower() for game in notation.GAMES.values())
_GOING_ON = re.compile(rf" ?[a-z]|[{UNSPACED}]")
_CHARACTER = re.compile(".[\u3099\u309a\uff9e\uff9f\u0300-\u036f]?", re.DOTALL)
_PLAINER = str.maketrans(
    {"’": "'", "‘": "'", "、": ",", "・": ",", "「": '"', "」": '"', "『": '"', "』": '"', "“": '"', "”": '"'}
    | dict.fromkeys("\ufe0e\ufe0f🏻🏼🏽🏾🏿♀♂", "")
)


class Token(NamedTuple):
    """A word, number or sign, with its position in the line as typed."""

    text: str  # folded, and in lower case
    start: int
    end: int
    is_address: bool = False


def split(line: str) -> Iterator[Token]:
    """Yields a line's tokens. In a script without spaces, each character is one."""
    text, places = _folded(line)
    for match in _TOKEN.finditer(text):
        pieces = _IN_A_TURN.finditer(text, *match.span()) if match["turn"] else [match]
        for piece in pieces:
            start, end = piece.span()
            ends_a_title = piece[0] == "!" and text.endswith(_TITLES, 0, end)
            if places:
                start, end = places[start][0], places[end - 1][1]
            if not (ends_a_title and _GOING_ON.match(line, end)):  # "the EVOQ! rules" is one phrase
                yield Token(piece[0], start, end, bool(match["address"]))


def _folded(line: str) -> tuple[str, list[tuple[int, int]]]:
    """Returns a line in plain lower-case characters, and the span in the original of each one.

    For ASCII the list of spans is empty, as nothing moves.
    """
    if line.isascii():
        return line.lower(), []
    text: list[str] = []
    places: list[tuple[int, int]] = []
    for match in _CHARACTER.finditer(line):
        # After kana this look-alike of a dash is a letter, as in ユニコーン.
        is_long_vowel = match[0] in "ーｰ" and (not text or text[-1] >= "ぁ")
        folded = "ー" if is_long_vowel else _fold_character(match[0])
        text += folded
        places += [match.span()] * len(folded)
    return "".join(text), places


@lru_cache(maxsize=1 << 12)
def _fold_character(character: str) -> str:
    return fold(character).lower().translate(_PLAINER)[:3]
