"""The terms on which a game is played: its board, clock and rating."""

from dataclasses import dataclass, field

import notation
from notation import Position, Side
from pbem.play.events import BadInput, Limit, LimitReached, Refusal, StoredMessage, template

DEFAULT_CLOCK = "7d+2d/14d"


@dataclass(frozen=True)
class Terms:
    variant: str
    colour: str | None = None  # the challenger's, `white` or `black`; None is by lot
    size: int | None = None
    fen: str | None = None
    rated: bool = True
    clock: str | None = DEFAULT_CLOCK
    is_soft: bool = False
    level: int | None = None  # of the bot
    rematch_of: int | None = field(default=None, compare=False)  # a game's number

    @property
    def other_colour(self) -> str | None:
        return {"white": "black", "black": "white"}.get(self.colour or "")

    def __str__(self) -> str:
        return f"{self.variant} {self.options}".strip()

    @property
    def options(self) -> str:
        """As a command gives them, without what goes without saying."""
        words = [
            self.colour,
            not self.rated and "unrated",
            self.clock != DEFAULT_CLOCK and f"clock {self.clock or 'none'}",
            self.is_soft and "soft",
            self.size and f"size {self.size}",
            self.level and f"level {self.level}",
            self.fen and f"from {self.fen}",
        ]
        return " ".join(str(word) for word in words if word)


LONGEST_POSITION = 1500


# Finding a game


class SizeAndPosition(Refusal):
    sentence = template("Give a size or a position, not both: a position has a size of its own.")


class PositionIsOver(Refusal):
    reason: StoredMessage
    sentence = template("The game is already over in that position: {reason}.")


def start_position(terms: Terms, first: Side = Side.WHITE) -> Position:
    """Raises `Refusal` if no game can start on these terms."""
    rules = notation.GAMES[terms.variant]
    if terms.fen and terms.size is not None:
        raise SizeAndPosition
    if len(terms.fen or "") > LONGEST_POSITION:
        raise LimitReached(Limit.POSITION_LENGTH, LONGEST_POSITION)
    try:
        position = rules.from_fen(terms.fen) if terms.fen else rules.start(terms.size, first)
    except notation.PositionError as error:
        raise BadInput(error.message) from None
    if outcome := position.outcome():
        raise PositionIsOver(outcome.reason)
    return position
