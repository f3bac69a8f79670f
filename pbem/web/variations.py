"""Reads, edits and writes the turns in an analysis board's URL, such as `A B (C D) E` with a variation."""

from collections.abc import Iterable, Iterator
from typing import Any

from notation import Line, Record
from notation.messages import Message
from notation.records import movetext
from notation.records.grammar import RawGame
from pbem.web.parameters import too_many_turns


def play(record: Record, text: str, most: int) -> Message | None:
    """Adds the turns of a URL to a record, up to the first fault, and returns that fault.

    It is a fault to have over `most` turns or variations, but not to leave a variation open.
    """
    tokens = text.replace("(", " ( ").replace(")", " ) ").split()
    turns = [index for index, token in enumerate(tokens) if token not in ("(", ")")]
    brackets = [index for index, token in enumerate(tokens) if token == "("]
    end = min([*turns[most:], *brackets[most:], len(tokens)])
    kept, reason = tokens[:end], None
    kept += [")"] * (kept.count("(") - kept.count(")"))
    try:
        movetext.replay(RawGame(1, rows=[(1, kept)]), record)
    except movetext.Fault as fault:
        reason = fault.reason
    return too_many_turns(most) if tokens[end:] else reason


def written(line: Line) -> str:
    """Returns a line's turns and variations as they stand in a URL."""
    words = []
    for ply, turn in enumerate(line.turns, 1):
        words += [str(turn), *(f"({written(variation)})" for variation in _variations(line, ply))]
    return " ".join(words)


def _variations(line: Line, ply: int) -> Iterator[Line]:
    return (note for note in line.notes.get(ply, ()) if isinstance(note, Line))


class Tree(dict[str, "Tree"]):
    """The turns that were tried in a position, each with what follows it. The first is the main line's."""

    def add_line(self, line: Line) -> "Tree":
        """Adds a line that starts in this position, with its variations, and returns this tree."""
        here = self
        for ply, turn in enumerate(line.turns, 1):
            after = here.setdefault(str(turn), Tree())
            for variation in _variations(line, ply):
                here.add_line(variation)
            here = after
        return self

    def after(self, path: Iterable[str]) -> "Tree":
        """Returns the subtree after some turns, adding any that are new.

        A new turn beside an old one is a variation.
        """
        here = self
        for turn in path:
            here = here.setdefault(turn, Tree())
        return here

    def size(self) -> int:
        """Returns the number of turns, with those of all variations."""
        return len(self) + sum(each.size() for each in self.values())

    def promote(self, path: Iterable[str]) -> None:
        """Makes a sequence of turns the main line."""
        here = self
        for turn in path:
            for other in [each for each in here if each != turn]:
                here[other] = here.pop(other)
            here = here[turn]

    def parameters(self, path: list[str]) -> dict[str, Any]:
        """Returns the `turns`, `line` and `ply` of a page that shows this tree after some turns."""
        target, words, found, last_line = self.after(path), [], 0, 0

        def write(here: Tree, line: int) -> None:
            nonlocal found, last_line
            while here:
                (turn, here), *others = here.items()
                words.append(turn)
                found = line if here is target else found
                for other in others:
                    last_line += 1
                    words.append("(")
                    write(Tree([other]), last_line)
                    words.append(")")

        write(self, 0)
        turns = " ".join(words).replace("( ", "(").replace(" )", ")")
        return {"turns": turns or None, "line": found or None, "ply": len(path) if target else None}
