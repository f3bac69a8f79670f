"""A run of checked turns, with their annotations."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from notation.diagram import Picture
from notation.errors import NotationError
from notation.game import Position, Side, Turn
from notation.messages import msg

DEEPEST_VARIATION = 100
HIGHEST_GLYPH = 255


class Step(NamedTuple):
    """One turn, as `Line.walk` meets it."""

    depth: int  # 0 in the main line
    before: Position
    turn: Turn
    after: Position
    comments: list[str]
    glyphs: list[int]
    variations: list["Line"]  # alternatives to this turn


class Line:
    """The main line of a game, or a variation.

    `notes[n]` is what follows the n-th turn, in order: a `str` is a comment, an `int` a glyph, and a `Line`
    an alternative to that turn. `notes[0]` comes before the first turn.
    """

    __slots__ = ("_previous", "depth", "end", "notes", "start", "turns")

    def __init__(self, start: Position, depth: int = 0) -> None:
        self.start = self.end = self._previous = start
        self.depth = depth
        self.turns: list[Turn] = []
        self.notes: dict[int, list[str | int | Line]] = {}

    def play(self, turn: Turn | str) -> Turn:
        """Add a turn. Raises `TurnError` if it is not legal."""
        before = self.end
        if isinstance(turn, str):
            turn, self.end = before.step(turn)
        else:
            self.end = before.play(turn)
        self._previous = before
        self.turns.append(turn)
        return turn

    def play_written(self, texts: Iterable[str]) -> int:
        """Add many turns quickly, and count them. Adds none unless all are legal and in the written form."""
        turns, before, after = self.end.step_written(texts) or ((), self.end, self.end)
        if turns:
            self.turns += turns
            self._previous, self.end = before, after
        return len(turns)

    def annotate(self, note: str | int) -> None:
        """Add a comment or a glyph after the last turn."""
        if not isinstance(note, str) and note not in range(HIGHEST_GLYPH + 1):
            raise NotationError(
                msg(
                    "A glyph is a number from 0 to {highest}, not {glyph}.",
                    highest=HIGHEST_GLYPH,
                    glyph=repr(note),
                )
            )
        self.notes.setdefault(len(self.turns), []).append(note)

    def branch(self) -> "Line":
        """Begin a variation that replaces the last turn."""
        if not self.turns:
            raise NotationError(msg("A variation must follow the turn that it replaces."))
        if self.depth == DEEPEST_VARIATION:
            raise NotationError(
                msg("Variations are nested past the limit of {limit}.", limit=DEEPEST_VARIATION)
            )
        variation = Line(self._previous, self.depth + 1)
        self.notes.setdefault(len(self.turns), []).append(variation)
        return variation

    def positions(self) -> Iterator[Position]:
        """The start, and the position after each turn."""
        position = self.start
        yield position
        for turn in self.turns:
            position = position.play(turn)
            yield position

    def pictures(self, viewer: Side = Side.WHITE) -> Iterator[Picture]:
        """One for each of `positions`, with the turn that led to it marked."""
        for position, last in zip(self.positions(), [None, *self.turns], strict=True):
            yield position.picture(viewer, last)

    def steps(self) -> Iterator[Step]:
        """The turns of this line alone."""
        after = self.start
        for ply, turn in enumerate(self.turns, 1):
            before, after = after, after.play(turn)
            yield Step(self.depth, before, turn, after, *self._notes_at(ply))

    def walk(self) -> Iterator[Step]:
        """Every turn in the order in which it is written: each is followed by its variations."""
        for step in self.steps():
            yield step
            for variation in step.variations:
                yield from variation.walk()

    def to_dict(self) -> dict[str, Any]:
        comments, glyphs, _ = self._notes_at(0)
        turns = [
            {
                "turn": str(step.turn),
                "fen": step.after.fen(),
                "comments": step.comments,
                "glyphs": step.glyphs,
                "variations": [variation.to_dict() for variation in step.variations],
            }
            for step in self.steps()
        ]
        return {"comments": comments, "glyphs": glyphs, "turns": turns}

    def _notes_at(self, ply: int) -> tuple[list[str], list[int], list["Line"]]:
        notes = self.notes.get(ply, ())
        return (
            [note for note in notes if isinstance(note, str)],
            [note for note in notes if isinstance(note, int)],
            [note for note in notes if isinstance(note, Line)],
        )
