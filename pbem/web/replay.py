"""One moment of a record, and the list of turns that leads to every other.

A moment is a line and a ply. Line 0 is the main line, variations are numbered in the order in which they are
written, and plies count from the start of the game in every line.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import notation
from notation import Line, Picture, Position, Record, Side, Turn
from pbem.web.links import open_query, query
from pbem.web.site import number_parameter, viewer_parameter

_GLYPHS = {1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 10: "=", 13: "∞"} | dict(
    enumerate(("⩲", "⩱", "±", "∓", "+−", "−+"), 14)
)


class Notes(NamedTuple):
    glyphs: str
    comments: list[str]
    variations: list["Branch"]


@dataclass
class Branch:
    line: Line
    number: int
    offset: int  # the plies before its first turn
    parent: "Branch | None"
    notes: dict[int, Notes] = field(default_factory=dict)  # by the number of its own turns before them

    @property
    def last_ply(self) -> int:
        return self.offset + len(self.line.turns)


def _add_branch(branches: list[Branch], line: Line, offset: int, parent: Branch | None) -> Branch:
    branch = Branch(line, len(branches), offset, parent)
    branches.append(branch)
    for index, notes in sorted(line.notes.items()):
        branch.notes[index] = Notes(
            " ".join(_GLYPHS.get(note, f"${note}") for note in notes if isinstance(note, int)),
            [note for note in notes if isinstance(note, str) and note.strip()],
            [
                _add_branch(branches, note, offset + index - 1, branch)
                for note in notes
                if isinstance(note, Line)
            ],
        )
    return branch


class Moment:
    """The moment that `line`, `ply` and `side` in the query ask for. `kept` goes into each of its links."""

    def __init__(self, record: Record, before_end: str | None = None, /, **kept: object) -> None:
        """`before_end` is the position before the main line's last turn. It spares a whole replay."""
        branches: list[Branch] = []
        self.record, self.main = record, _add_branch(branches, record, 0, None)
        self.branch = branch = branches[number_parameter("line", len(branches) - 1) or 0]
        ply = number_parameter("ply", branch.last_ply, branch.offset)
        self.ply = branch.last_ply if ply is None else ply
        self.branch = branch = _holding(branch, self.ply)
        self.viewer = viewer_parameter()
        self.kept = kept | {"side": "black" if self.viewer else None}
        self._query = open_query(**self.kept)

        played = branch.line.turns[: self.ply - branch.offset]
        if before_end and branch is self.main and self.ply == branch.last_ply:
            self._before = notation.position(record.start.variant, before_end)
        else:
            self._before = position_after(branch.line.start, played[:-1])
        self.last: Turn | None
        self.last, self.position = self._before.step(str(played[-1])) if played else (None, self._before)

    @cached_property
    def picture(self) -> Picture:
        return self.position.picture(self.viewer, self.last)

    @property
    def in_words(self) -> str:
        return self._before.describe(self.last) if self.last else "The starting position."

    @property
    def comments(self) -> list[str]:
        notes = self.branch.notes.get(self.ply - self.branch.offset)
        return notes.comments if notes else []

    def link_prefix(self, branch: Branch) -> str:
        """A link to a moment of a line, but for the number of its ply."""
        return f"{self._query}line={branch.number}&ply=" if branch.number else f"{self._query}ply="

    def controls(self) -> list[tuple[str, str | None]]:
        """Each control's name, and its link unless it leads nowhere."""
        has_next = self.ply < self.branch.last_ply

        def link(ply: int) -> str:
            return f"{self.link_prefix(_holding(self.branch, ply))}{ply}"

        other_side = self.kept | {"side": None if self.viewer is Side.BLACK else "black"}
        return [
            ("Start", link(0) if self.ply else None),
            ("Back", link(self.ply - 1) if self.ply else None),
            ("Next", link(self.ply + 1) if has_next else None),
            ("End", link(self.branch.last_ply) if has_next else None),
            ("Flip", query(**other_side, line=self.branch.number or None, ply=self.ply)),
        ]

    @property
    def here(self) -> str:
        return f"{self.link_prefix(self.branch)}{self.ply}"

    def path(self) -> list[Turn]:
        """The turns from the start of the game to here."""
        turns: list[Turn] = []
        branch: Branch | None = self.branch
        while branch:
            turns[:0] = branch.line.turns[: max(0, self.ply - len(turns) - branch.offset)]
            branch = branch.parent
        return turns


def _holding(branch: Branch, ply: int) -> Branch:
    """The line that has the turn which leads to a ply."""
    while branch.parent and ply <= branch.offset:
        branch = branch.parent
    return branch


def position_after(position: Position, turns: Sequence[Turn]) -> Position:
    """By their text, because stored turns are no more than that."""
    for turn in turns:
        position = position.step(str(turn))[1]
    return position
