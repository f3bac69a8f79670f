"""What can be wrong with a turn, a position or a record."""

from collections.abc import Iterable

from notation.prose import listed, shortened


class NotationError(ValueError):
    """The base of every error that this library raises for bad input."""


class UnknownGameError(NotationError):
    """No game has that name."""


class PositionError(NotationError):
    """A position string or a set-up that the game does not allow."""


class TurnError(NotationError):
    """A turn that cannot be played: what was tried, why it failed, and what was probably meant."""

    verdict = "cannot be played"

    def __init__(self, text: object, reason: str, suggestions: Iterable[object] = ()) -> None:
        self.text = str(text)
        self.reason = reason
        self.suggestions = tuple(str(turn) for turn in suggestions)
        super().__init__(self.text, reason, self.suggestions)

    def __str__(self) -> str:
        message = f"{shortened(self.text) or 'An empty text'} {self.verdict}: {self.reason}"
        if self.suggestions:
            message += f" Did you mean {listed(self.suggestions, 'or')}?"
        return message


class UnreadableTurnError(TurnError):
    """The text is not a turn of this game on any board."""

    verdict = "cannot be read as a turn"


class IllegalTurnError(TurnError):
    """The text is a turn, and it breaks a rule in this position."""

    verdict = "is not legal"


class AmbiguousTurnError(TurnError):
    """The text leaves a choice open."""

    verdict = "is ambiguous"


class _Located(Exception):
    """A finding at one place in a file of records."""

    def __init__(self, reason: str, file: str, line: int, game: int, token: str | None = None) -> None:
        super().__init__(reason, file, line, game, token)
        self.reason = reason
        self.file = file
        self.line = line
        self.game = game
        self.token = token

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: game {self.game}: {self.reason}"


class RecordError(_Located, NotationError):
    """A game in a file that cannot be read. `game` is its number in the file, from 1."""


class RecordWarning(_Located, UserWarning):
    """Something in a file that was skipped, or kept although it is doubtful."""
