"""The shapes that a picture is made of, and the colours that the games share."""

from dataclasses import dataclass

Point = tuple[float, float]

PAPER = "#faf6ee"
INK = "#26221c"
FAINT_INK = "#62563f"
LAST_TURN = "#f5d45e"
# By side: White, then Black.
PIECE_FILL = ("#ffffff", "#26221c")
PIECE_TEXT = ("#26221c", "#ffffff")


@dataclass(frozen=True, slots=True)
class Polygon:
    points: tuple[Point, ...]
    fill: str
    stroke: str
    width: float = 1


@dataclass(frozen=True, slots=True)
class Circle:
    centre: Point
    radius: float
    fill: str | None
    stroke: str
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


@dataclass(frozen=True, slots=True)
class Picture:
    width: int
    height: int
    description: str
    shapes: tuple[Shape, ...]


def rectangle(left: float, top: float, width: float, height: float) -> tuple[Point, ...]:
    return ((left, top), (left + width, top), (left + width, top + height), (left, top + height))
