"""Parses the text of a turn without looking at a board. `resolve.py` then matches it to a position."""

import re
from dataclasses import dataclass
from functools import lru_cache

from notation.errors import UnreadableTurnError
from notation.messages import msg, sentences
from notation.typed import Vocabulary
from notation.vocare.board import BITS, TILES
from notation.vocare.state import (
    LETTERS,
    MOVE,
    SOVEREIGN,
    UNIT_NAMES,
    Act,
    Action,
    Merge,
    Summon,
    VocareTurn,
    new_act,
)

# Token kinds: T a tile, U a unit, and the keys of `signs` below.
_ACT = re.compile(r"-?U?T(?:(?:--|[-x+~])?T)+")  # "move to" is two signs
_MERGE = re.compile(r"(?=.*[m=])m?(?P<unit>U)?T[-m=]?T(?:[m=]{0,2}(?P<result>U)?)")
_SUMMON = re.compile(r"(?:U@|@U?)(?:T+|A)")

VOCABULARY = Vocabulary(
    signs={
        "-": "- → to move moves",
        "x": "x attack attacks",
        "+": "+ build builds",
        "~": "~ remove removes",
        "m": "merge merges",
        "=": "=",
        "@": "@ summon summons",
        "A": "all",
    },
    names={
        word.lower(): ("U", LETTERS[level])
        for level in range(1, SOVEREIGN + 1)
        for word in (LETTERS[level], UNIT_NAMES[level], UNIT_NAMES[level] + "s")
    },
    grammar=[_ACT, _MERGE, _SUMMON],
    telltale=r"[Tm]|U@|[@=]U",
    endings="#",
)

# The parts of a turn in the written form.
_STARTS = {LETTERS[level] + name: (level, tile) for level in UNIT_NAMES for name, tile in TILES.items()}
_ACTIONS = {sign + name: (sign, tile) for sign in "-x+~" for name, tile in TILES.items()}
_action = _ACTIONS.__getitem__
_MERGED = {level: f"={LETTERS[level + 1]}" for level in range(1, SOVEREIGN)}
_PARTS = re.compile("(?s).[^-x+~=]*").findall
_EXAMPLES = msg(
    "A turn starts from a unit's tile, and looks like Sb1-b2 (move), Sb1xb2 (attack), Sb1+b2 (build), "
    "Sb1~b2 (remove), Sb1-c1=K (merge) or S@a1,a2 (summon)."
)


# In each parsed turn, a level of 0 means that no unit was named.
@dataclass(frozen=True, slots=True)
class ParsedMerge:
    level: int
    origin: int
    target: int
    result: int


@dataclass(frozen=True, slots=True)
class ParsedSummon:
    level: int
    tiles: tuple[int, ...]  # none for `summon all`


ParsedTurn = Act | ParsedMerge | ParsedSummon


@lru_cache(maxsize=1 << 14)
def read_written(text: str) -> VocareTurn:
    """Parses a turn in the exact form that records use, quickly. Raises `KeyError` for any other text."""
    start, rest = text[:3], text[3:]
    if rest in _ACTIONS:
        level, origin = _STARTS[start]
        return new_act(level, origin, (_ACTIONS[rest],))
    if start[:2] == "S@":
        tiles = [BITS[TILES[name]] for name in text[2:].split(",")]
        if len(set(tiles)) < len(tiles):
            raise KeyError(text)
        return Summon(sum(tiles))
    start, *parts = _PARTS(text) or [""]
    level, origin = _STARTS[start]
    if len(parts) == 2 and parts[0][0] == MOVE and parts[1] == _MERGED.get(level):
        return Merge(level, origin, TILES[parts[0][1:]])
    if not 0 < len(parts) <= SOVEREIGN:
        raise KeyError(text)
    return new_act(level, origin, tuple(map(_action, parts)))


@lru_cache(maxsize=1 << 14)
def read(text: str) -> ParsedTurn:
    """Parses a turn in any form that a player may type. Raises `UnreadableTurnError` if it is none."""
    try:
        written = read_written(text)
    except KeyError:
        return _read_typed(text)
    if isinstance(written, Merge):
        return ParsedMerge(written.level, written.origin, written.target, written.level + 1)
    return written if isinstance(written, Act) else _read_typed(text)


def _read_typed(text: str) -> ParsedTurn:
    tokens = VOCABULARY.scan(text)
    kinds = tokens.kinds
    merge = _MERGE.fullmatch(kinds)
    if not (merge or _ACT.fullmatch(kinds) or _SUMMON.fullmatch(kinds)):
        raise UnreadableTurnError(text, sentences(VOCABULARY.complaint(tokens), _EXAMPLES))
    places = [index for index, kind in enumerate(kinds) if kind == "T"]
    tiles = [_tile(text, tokens.values[index]) for index in places]
    if merge:
        unit, result = _level(tokens.one(merge, "unit")), _level(tokens.one(merge, "result"))
        return ParsedMerge(unit, tiles[0], tiles[1], result)
    level = _level(tokens.values[kinds.index("U")] if "U" in kinds else "")
    if "@" in kinds:
        return ParsedSummon(level, tuple(tiles))
    chain: list[Action] = [
        (MOVE if kinds[index - 1] == "T" else kinds[index - 1], tile)
        for index, tile in zip(places[1:], tiles[1:], strict=True)
    ]
    return Act(level, tiles[0], tuple(chain))


def named_in(text: str) -> tuple[set[str], set[int]]:
    """Returns the signs of the actions and the tiles that a text names, even if it is no turn."""
    kinds, values = VOCABULARY.scan(text)
    return set(kinds) & set("-x+~"), {TILES[value] for value in values if value in TILES}


def _level(letter: str) -> int:
    return LETTERS.index(letter) if letter else 0


def _tile(text: str, name: str) -> int:
    """Returns the number of a named tile.

    Raises `UnreadableTurnError` about `text` if there is no such tile.
    """
    if name not in TILES:
        raise UnreadableTurnError(text, msg("the board has no tile {tile}.", tile=name[:8]))
    return TILES[name]
