"""Splits a typed turn into tokens, and finds misspelt words. Each game supplies its words and grammar."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from enum import Enum, auto
from typing import NamedTuple

from notation.messages import Message, msg, plural

TILE = "T"
UNKNOWN = "?"
LONGEST_TURN = 2000  # Summoning on the whole of the largest board takes under half of this.

_LOOKALIKES = str.maketrans(
    dict.fromkeys("‐‑‒–—―−﹘﹣⁃ー", "-")
    | dict.fromkeys("×✕✖⨯", "x")
    | dict.fromkeys("∼〜", "~")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufffc\u061c", "")
    | dict.fromkeys("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069", "")
)
# A letter followed by a digit is always a tile, so a word stops short of it.
_TOKEN = re.compile(r"([a-z][0-9]+)|([a-z]+?(?=[a-z][0-9])|[^\W\d]+|[0-9]+|-+>?|[^\s,])")
_FILLERS = frozenset(["and", "at", "from", "into", "my", "on", "onto", "the", "then", "wall", "with"])


def fold(text: str) -> str:
    """Returns text with full-width letters, odd dashes and spaces made plain, and invisible marks gone."""
    if text.isascii():
        return text
    # In pieces, because a run of combining marks takes time in the square of its length.
    pieces = (unicodedata.normalize("NFKC", text[at : at + 200]) for at in range(0, len(text), 200))
    return "".join(pieces).translate(_LOOKALIKES)


def closest_spelling(word: str, choices: Iterable[str], least_similarity: float = 0.75) -> str | None:
    """Returns the choice that is spelt most like `word`, or None if none is similar enough (from 0 to 1)."""
    return next(iter(get_close_matches(word, choices, 1, least_similarity)), None)


class Likeness(Enum):
    """How much a text looks like a turn of some game, judged without a board."""

    TURN = auto()
    PART = auto()  # only words of the game, and surely meant for it: `cast boost`, `attack e5`
    SCRAP = auto()  # only words of the game, perhaps by chance: `x`, `Knight`
    MISTYPED = auto()
    PROSE = auto()


class Tokens(NamedTuple):
    """A typed text as tokens: the kind and the value of each."""

    kinds: str  # one character a token, so that a grammar is a regular expression
    values: list[str]

    def group(self, match: re.Match[str], name: str) -> list[str]:
        """Returns the values of the tokens in a named group of a match on `kinds`."""
        start, end = match.span(name)
        return self.values[start:end] if start >= 0 else []

    def one(self, match: re.Match[str], name: str) -> str:
        """Returns the value of the token in a named group of a match on `kinds`, or "" if there is none."""
        return "".join(self.group(match, name))

    def first_unknown(self) -> str | None:
        """Returns the first word that means nothing in the game, if there is one."""
        index = self.kinds.find(UNKNOWN)
        return self.values[index] if index >= 0 else None


def _changes_meaning(filler: str, before: str, after: str) -> bool:
    """Returns whether skipping a filler word, such as "from", would give another turn than the text says.

    `before` and `after` are the kinds of the tokens around it.
    """
    is_first_tile, tiles_left = TILE not in before, after.count(TILE)
    if filler == "from":  # "merge c1 from b1"; but "remove from b2"
        return not before.endswith("~") and not (is_first_tile and tiles_left > 1)
    if filler == "wall":  # "g2 wall g3" is no move; but "attack the g3 wall"
        return not (
            before.endswith(("x", "+", "~")) or (before[-2:] in ("xT", "+T", "~T") and after[:1] != TILE)
        )
    if filler == "and":  # "build e3 and e4"
        return before[-2:] in ("xT", "+T", "~T") and after.startswith(TILE)
    if filler in ("at", "on", "into", "onto") and is_first_tile and "@" not in before:
        follows_a_name = before[-1:].isupper()
        if tiles_left == 1:  # "siren at e3" may be an evocation
            return follows_a_name
        return filler.endswith("to") or not follows_a_name  # "fuse into e5 with e1"
    return False


class Vocabulary:
    """One game's words and signs.

    It splits a typed turn into tokens, and explains one that it cannot read.
    """

    def __init__(
        self,
        signs: Mapping[str, str],
        names: Mapping[str, tuple[str, str]],
        grammar: Iterable[re.Pattern[str]],
        telltale: str,
        endings: str,
    ) -> None:
        """Takes a game's words, and its `grammar` as patterns over the kinds of tokens.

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
        """Splits a text into tokens. Filler words are skipped, and words that are run together are parted."""
        if len(text) > LONGEST_TURN:
            return Tokens(UNKNOWN, [text])
        tokens: list[tuple[str, str]] = []
        fillers: list[tuple[int, str]] = []
        for tile, word in _TOKEN.findall(fold(text).lower().rstrip(self._endings)):
            if tile:
                tokens.append((TILE, tile))
            elif word in self._words:
                tokens.append(self._words[word])
            elif word[0] == "-":
                tokens.append(self._words["-"])
            elif word in _FILLERS:
                fillers.append((len(tokens), word))
            elif glued := self._glued.fullmatch(word):
                tokens.extend(self._words[part] for part in glued.groups() if part)
            else:
                tokens.append((UNKNOWN, word))
        kinds = "".join(kind for kind, _ in tokens)
        for index, word in reversed(fillers):
            if _changes_meaning(word, kinds[:index], kinds[index:]):
                tokens.insert(index, (UNKNOWN, word))
        return Tokens("".join(kind for kind, _ in tokens), [value for _, value in tokens])

    def likeness(self, text: str) -> Likeness:
        """Returns how much a text looks like a turn: from a whole one, through a mistyped one, to prose."""
        tokens = self.scan(text)
        kinds = tokens.kinds
        if self._grammar.fullmatch(kinds):
            return Likeness.TURN
        unknown = tokens.first_unknown()
        if unknown is None:
            is_an_action_word = re.search(r"[^-A-Z]", kinds) and re.search(r"[A-Za-z]{4}", text)
            return Likeness.PART if self._telltale.search(kinds) or is_an_action_word else Likeness.SCRAP
        if kinds.count(UNKNOWN) > 1:
            return Likeness.PROSE
        has_shape = kinds.count(TILE) > 1 or re.search(r"T[-x+~]|[-x+~@].?T", kinds)
        # A longer word in front makes it a remark: "Nice Sd8-d6".
        if has_shape and (len(unknown) <= 2 or kinds[0] != UNKNOWN):
            return Likeness.MISTYPED
        if unknown in _FILLERS and TILE in kinds and kinds[0] != UNKNOWN:
            return Likeness.MISTYPED
        if (TILE in kinds or self._telltale.search(kinds)) and self.closest(unknown):
            return Likeness.MISTYPED
        return Likeness.PROSE

    def closest(self, word: str) -> str | None:
        """Returns the game's word that `word` is probably a misspelling of, or None."""
        return closest_spelling(word, self._words) if 2 < len(word) < 20 else None

    def complaint(self, tokens: Tokens) -> Message:
        """Returns a sentence that tells the player why tokens do not form a turn, such as an unknown word."""
        unknown = tokens.first_unknown()
        if unknown is None:
            return msg("a part is missing, or out of order.")
        if len(unknown) > LONGEST_TURN:
            return plural(
                "it is longer than {count} character.", "it is longer than {count} characters.", LONGEST_TURN
            )
        word = repr(unknown[:30])
        if unknown in _FILLERS:
            return msg(
                "the word {word} leaves its meaning open. Name the start first, and each action.", word=word
            )
        if closest := self.closest(unknown):
            return msg(
                "{word} means nothing in this game (but {similar} does).", word=word, similar=repr(closest)
            )
        return msg("{word} means nothing in this game.", word=word)
