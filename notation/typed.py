"""Splits what a person typed into tokens. Each game supplies its words and its grammar."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from enum import Enum, auto
from typing import NamedTuple

TILE = "T"
UNKNOWN = "?"
LONGEST_TURN = 2000  # Summoning on the whole of the largest board takes under half of this.

_LOOKALIKES = str.maketrans(
    dict.fromkeys("‐‑‒–—―−﹘﹣⁃ー", "-")
    | dict.fromkeys("×✕✖⨯", "x")
    | dict.fromkeys("∼〜", "~")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", "")
    | dict.fromkeys("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069", "")
)
# A letter followed by a digit is always a tile, so a word stops short of it.
_TOKEN = re.compile(r"([a-z][0-9]+)|([a-z]+?(?=[a-z][0-9])|[^\W\d]+|[0-9]+|-+>?|[^\s,])")
_FILLERS = frozenset(["and", "at", "from", "into", "my", "on", "onto", "the", "then", "with"])


def fold(text: str) -> str:
    """Undo what keyboards and word processors do: odd spaces and dashes, full-width letters."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)


class Likeness(Enum):
    """How much a text looks like a turn, whatever the board."""

    TURN = auto()
    PART = auto()  # only words of the game, and surely meant for it: `cast boost`, `attack e5`
    SCRAP = auto()  # only words of the game, perhaps by chance: `x`, `Knight`
    MISTYPED = auto()
    PROSE = auto()


class Tokens(NamedTuple):
    kinds: str  # one character a token, so that a grammar is a regular expression
    values: list[str]

    def group(self, match: re.Match[str], name: str) -> list[str]:
        start, end = match.span(name)
        return self.values[start:end] if start >= 0 else []

    def one(self, match: re.Match[str], name: str) -> str:
        return "".join(self.group(match, name))

    def first_unknown(self) -> str | None:
        index = self.kinds.find(UNKNOWN)
        return self.values[index] if index >= 0 else None


class Vocabulary:
    def __init__(
        self,
        signs: Mapping[str, str],
        names: Mapping[str, tuple[str, str]],
        grammar: Iterable[re.Pattern[str]],
        telltale: str,
        endings: str,
    ) -> None:
        """
        signs: a token kind, and the words and signs that mean it, with spaces between
        names: a word, and its kind and value
        telltale: matches the kinds of a text that must be meant as part of a turn
        endings: characters that may trail a turn and mean nothing
        """
        self._words = {word: (kind, kind) for kind, words in signs.items() for word in words.split()}
        self._words.update(names)
        any_word = "|".join(sorted(filter(str.isalpha, self._words), key=len, reverse=True))
        self._glued = re.compile(f"({any_word})({any_word})({any_word})?")
        self._grammar = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", rule.pattern) for rule in grammar))
        self._telltale = re.compile(telltale)
        self._endings = endings + " \t\r\n"

    def scan(self, text: str) -> Tokens:
        if len(text) > LONGEST_TURN:
            return Tokens(UNKNOWN, [text])
        tokens: list[tuple[str, str]] = []
        for tile, word in _TOKEN.findall(fold(text).lower().rstrip(self._endings)):
            if tile:
                tokens.append((TILE, tile))
            elif word in self._words:
                tokens.append(self._words[word])
            elif word[0] == "-":
                tokens.append(self._words["-"])
            elif word in _FILLERS:
                continue
            elif glued := self._glued.fullmatch(word):
                tokens.extend(self._words[part] for part in glued.groups() if part)
            else:
                tokens.append((UNKNOWN, word))
        return Tokens("".join(kind for kind, _ in tokens), [value for _, value in tokens])

    def likeness(self, text: str) -> Likeness:
        tokens = self.scan(text)
        kinds = tokens.kinds
        if self._grammar.fullmatch(kinds):
            return Likeness.TURN
        stranger = tokens.first_unknown()
        if stranger is None:
            return Likeness.PART if self._telltale.search(kinds) else Likeness.SCRAP
        if kinds.count(UNKNOWN) > 1:
            return Likeness.PROSE
        has_shape = kinds.count(TILE) > 1 or re.search(r"T[-x+~]|[-x+~@].?T", kinds)
        # A longer word in front makes it a remark: "Nice Sd8-d6".
        if has_shape and (len(stranger) <= 2 or kinds[0] != UNKNOWN):
            return Likeness.MISTYPED
        if (TILE in kinds or self._telltale.search(kinds)) and self.closest(stranger):
            return Likeness.MISTYPED
        return Likeness.PROSE

    def closest(self, word: str) -> str | None:
        """The word of the game that `word` is probably a slip for."""
        matches = get_close_matches(word, self._words, n=1, cutoff=0.75) if 2 < len(word) < 20 else []
        return matches[0] if matches else None

    def complaint(self, tokens: Tokens) -> str:
        """The opening of an explanation for tokens that fit no rule of the grammar."""
        stranger = tokens.first_unknown()
        if stranger is None:
            return "a part is missing, or out of order."
        if len(stranger) > LONGEST_TURN:
            return f"it is longer than {LONGEST_TURN} characters."
        closest = self.closest(stranger)
        return f"{stranger[:30]!r} means nothing in this game" + (
            f" (but {closest!r} does)." if closest else "."
        )
