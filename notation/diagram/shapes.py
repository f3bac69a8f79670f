"""What a picture is made of: shapes, figures that group them, stamps that place those, and shelves."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from notation.diagram.colours import GREEN, TILES
from notation.messages import Message

Point = tuple[float, float]
ICON_RADIUS = 27  # an icon is a figure drawn about the origin, and within this
_PIECES_OF_A_CURVE = 5


@dataclass(frozen=True, slots=True)
class Polygon:
    points: tuple[Point, ...]
    fill: str | None
    stroke: str | None = None
    width: float = 1


@dataclass(frozen=True, slots=True)
class Circle:
    centre: Point
    radius: float
    fill: str | None
    stroke: str | None = None
    width: float = 1


@dataclass(frozen=True, slots=True)
class Label:
    """ASCII text, centred on a point."""

    centre: Point
    text: str
    size: int
    fill: str
    bold: bool = False


Shape = Polygon | Circle | Label


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    """A drawing that recurs, such as a piece or an empty board.

    Each format draws a figure once and remembers it by identity, so a game should cache its figures.
    """

    shapes: tuple[Shape, ...]


class Stamp(NamedTuple):
    figure: Figure
    x: int
    y: int
    ground: str = TILES[0]  # the colour under its edge, which a paletted image must know to smooth it


class Tile(NamedTuple):
    """Where a named place of the board is in the picture."""

    x: int
    y: int
    outline: tuple[Point, ...]  # about its centre


_RING = Figure((Circle((0, 0), 24, None, GREEN, 5),))


@dataclass(frozen=True, slots=True)
class Picture:
    width: int
    height: int
    description: Message
    backdrop: Figure
    stamps: tuple[Stamp, ...]
    tiles: Mapping[str, Tile] = field(compare=False, repr=False)

    def ringed(self, names: Iterable[str]) -> Self:
        """The same, with a ring on each of some tiles."""
        rings = (Stamp(_RING, *self.tiles[name][:2]) for name in names)
        return replace(self, stamps=(*self.stamps, *rings))


class Thing(NamedTuple):
    name: Message
    icon: Figure | None = None
    number: int = 1

    @property
    def shows_name(self) -> bool:
        return self.icon is None


class NamedThing(Thing):
    """One whose icon does not say enough."""

    __slots__ = ()

    @property
    def shows_name(self) -> bool:
        return True


class Shelf(NamedTuple):
    """A row of things that a side has, shown beside the board."""

    heading: Message
    things: tuple[Thing, ...]


class Tray(Shelf):
    """A shelf of pieces that are off the board, each with an icon, so that a picture can show them."""

    __slots__ = ()


def rectangle(left: float, top: float, width: float, height: float) -> tuple[Point, ...]:
    return ((left, top), (left + width, top), (left + width, top + height), (left, top + height))


def traced(path: str) -> tuple[Point, ...]:
    """The outline through points such as `0,0 10,0 ~20,5 10,10`, where `~` marks a curve's control point."""
    points: list[Point] = []
    control: Point | None = None
    for word in path.split():
        x, y = map(float, word.lstrip("~").split(","))
        if word.startswith("~"):
            control = x, y
            continue
        if control:
            (x0, y0), (x1, y1) = points[-1], control
            for t in (piece / _PIECES_OF_A_CURVE for piece in range(1, _PIECES_OF_A_CURVE)):
                a, b, c = (1 - t) ** 2, 2 * t * (1 - t), t**2
                points.append((a * x0 + b * x1 + c * x, a * y0 + b * y1 + c * y))
        points.append((x, y))
        control = None
    return tuple(points)
