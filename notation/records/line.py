"""A run of checked turns, with their annotations."""

from collections.abc import Iterator

from notation.game import Position, Turn


class Line:
    """The main line of a game, or a variation.

    `notes[n]` is what follows the n-th turn, in order: a `str` is a comment, an `int` a glyph, and a `Line`
    an alternative to that turn. `notes[0]` comes before the first turn.
    """

    __slots__ = ("end", "notes", "start", "turns")

    def __init__(self, start: Position) -> None:
        self.start = start
        self.end = start
        self.turns: list[Turn] = []
        self.notes: dict[int, list[str | int | Line]] = {}

    def play(self, turn: Turn | str) -> Turn:
        """Add a turn. Raises `TurnError` if it is not legal."""
        if isinstance(turn, str):
            turn, self.end = self.end.step(turn)
        else:
            self.end = self.end.play(turn)
        self.turns.append(turn)
        return turn

    def annotate(self, note: "str | int | Line") -> None:
        """Add a comment, glyph or variation after the last turn."""
        self.notes.setdefault(len(self.turns), []).append(note)

    def positions(self) -> Iterator[Position]:
        """The start, and the position after each turn."""
        position = self.start
        yield position
        for turn in self.turns:
            position = position.play(turn)
            yield position
