"""The pieces that a mail is made of. The text and the HTML template have a macro for each, by its `kind`."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, NamedTuple

import notation
from notation import Picture, Side
from notation.diagram import trays
from notation.messages import Message
from pbem.play.notices import status_words
from pbem.play.notices.game_status import GameView
from pbem.play.report import Diagram, Link, ReadyReply, Table


class Tone(StrEnum):
    PLAIN = "plain"
    NOTICE = "notice"  # it needs the reader's attention
    TALK = "talk"  # another person's words
    SMALL = "small"
    HEADING = "heading"


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    words: Message
    tone: Tone = Tone.PLAIN
    language: str | None = None  # if it is not the mail's


@dataclass(frozen=True)
class Rows:
    kind: ClassVar[str] = "rows"
    table: Table


@dataclass(frozen=True)
class LinesRead:
    kind: ClassVar[str] = "lines_read"
    lines: Sequence[str]


@dataclass(frozen=True)
class Rules:
    kind: ClassVar[str] = "rules"
    variant: str


class PlayLink(NamedTuple):
    """To the page on which the reader taps out a turn, or answers an offer."""

    label: Message
    view: GameView


@dataclass(frozen=True)
class Button:
    kind: ClassVar[str] = "button"
    target: Link | ReadyReply | PlayLink


class Seat(NamedTuple):
    """One side, as it is shown beside the board."""

    side: Side
    who: Message
    trays: list[
        tuple[Message, int]
    ]  # the heading of each in the picture, and its share of the width in percent
    unpictured: list[Message]  # what the picture does not say
    holdings: list[Message]  # all of it, for those who see no picture


@dataclass(frozen=True)
class Board:
    kind: ClassVar[str] = "board"
    rules: notation.Game
    text: str
    picture: Picture
    far: Seat
    near: Seat
    has_legend: bool


Block = Paragraph | Rows | LinesRead | Rules | Button | Board


def board(diagram: Diagram, view: GameView | None, has_legend: bool) -> Board:
    """`view` names the players."""
    position, viewer = diagram.position, diagram.viewer
    seats = []
    for side in (viewer.other, viewer):
        shelves = position.shelves(side)
        pictured = trays.trays_in(shelves)
        widths = (round(100 * share) for share in trays.shares(len(pictured)))
        seats.append(
            Seat(
                side,
                status_words.seat(view, side) if view else side.label,
                list(zip((tray.heading for tray in pictured), widths, strict=True)),
                [
                    status_words.shelf(each)
                    for each in shelves
                    if any(thing.shows_name for thing in each.things)
                ],
                list(map(status_words.shelf, shelves)),
            )
        )
    picture = trays.with_trays(
        position.picture(viewer, diagram.last), position.shelves(viewer.other), position.shelves(viewer)
    )
    return Board(
        notation.GAMES[position.variant], position.text(viewer), picture, seats[0], seats[1], has_legend
    )
