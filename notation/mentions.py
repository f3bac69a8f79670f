"""The things in a game that a sentence can name (tiles, pieces, actions, sorceries), and the words for them.

Each game lists its everyday words in a `words.toml`. Whoever reads a sentence looks its words up there, and
gives what they name to `Position.turns_with`, which finds the legal turns that fit.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator
from enum import StrEnum
from importlib.resources import files
from itertools import product
from typing import NamedTuple

MOVE = "move"  # the one action that every game has
NOTATION = "notation"  # the `language` of terms that are a game's own letters and signs
MOST_TURNS = 6  # the most that `turns_with` gives: enough to see that there are too many to ask about

_CHOICE = re.compile(r"(\([^()]*\)|\[[^][]*\])")


class MentionKind(StrEnum):
    """The sort of thing in a game that a word names."""

    TILE = "tile"
    PIECE = "piece"
    ACTION = "action"
    SORCERY = "sorcery"


class Link(StrEnum):
    """The role that a preposition or a particle gives to a tile or a piece: "from d1", "d3へ"."""

    NONE = ""
    FROM = "from"
    TO = "to"
    AT = "at"
    WITH = "with"
    VIA = "via"
    EXCEPT = "except"


class Mention(NamedTuple):
    """One tile, piece, action or sorcery that a sentence names.

    A list of mentions is in the order of English, with an action before the tiles that it is done to.
    """

    kind: MentionKind
    value: str  # a tile's name, or the game's own name for the thing
    link: Link = Link.NONE
    is_enemy: bool | None = None  # None if the sentence does not say whose it is


class Term(NamedTuple):
    """A word or phrase of one language, and the thing in the game that it names."""

    phrase: str
    language: str
    mention: Mention
    is_everyday: bool = False  # it is as likely to be about something else: "take", "clock"


def read_terms(package: str, tiles: Iterable[str]) -> Iterator[Term]:
    """Yields a term for each of a game's tiles, and for each phrase in the `words.toml` of its package."""
    yield from (Term(tile, NOTATION, Mention(MentionKind.TILE, tile)) for tile in tiles)
    for language, kinds in tomllib.loads((files(package) / "words.toml").read_text("utf-8")).items():
        everyday = kinds.pop("everyday", {})
        for table in (kinds, everyday):
            for kind, values in table.items():
                for value, listed in values.items():
                    mention = Mention(MentionKind(kind), value)
                    yield from (Term(each, language, mention, table is everyday) for each in phrases(listed))


def phrases(listed: str) -> Iterator[str]:
    """Yields every phrase that a list with patterns stands for, such as `take[s], (give|send) back`.

    `(a|b)` means one of the alternatives, and `[a|b]` at most one.
    """
    for entry in re.split(r",\s+|\n", listed):
        choices = [
            [*part[1:-1].split("|"), *[""] * (part[0] == "[")] if index % 2 else [part]
            for index, part in enumerate(_CHOICE.split(entry))
        ]
        yield from filter(None, (" ".join("".join(chosen).split()) for chosen in product(*choices)))
