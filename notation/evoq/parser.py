"""Parses the text of a turn without looking at a board. `resolve.py` then matches it to a position."""

import re
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from notation.errors import UnreadableTurnError
from notation.evoq.board import HEXES
from notation.evoq.state import (
    CIRCLE_PLACES,
    DRAGONIZE,
    EVOCABLE,
    FAMILIARS,
    NOWHERE,
    PASS,
    PIECE_NAMES,
    SORCERY_NOTATION,
    EvoqTurn,
    in_order,
    new_turn,
)
from notation.messages import Message, msg, sentences
from notation.typed import Tokens, Vocabulary

# Token kinds: T a hex, P a piece, Z a sorcery, and the keys of `signs` below.
_CASTS = r"(?P<casts>(?:c?Z)*)"
_PASS = re.compile(_CASTS + "p")
_EVOKE = re.compile(_CASTS + r"(?:P@T|@P[-@]?T|@TP)")
_TRAVEL = re.compile(
    _CASTS + r"[-f]?(?=[PT].*T)(?P<piece>P)?(?P<origin>T)?-?[-xf=]?(?P<target>T)"
    r"(?:[f=]{0,2}(?P<result>P)?)(?:/(?P<back>P))?"
)

VOCABULARY = Vocabulary(
    signs={
        "-": "- → to move moves",
        "x": "x attack attacks take takes capture captures",
        "@": "@ evoke evokes",
        "f": "fuse fuses fusion",
        "=": "=",
        "/": "/ return returning release",
        "c": "cast",
        "p": "pass",
    },
    names={letter.lower(): ("P", letter) for letter in PIECE_NAMES}
    | {name.lower(): ("P", letter) for letter, name in PIECE_NAMES.items()}
    | {name.lower(): ("Z", letter) for letter, name in SORCERY_NOTATION.items()}
    | {"dragonise": ("Z", DRAGONIZE)},
    grammar=[_PASS, _EVOKE, _TRAVEL],
    telltale=r"[TZcf]|P@|[@/=]P",
    endings="+#",
)


# The parts of a turn in the written form, `Boost,` `Se1` `xe5` `=P/C`, and the fields that each gives.
_STARTS = {piece + name: (piece, cell) for piece in PIECE_NAMES for name, cell in HEXES.items()}
_TARGETS = {sign + name: (cell, sign == "x") for sign in "-x" for name, cell in HEXES.items()}
_ENDINGS = {
    (result and f"={result}") + (back and f"/{back}"): (result, back)
    for result in ("", *FAMILIARS)
    for back in ("", *FAMILIARS)
}
_EVOCATIONS = {f"{piece}@{name}": (piece, cell) for piece in EVOCABLE for name, cell in HEXES.items()}
_WRITTEN_CASTS = {
    "".join(f"{SORCERY_NOTATION[captive]}," for captive in casts): "".join(casts)
    for count in range(CIRCLE_PLACES + 1)
    for casts in combinations(SORCERY_NOTATION, count)
}


class ParsedTurn(NamedTuple):
    """A turn as its text gives it, before the board fills it in. A part left out is empty, or `NOWHERE`."""

    said: EvoqTurn
    travels: bool = False
    fuses: bool = False
    complete: bool = True  # it needs nothing from the board, except perhaps `x` or the captive


@lru_cache(maxsize=1 << 14)
def read_written(text: str) -> EvoqTurn:
    """Parses a turn in the exact form that records use, quickly. Raises `KeyError` for any other text."""
    sorceries, comma, action = text.rpartition(",")
    casts = _WRITTEN_CASTS[sorceries + comma]
    if action in _EVOCATIONS:
        piece, target = _EVOCATIONS[action]
        return new_turn(piece, NOWHERE, target, False, "", "", casts)
    if text == "pass":
        return PASS
    piece, origin = _STARTS[action[:3]]
    target, captures = _TARGETS[action[3:6]]
    result, back = _ENDINGS[action[6:]]
    return new_turn(piece, origin, target, captures, result, back, casts)


@lru_cache(maxsize=1 << 14)
def read(text: str) -> ParsedTurn:
    """Parses a turn in any form that a player may type. Raises `UnreadableTurnError` if it is none."""
    try:
        said = read_written(text)
    except KeyError:
        return _read_typed(text)
    return ParsedTurn(said, said.origin != NOWHERE, said.fuses_into != "")


def _read_typed(text: str) -> ParsedTurn:
    tokens = VOCABULARY.scan(text)
    kinds = tokens.kinds
    casts = _casts(tokens)
    if _PASS.fullmatch(kinds):
        return ParsedTurn(EvoqTurn("", NOWHERE, NOWHERE, casts=casts))
    if _EVOKE.fullmatch(kinds):
        target = _hex(text, tokens.values[kinds.index("T")])
        return ParsedTurn(EvoqTurn(tokens.values[kinds.index("P")], NOWHERE, target, casts=casts))
    match = _TRAVEL.fullmatch(kinds)
    fuses = "f" in kinds or "=" in kinds
    if not match or (match["result"] and not fuses):
        raise UnreadableTurnError(text, _complaint(tokens))
    piece, origin, result = (tokens.one(match, name) for name in ("piece", "origin", "result"))
    said = EvoqTurn(
        piece,
        _hex(text, origin) if origin else NOWHERE,
        _hex(text, tokens.one(match, "target")),
        "x" in kinds,
        result,
        tokens.one(match, "back"),
        casts,
    )
    return ParsedTurn(said, True, fuses, complete=bool(piece and origin and (result or not fuses)))


def named_in(text: str) -> tuple[str, str, list[int]]:
    """Returns the sorceries, the pieces and the hexes that a text names, even if it is no turn."""
    tokens = VOCABULARY.scan(text)
    return _casts(tokens), _of_kind(tokens, "P"), [HEXES[value] for value in tokens.values if value in HEXES]


def _casts(tokens: Tokens) -> str:
    return in_order(_of_kind(tokens, "Z"))


def _of_kind(tokens: Tokens, wanted: str) -> str:
    return "".join(value for kind, value in zip(*tokens, strict=True) if kind == wanted)


def _hex(text: str, name: str) -> int:
    """Returns the number of a named hex.

    Raises `UnreadableTurnError` about `text` if there is no such hex.
    """
    if name not in HEXES:
        column = [other for other in HEXES if other[0] == name[0]]
        if column:
            extent = msg(
                "Column {column} runs from {first} to {last}.",
                column=name[0],
                first=column[0],
                last=column[-1],
            )
        else:
            extent = msg("Columns run from a to i.")
        raise UnreadableTurnError(text, sentences(msg("the board has no hex {tile}.", tile=name[:8]), extent))
    return HEXES[name]


def _complaint(tokens: Tokens) -> Message:
    """Returns the explanation for tokens that form no turn, with an example of one that does."""
    if re.fullmatch(r"(c?Z)+", tokens.kinds):
        return msg("a sorcery alone is no turn. Add an action, as in {example}.", example="Boost,Ud3xe5")
    if re.search("T.*Z", tokens.kinds):
        return msg("sorceries come before the action, as in {example}.", example="Boost,Ud3xe5")
    return sentences(
        VOCABULARY.complaint(tokens),
        msg("A turn looks like C@e3 (evoke), Ud1-d3 (move), Ud3xe5 (attack) or Se1-e5=P (fuse)."),
    )
