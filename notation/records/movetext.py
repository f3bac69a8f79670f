"""Plays a game's tokens, checking every turn."""

import re

from notation.errors import TurnError
from notation.game import Position
from notation.prose import shortened
from notation.records.grammar import RawGame
from notation.records.line import Line

MOST_TURNS = 20_000
DEEPEST_VARIATION = 100

_GLYPHS = {"!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6}
_MOVE_NUMBER = re.compile(r"[0-9]*\.+|[0-9]+$")


class Fault(Exception):
    """What is wrong with a game, before the file and the game's number are added."""

    def __init__(self, line: int, reason: str, token: str | None = None) -> None:
        self.line = line
        self.reason = reason
        self.token = token


def bare_turn(token: str) -> str:
    """A token without its move number and its ! or ?."""
    number = _MOVE_NUMBER.match(token)
    return token[number.end() if number else 0 :].rstrip("!?")


def replay(raw: RawGame, main_line: Line) -> None:
    line, turns = main_line, 0
    before: Position | None = None  # the position before the last turn, from which a variation starts
    outer: list[tuple[Line, Position, int]] = []
    for number, tokens in raw.rows:
        for token in tokens:
            first = token[0]
            if first == "{":
                line.annotate(token[1:])
            elif token[-1] == "." and token.rstrip(".").isdigit():
                continue
            elif first == "(":
                if before is None:
                    raise Fault(number, "A variation must follow the turn that it replaces.", token)
                if len(outer) == DEEPEST_VARIATION:
                    raise Fault(
                        number, f"Variations are nested past the limit of {DEEPEST_VARIATION}.", token
                    )
                outer.append((line, before, number))
                variation = Line(before)
                line.annotate(variation)
                line, before = variation, None
            elif first == ")":
                if not outer:
                    raise Fault(number, "A ) closes no variation.", token)
                line, before, _ = outer.pop()
            elif first == "$":
                line.annotate(_glyph(number, token))
            else:
                text = token if first > "9" and token[-1] not in "!?" else bare_turn(token)
                if text:
                    turns += 1
                    if turns > MOST_TURNS:
                        raise Fault(
                            number, f"The game has more turns than the limit of {MOST_TURNS:,}.", token
                        )
                    before = line.end
                    try:
                        turn, line.end = before.step(text)
                    except TurnError as error:
                        raise Fault(number, str(error), text) from error
                    line.turns.append(turn)
                if token[-1] in "!?":
                    line.annotate(_glyph(number, token[len(token.rstrip("!?")) :]))
    if outer:
        raise Fault(outer[-1][2], "A variation opens here with ( and is never closed.", "(")


def _glyph(number: int, token: str) -> int:
    if token in _GLYPHS:
        return _GLYPHS[token]
    if re.fullmatch(r"\$[0-9]{1,3}", token) and int(token[1:]) <= 255:
        return int(token[1:])
    raise Fault(
        number, f"{shortened(token, 20)} is no glyph. Use $0 to $255, or !, ? or a pair of them.", token
    )
