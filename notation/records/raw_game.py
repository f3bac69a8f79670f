"""A game as it stands in the file, and the rule for a tag that comes again before any turn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from notation.messages import Message, msg
from notation.records.source import LONGEST_GAME

# Made once, because a damaged file can give cause for it at every token.
_TOO_LONG = msg("The game has more than 4 MB of text, which is the limit.")


@dataclass(slots=True)
class RawGame:
    """Tags and tokens that nothing has checked yet. A comment is a token that starts with `{`."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)
    tag_lines: dict[str, int] = field(default_factory=dict)
    rows: list[tuple[int, list[str]]] = field(default_factory=list)  # a line number and its tokens
    marker: str | None = None
    marker_line: int = 0
    fault: tuple[int, Message] | None = None
    doubts: list[tuple[int, Message]] = field(default_factory=list)
    size: int = 0
    has_movetext: bool = False
    is_cut_off: bool = False  # it has only tags, and ended because one of them came again
    follows_gap: bool = False  # an empty line stands between it and the game that was cut off

    def fail(self, line: int, reason: Message) -> None:
        self.fault = self.fault or (line, reason)

    def grow(self, line: int, size: int) -> bool:
        """Add to the game's size, and say whether it is still within the limit."""
        self.size += size
        if self.size > LONGEST_GAME:
            self.fail(line, _TOO_LONG)
        return self.size <= LONGEST_GAME

    def add_tag(self, line: int, name: str, value: str) -> None:
        if self.tags.setdefault(name, value) != value:
            self.fail(line, msg("The tag {name} is given twice, with different values.", name=name))
        self.tag_lines.setdefault(name, line)

    def tokens(self) -> Iterator[str]:
        return chain.from_iterable(row for _, row in self.rows)


def rejoined(games: Iterable[RawGame]) -> Iterator[RawGame]:
    """Put together again each game that was cut at a repeated tag, unless the rest is a game of its own."""
    held: RawGame | None = None
    for game in games:
        if held and _is_another_game(held, game):
            yield held
        elif held:
            game = _joined(held, game)
        held = game if game.is_cut_off else None
        if held is None:
            yield game


def _is_another_game(first: RawGame, second: RawGame) -> bool:
    """A game may have no turns and no marker, so only the tags can tell. One repeated tag is a slip."""
    repeated = [name for name in second.tags if name in first.tags]
    if second.follows_gap and next(iter(second.tags), "") == "Event" and "Event" not in first.tags:
        return True
    is_a_header = len(repeated) > 1 and (second.follows_gap or len(repeated) * 2 > len(first.tags))
    return is_a_header and any(first.tags[name] != second.tags[name] for name in repeated)


def _joined(first: RawGame, second: RawGame) -> RawGame:
    if first.grow(second.line, second.size):
        for name, value in second.tags.items():
            first.add_tag(second.tag_lines[name], name, value)
        first.rows += second.rows
        first.doubts += second.doubts
    first.fault = first.fault or second.fault
    first.marker, first.marker_line = second.marker, second.marker_line
    first.has_movetext, first.is_cut_off = second.has_movetext, second.is_cut_off
    return first
