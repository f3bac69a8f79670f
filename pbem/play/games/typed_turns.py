"""Matches what a player typed to a game, without playing it: a turn, or a conditional line."""

import re
from collections.abc import Sequence

from notation import Position, Side, Turn, TurnError
from pbem.play.events import BadInput
from pbem.play.games.games import Line, StoredGame
from pbem.play.games.refusals import (
    BadConditionalTurn,
    GameIsOver,
    NotYourTurn,
    TurnWasReverted,
    WrongMoveNumber,
)

_NUMBERED = re.compile(r"(?:([0-9]{1,9}) ?(\.[. ]*))?(.*)", re.DOTALL)


def split_number(text: str) -> tuple[int | None, bool, str]:
    """Splits `3... e4` into the move number, whether the dots mark Black's turn, and the turn itself."""
    match = _NUMBERED.match(text)
    assert match
    return int(match[1]) if match[1] else None, (match[2] or "").count(".") > 1, match[3]


def read_turn(game: StoredGame, side: Side, text: str) -> Turn:
    """Parses a typed turn, and raises a `Refusal` unless that side may play it now.

    A move number in front of it must be the right one.
    """
    position, (number, is_for_black, typed) = game.position, split_number(text)
    if not game.is_running:
        raise GameIsOver(game.id)
    if position.side is not side:
        raise NotYourTurn(game.to_move.name)
    if number is not None and (number != position.move_number or (is_for_black and side is Side.WHITE)):
        raise WrongMoveNumber(number, is_for_black, position.move_number, side)
    try:
        turn = position.parse(typed)
    except TurnError as error:
        allowed = [meant for meant in error.suggestions if meant not in game.barred_now]
        raise BadInput(error.message_suggesting(allowed)) from None
    if str(turn) in game.barred_now:
        raise TurnWasReverted(str(turn))
    return turn


def read_line(position: Position, typed: Sequence[str]) -> Line:
    """Returns a sequence of typed turns in standard notation.

    Raises `BadConditionalTurn` if one is illegal.
    """
    line: Line = []
    for text in typed:
        try:
            turn, position = position.step(text)
        except TurnError as error:
            raise BadConditionalTurn(written(line), error.message) from None
        line.append(str(turn))
    return line


def written(line: Sequence[str]) -> str:
    """Returns a conditional line as a player would type it: `if TURN then TURN`, and so on."""
    return " ".join(f"{'then' if index % 2 else 'if'} {turn}" for index, turn in enumerate(line))
