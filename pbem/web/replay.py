"""A record stopped at one ply, for the pages that step through a game.

A place in a record is a line and a ply. Line 0 is the main line, variations are numbered in the order in
which they are written, and plies count from the start of the game in every line.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import notation
from notation import Line, Picture, Position, Record, Side, Turn
from notation.messages import msg
from pbem.web.parameters import number_parameter, side_parameter

MOST_LISTED = 200  # turns of one line on a page
_LIST_MOVES_BY = 50  # plies, so that it stands still during most steps
_GLYPHS = {1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 10: "=", 13: "∞"} | dict(
    enumerate(("⩲", "⩱", "±", "∓", "+−", "−+"), 14)
)


def _listed_plies(first: int, last: int, around: int) -> range:
    """Returns the plies that a page lists of a line from `first` to `last`: all, or those around one."""
    centred = around - around % _LIST_MOVES_BY - MOST_LISTED // 2 + 1
    start = max(first, min(centred, last + 1 - MOST_LISTED))
    return range(start, min(last + 1, start + MOST_LISTED))


class Notes(NamedTuple):
    """The annotations that follow one turn."""

    glyphs: str
    comments: list[str]
    variations: list["Branch"]

    @property
    def break_the_line(self) -> bool:
        """Whether there is a comment or a variation, which interrupts the list of turns."""
        return bool(self.comments or self.variations)


@dataclass
class Branch:
    """The main line or a variation, and where it stands in the record."""

    line: Line
    number: int
    offset: int  # the plies before its first turn
    parent: "Branch | None"
    notes: dict[int, Notes] = field(default_factory=dict)  # by the number of its own turns before them
    focus: int = 0  # the ply on show, or the one at which the way to that leaves this line

    @property
    def last_ply(self) -> int:
        return self.offset + len(self.line.turns)

    @property
    def departure(self) -> int:
        """The ply of the main line's turn in whose place the way to this variation begins."""
        return self.parent.departure if self.parent and self.parent.parent else self.offset + 1

    @cached_property
    def first_ply(self) -> int:
        """The first ply to list. A record repeats a line's last turn only to go on from it in a variation."""
        parent, turns = self.parent, self.line.turns
        goes_on = parent and turns[1:] and self.offset + 1 == parent.last_ply and 1 not in self.notes
        is_repeat = parent and goes_on and 0 not in self.notes and str(turns[0]) == str(parent.line.turns[-1])
        return self.offset + (2 if is_repeat else 1)

    @property
    def listed(self) -> range:
        return _listed_plies(self.first_ply, self.last_ply, self.focus)

    @property
    def first_plies(self) -> set[int]:
        """The plies that start a run of turns, and so show their move number even if they are Black's."""
        breaks = (index for index, notes in self.notes.items() if notes.break_the_line)
        return {self.listed.start, *(self.offset + index + 1 for index in breaks)}

    def variations_at(self, ply: int) -> list["Branch"]:
        """Returns the alternatives to the turn that leads to a ply."""
        notes = self.notes.get(ply - self.offset)
        return [each for each in notes.variations if each.line.turns] if notes else []

    def numbered_turns(self) -> Iterator[tuple[int, tuple[int, int], Turn, Notes | None]]:
        """Yields for each listed turn its ply, its move number and side, the turn, and the notes after it."""
        start, turns = self.line.start, self.line.turns
        first_half_move = 2 * start.move_number + start.side
        for ply in self.listed:
            index = ply - self.offset - 1
            yield ply, divmod(first_half_move + index, 2), turns[index], self.notes.get(index + 1)


def _add_branch(branches: list[Branch], line: Line, offset: int, parent: Branch | None) -> Branch:
    """Appends a line and all its variations to `branches`, and returns the line's own branch."""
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


class Replay:
    """A record at the `line`, `ply` and `side` that the query asks for. Its links repeat `kept`."""

    def __init__(
        self,
        record: Record,
        before_end: str | None = None,
        path: Sequence[str] | None = None,
        usual_viewer: Side = Side.WHITE,
        /,
        **kept: str | None,
    ) -> None:
        """Finds the position to show: with a `path` of turns, the last one on it that the record has.

        `before_end` is the position string before the main line's last turn, which saves replaying the whole
        game.
        """
        branches: list[Branch] = []
        self.record, self.main = record, _add_branch(branches, record, 0, None)
        ply: int | None
        if path is None:
            branch = branches[number_parameter("line", len(branches) - 1) or 0]
            ply = number_parameter("ply", branch.last_ply, branch.offset)
        else:
            ply, branch = _furthest_along(self.main, path)
        self.ply = branch.last_ply if ply is None else ply
        self.branch = branch = _holding(branch, self.ply)
        _focus_on(branch, self.ply)
        self.viewer = side_parameter(otherwise=usual_viewer)
        self._sides = {side: None if side is usual_viewer else side.name.lower() for side in Side}
        self.kept = kept | {"side": self._sides[self.viewer]}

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
        """A sentence that describes the last turn."""
        return self._before.describe(self.last) if self.last else msg("The starting position.")

    @property
    def comments(self) -> list[str]:
        notes = self.branch.notes.get(self.ply - self.branch.offset)
        return notes.comments if notes else []

    @property
    def here(self) -> dict[str, Any]:
        """The query parameters that lead to the line, ply and side on show."""
        return self._parameters(self.ply)

    def controls(self) -> list[tuple[str, dict[str, Any] | None]]:
        """Returns each button's name with its query parameters, or with None if it leads nowhere."""
        ply, last = self.ply, self.branch.last_ply
        return [
            ("Start", self._parameters(0) if ply else None),
            ("Back", self._parameters(ply - 1) if ply else None),
            ("Next", self._parameters(ply + 1) if ply < last else None),
            ("End", self._parameters(last) if ply < last else None),
            ("Flip", self.here | {"side": self._sides[self.viewer.other]}),
        ]

    def alternatives(self) -> list[tuple[str, dict[str, Any]]]:
        """Returns the query parameters of the alternatives above and below the last turn, as Up and Down.

        If none is below, Down enters the first alternative to the next turn.
        """
        branch, ply = self.branch, self.ply
        holder = branch.parent if branch.parent and ply == branch.offset + 1 else branch
        lines = [holder, *holder.variations_at(ply)]
        index = [each.number for each in lines].index(branch.number)
        above = [(each, ply) for each in lines[:index]]
        below = [(each, ply) for each in lines[index + 1 :]]
        below += [(each, ply + 1) for each in branch.variations_at(ply + 1)]
        return [
            (name, self.kept | {"line": each.number or None, "ply": to})
            for name, places in (("Up", above[-1:]), ("Down", below[:1]))
            for each, to in places
        ]

    def _parameters(self, ply: int) -> dict[str, Any]:
        return self.kept | {"line": _holding(self.branch, ply).number or None, "ply": ply}

    def path(self) -> list[Turn]:
        """Returns the turns from the start of the game to the position on show."""
        turns: list[Turn] = []
        branch: Branch | None = self.branch
        while branch:
            turns[:0] = branch.line.turns[: max(0, self.ply - len(turns) - branch.offset)]
            branch = branch.parent
        return turns


def _furthest_along(branch: Branch, path: Sequence[str]) -> tuple[int, Branch]:
    """Returns the last ply of a path that a branch or its variations have, and the first that has it."""
    ply, others = branch.offset, []
    while ply < min(len(path), branch.last_ply):
        others += [_furthest_along(each, path) for each in branch.variations_at(ply + 1)]
        if str(branch.line.turns[ply - branch.offset]) != path[ply]:
            break
        ply += 1
    return max([(ply, branch), *others], key=lambda place: place[0])


def _focus_on(branch: Branch, ply: int) -> None:
    """Has a branch list the turns around a ply, and each line above it those around the way there."""
    branch.focus = ply
    if branch.parent:
        _focus_on(branch.parent, branch.offset)


def _holding(branch: Branch, ply: int) -> Branch:
    """Returns the branch, or the ancestor of it, that has the turn which leads to a ply."""
    while branch.parent and ply <= branch.offset:
        branch = branch.parent
    return branch


def position_after(position: Position, turns: Sequence[Turn]) -> Position:
    """Returns the position after some turns. Each is parsed from its text, which is all that is stored."""
    if played := position.step_written(map(str, turns)):
        return played[2]
    for turn in turns:
        position = position.step(str(turn))[1]
    return position
