"""The interface that every game offers: sides, turns, positions, drafts of a turn, and lessons.

Nothing outside a game's folder knows more about it than this and its `Strategy`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

from notation.diagram.shapes import Figure, Picture, Shelf
from notation.errors import NotationError
from notation.mentions import Mention, Term
from notation.messages import Message, msg, shortened
from notation.typed import Likeness


class Side(IntEnum):
    WHITE = 0
    BLACK = 1

    @property
    def other(self) -> "Side":
        return OPPONENT[self]

    @property
    def label(self) -> Message:
        return _SIDE_LABELS[self]

    @property
    def letter(self) -> str:
        return "wb"[self]

    @property
    def wins(self) -> str:
        """The result of a game that this side won."""
        return ("1-0", "0-1")[self]


DRAW = "1/2-1/2"  # as a result
OPPONENT = (Side.BLACK, Side.WHITE)
_SIDE_LABELS = (msg("White"), msg("Black"))


@dataclass(frozen=True)
class Outcome:
    winner: Side | None  # None for a draw
    reason: Message

    @property
    def result(self) -> str:
        return DRAW if self.winner is None else self.winner.wins


class Turn(ABC):
    """One player's whole turn. Immutable and hashable; `str` gives its notation."""

    __slots__ = ()

    @abstractmethod
    def __str__(self) -> str: ...

    def __repr__(self) -> str:
        return f"<Turn {self}>"


class Narrowed(NamedTuple):
    """The legal turns that fit some words best. There may be more than the few that are given."""

    turns: Sequence[Turn] = ()
    is_certain: bool = False  # there is one, the words say all of it, and none of them had to be bent


class Position(ABC):
    """Everything that decides what may be played next. Immutable and hashable."""

    __slots__ = ()

    variant: ClassVar[str]

    @property
    @abstractmethod
    def side(self) -> Side:
        """The side to move."""

    @property
    @abstractmethod
    def move_number(self) -> int: ...

    @abstractmethod
    def fen(self) -> str:
        """The position string."""

    @abstractmethod
    def step(self, text: str) -> tuple[Turn, Self]:
        """`parse` and `play` in one, at the cost of one check."""

    @abstractmethod
    def play(self, turn: Turn) -> Self:
        """The position after a turn. Raises `TurnError` if the turn is not legal here."""

    @abstractmethod
    def legal_turns(self) -> Iterator[Turn]:
        """Every legal turn, lazily: there may be billions."""

    @abstractmethod
    def outcome(self) -> Outcome | None:
        """Who has won on the board, and why."""

    @abstractmethod
    def describe(self, turn: Turn) -> Message:
        """A legal turn of this position, as a sentence."""

    @abstractmethod
    def list_turns(
        self, tile: str | None = None, barred: Collection[str] = ()
    ) -> list[tuple[Message, Message]]:
        """The legal turns under headings, in short. With a tile, those that start or end there.

        Turns that are `barred` after a revert are left out.
        """

    @abstractmethod
    def facts(self) -> list[tuple[Message, Message]]:
        """What a player needs to know beside the board, under headings."""

    @abstractmethod
    def text(self, viewer: Side = Side.WHITE) -> str:
        """The board in ASCII, as seen from one side. It has no words, so it suits every language."""

    @abstractmethod
    def picture(self, viewer: Side = Side.WHITE, last: Turn | None = None) -> Picture:
        """The board as shapes, with the turn that led to it marked."""

    @abstractmethod
    def shelves(self, side: Side) -> tuple[Shelf, ...]:
        """What a side has, as icons to show beside the board."""

    @abstractmethod
    def draft(self, steps: Sequence[str] = (), barred: Collection[str] = ()) -> "Draft":
        """A turn as far as it is built, and the ways to go on. A choice has the next `steps`.

        No choice leads to a dead end or a barred turn. Steps that no choice gave raise `NotationError`.
        """

    def parse(self, text: str) -> Turn:
        """The one legal turn that a text means. Raises `TurnError` otherwise."""
        return self.step(text)[0]

    def step_written(self, texts: Iterable[str]) -> tuple[Sequence[Turn], Self, Self] | None:
        """A short cut for records: many turns at once, with the positions before and after the last.

        None unless all are legal and in the written form. `step` is then the way to read them.
        """
        return None

    def turns_with(self, mentions: Sequence[Mention]) -> Narrowed:
        """The turns that use all that a sentence names. Unlike `parse` this may guess, and says if it did."""
        return Narrowed()

    def result(self) -> str:
        outcome = self.outcome()
        return outcome.result if outcome else "*"

    def wins_with(self, turn: Turn) -> bool:
        return self.play(turn).result() == self.side.wins

    def repetition_key(self) -> str:
        """Equal for positions that differ only in their move number."""
        return self.fen().rpartition(" ")[0]

    def forced_pass(self) -> Turn | None:
        """The pass, if the side to move can do nothing else."""
        return None

    def may_revert(self, turn: Turn, earlier: Collection[str], barred: Collection[str] = ()) -> bool:
        """Whether the opponent may have `turn` taken back.

        `earlier` holds the turns that were played from this position before, and `barred` those
        that have just been reverted.
        """
        return False

    def __repr__(self) -> str:
        return f"<Position {self.variant} {self.fen()}>"


def perft(position: Position, depth: int) -> int:
    """The number of turn sequences of a length."""
    if depth == 0:
        return 1
    if depth == 1:
        return sum(1 for _ in position.legal_turns())
    return sum(perft(position.play(turn), depth - 1) for turn in position.legal_turns())


Steps = tuple[str, ...]  # words with no spaces, which mean something only to the game


class Effect(StrEnum):
    """What choosing a tile does, so that each kind can be marked in its own way."""

    PICK = "pick"
    GO = "go"
    STRIKE = "strike"
    JOIN = "join"
    ADD = "add"
    TAKE = "take"


class Choice(NamedTuple):
    """One way to go on: a tile of the board, or else a button."""

    steps: Steps
    label: Message
    tile: str | None = None
    effect: Effect = Effect.PICK
    icon: Figure | None = None
    is_on: bool = False  # the draft has chosen it already


def unknown_step(step: str) -> NotationError:
    return NotationError(msg("The step {step} is not possible here.", step=repr(shortened(step, 20))))


@dataclass(frozen=True)
class Draft:
    """A turn as far as it is built, and the ways to go on."""

    prompt: Message
    shown: Position  # the board as it stands so far, for drawing only
    choices: Sequence[Choice] = ()
    turn: Turn | None = None  # if the draft is legal as it stands
    selected: str | None = None  # the tile of the piece in hand


@dataclass(frozen=True)
class Game:
    """A game's entry in the registry."""

    name: str  # in commands, URLs and the database
    title: str
    tag: str  # the value of a record's Variant tag
    designer: str
    summary: Message
    legend: Message  # how to read the text board
    from_fen: Callable[[str], Position]
    set_up: Callable[[int | None, Side], Position]
    likeness: Callable[[str], Likeness]
    rolls_for_first_turn: bool = False
    repetitions_to_claim: int | None = None  # how often a position must stand for a draw to be claimed
    has_reverts: bool = False  # whether its `Position.may_revert` can hold
    terms: Callable[[], Iterable[Term]] = tuple  # its words in everyday sentences, in every language
    idea: tuple[Message, ...] = ()  # the game in three short lines, for an invitation

    def start(self, size: int | None = None, first: Side = Side.WHITE) -> Position:
        return self.set_up(size, first)

    @cached_property
    def default_start(self) -> Position:
        return self.start()

    @cached_property
    def black_start(self) -> Position:
        return self.start(first=Side.BLACK)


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
