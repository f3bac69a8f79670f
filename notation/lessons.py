"""What a game's course is made of: lessons of one turn each, and the lengths of its puzzles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from notation.game import Position
from notation.messages import Message


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """Some rules, and a task that takes one turn. Every turn that meets the goal is right."""

    name: str  # the database holds it, so it never changes
    title: Message
    rules: Sequence[Message]  # paragraphs
    writing: Message  # how to type such a turn, with an example that is not the answer
    fen: str
    task: Message
    goal: Callable[[Position], bool]  # of the position after the turn
    miss: Message  # what a legal turn that misses the goal has left undone
    hint: Message
    answer: str  # one of the right turns


@dataclass(frozen=True)
class Course:
    lessons: Sequence[Lesson]
    # The wins that make puzzles, in the winner's turns: longer ones cost too much to prove.
    puzzle_lengths: tuple[int, ...]
