"""The position that a record starts from."""

import re

from notation.errors import PositionError, TurnError
from notation.game import Game, Position, Side
from notation.messages import msg, sentences, shortened
from notation.records.movetext import Fault, bare_turn
from notation.records.raw_game import RawGame
from notation.typed import fold

_BLACKS_FIRST_NUMBER = re.compile(r"1?\.{2,}")
_ROLL = re.compile(r"\s*([1-6])\s*[-:,/ ]\s*([1-6])\s*")


def start_of(raw: RawGame, game: Game) -> Position:
    if "FEN" not in raw.tags:
        if raw.tags.get("SetUp") == "1":
            raise Fault(raw.tag_lines["SetUp"], msg("The SetUp tag announces a FEN tag, and there is none."))
        return game.black_start if _black_starts(raw, game) else game.default_start
    try:
        return game.from_fen(fold(raw.tags["FEN"]))
    except PositionError as error:
        reason = sentences(msg("The FEN tag is wrong."), error.message)
        raise Fault(raw.tag_lines["FEN"], reason, raw.tags["FEN"]) from error


def _black_starts(raw: RawGame, game: Game) -> bool:
    """The first turn decides. If it fits both sides or neither, its number and the dice do."""
    number, turn = _first_turn(raw)
    is_numbered_for_black = bool(_BLACKS_FIRST_NUMBER.fullmatch(number))
    if not turn or not (is_numbered_for_black or game.rolls_for_first_turn):
        return False
    fits_white = _is_legal(game.default_start, turn)
    if fits_white and not is_numbered_for_black:
        return False
    rolled = _higher_roll(raw.tags.get("Dice", "")) if game.rolls_for_first_turn else None
    if not _is_legal(game.black_start, turn):
        return not fits_white and (is_numbered_for_black or rolled is Side.BLACK)
    if rolled is Side.WHITE:
        reason = msg(
            "The Dice tag gives White the first turn, and the game begins with Black's {turn}.",
            turn=shortened(turn),
        )
        raise Fault(raw.tag_lines["Dice"], reason, raw.tags["Dice"])
    return True


def _first_turn(raw: RawGame) -> tuple[str, str]:
    """Its number without spaces, such as `1...`, and its text. Either may be empty."""
    number = ""
    for token in raw.tokens():
        if token[0] not in "{$":
            turn = bare_turn(token)
            number = (number + token.rstrip("!?").removesuffix(turn))[:20]
            if turn:
                return number, turn
    return number, ""


def _higher_roll(dice: str) -> Side | None:
    roll = _ROLL.fullmatch(fold(dice))
    return Side(roll[1] < roll[2]) if roll and roll[1] != roll[2] else None


def _is_legal(position: Position, turn: str) -> bool:
    try:
        position.step(turn)
    except TurnError:
        return False
    return True
