"""One game: its tags and its turns."""

from collections.abc import Mapping

from notation.game import Position
from notation.records import writer
from notation.records.line import Line
from notation.registry import GAMES


class Record(Line):
    """A main line with tags. `str` gives the export form."""

    __slots__ = ("tags",)

    def __init__(self, start: Position, tags: Mapping[str, str] | None = None) -> None:
        super().__init__(start)
        self.tags = dict(tags or {})
        self.tags["Variant"] = GAMES[start.variant].tag

    @property
    def result(self) -> str:
        """The `Result` tag, or what the board says where the tag leaves it open."""
        stated = self.tags.get("Result", "*")
        return self.end.result() if stated == "*" else stated

    def __str__(self) -> str:
        return writer.export(self, self.tags, self.result)

    def __repr__(self) -> str:
        return f"<Record {self.tags['Variant']}, {len(self.turns)} turns, {self.result}>"
