"""The things in a game that a sentence can name (tiles, pieces, actions and so on), and the words for them.

Each game lists its everyday words in a `words.toml`. Whoever reads a sentence looks its words up there, and
gives what they name to `Position.turns_with`, which finds the legal turns that fit.
"""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from importlib.resources import files
from itertools import product
from math import inf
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
    NUMBER = "number"
    DIRECTION = "direction"  # forward, back, left, right, straight or diagonal, from the mover's side


class Link(StrEnum):
    """The role that a preposition or a particle gives to a tile or a piece: "from d1", "d3へ"."""

    NONE = ""
    FROM = "from"
    TO = "to"
    AT = "at"
    WITH = "with"
    VIA = "via"
    EXCEPT = "except"
    AHEAD = "ahead"
    BEHIND = "behind"
    LEFT = "left"
    RIGHT = "right"
    BESIDE = "beside"


# The links that give a place next to the thing named, and the directions in which it lies from there.
RELATIONS = {
    Link.AHEAD: ["forward"],
    Link.BEHIND: ["back"],
    Link.LEFT: ["left"],
    Link.RIGHT: ["right"],
    Link.BESIDE: [],
}


class Mention(NamedTuple):
    """One tile, piece, action, sorcery, number or direction that a sentence names.

    A list of mentions is in the order of English, with an action before the tiles that it is done to.
    """

    kind: MentionKind
    value: str  # a tile's name, or the game's own name for the thing
    link: Link = Link.NONE
    is_enemy: bool | None = None  # None if the sentence does not say whose it is
    is_listed: bool = False  # a comma or an "and" parts it from the mention before

    def locates(self, before: "Mention") -> bool:
        """Whether it is a tile that may say where the piece before it stands: "the Siren on e4"."""
        is_a_pair = (before.kind, self.kind) == (MentionKind.PIECE, MentionKind.TILE)
        return is_a_pair and not self.is_listed and self.link in (Link.NONE, Link.AT)

    def describes(self, before: "Mention") -> bool:
        """Whether it is a piece that may say what stands on the tile before it: "the e4 Siren"."""
        is_a_pair = (before.kind, self.kind) == (MentionKind.TILE, MentionKind.PIECE)
        link = Link.WITH if before.link is Link.WITH else Link.NONE  # "with" is said of both
        return is_a_pair and not self.is_listed and self.link is link


class Term(NamedTuple):
    """A word or phrase of one language, and the thing in the game that it names."""

    phrase: str
    language: str
    mention: Mention
    is_everyday: bool = False  # it is as likely to be about something else: "take", "clock"


def values_of(mentions: Iterable[Mention], kind: MentionKind) -> list[str]:
    """Returns the value of each mention of one kind, in order."""
    return [each.value for each in mentions if each.kind is kind]


def deviation(directions: Collection[str], right: int, ahead: int) -> float:
    """Returns how far a way across the board strays from some directions, or infinity if it defies one.

    `right` and `ahead` are its lengths as the mover sees the board. They are negative for left and back.
    """
    holds = {
        "forward": ahead > 0,
        "back": ahead < 0,
        "right": right > 0,
        "left": right < 0,
        "diagonal": bool(right and ahead),
        "straight": True,
    }
    if not all(holds[each] for each in directions):
        return inf
    if not directions or "diagonal" in directions:
        return 0
    sideways = 0 if {"left", "right"} & {*directions} else abs(right)
    return sideways + (0 if {"forward", "back"} & {*directions} else abs(ahead))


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
