"""Playing pieces. White's are round and Black's have eight sides, so they differ in more than colour."""

from math import cos, pi, sin
from typing import NamedTuple

from notation.diagram.colours import INK, PIECE_FILL, PIECE_TEXT, WHITE
from notation.diagram.shapes import Circle, Label, Point, Polygon, Shape, traced


class Emblem(NamedTuple):
    """A silhouette on a grid of 100 by 100, as paths for `traced`."""

    solids: tuple[str, ...]  # each after the first is set off from those behind it by a thin gap
    holes: tuple[str, ...] = ()


def disc(x: float, y: float, radius: float) -> str:
    """A round path, for an eye or a head."""
    angles = (step * pi / 6 for step in range(12))
    return " ".join(f"{x + radius * cos(angle)},{y + radius * sin(angle)}" for angle in angles)


def moved(path: str, scale: float, right: float, down: float, mirror: bool = False) -> str:
    points = ((100 - x if mirror else x, y) for x, y in traced(path))
    return " ".join(f"{x * scale + right},{y * scale + down}" for x, y in points)


def token(
    side: int, emblem: Emblem, centre: Point, radius: float, rim: str = INK, rim_width: float = 1.5
) -> list[Shape]:
    (x, y), fill, scale = centre, PIECE_FILL[side], radius * 1.36 / 100

    def placed(path: str) -> tuple[Point, ...]:
        return tuple((x + (px - 50) * scale, y + (py - 55) * scale) for px, py in traced(path))

    shapes: list[Shape] = [Circle(centre, radius, fill, rim, rim_width)]
    if side:
        angles, reach = ((corner + 0.5) * pi / 4 for corner in range(8)), radius * 1.06
        corners = tuple((x + reach * cos(angle), y + reach * sin(angle)) for angle in angles)
        shapes = [Polygon(corners, fill, rim, rim_width)]
    for index, points in enumerate(map(placed, emblem.solids)):
        shapes += [Polygon(points, None, fill, 6 * scale)] if index else []
        shapes.append(Polygon(points, PIECE_TEXT[side]))
    return shapes + [Polygon(placed(path), fill) for path in emblem.holes]


def plate(side: int, text: str, centre: Point, width: float, accent: str | None = None) -> list[Shape]:
    """A caption across the foot of a token."""
    (x, y), half = centre, width / 2
    corners = ((2 - half, -6.5), (half - 2, -6.5), (half, -4.5), (half, 4.5), (half - 2, 6.5))
    corners_left = ((2 - half, 6.5), (-half, 4.5), (-half, -4.5))
    outline = tuple((x + dx, y + dy) for dx, dy in corners + corners_left)
    return [
        Polygon(outline, accent or PIECE_FILL[side], INK),
        Label(centre, text, 12, WHITE if accent else PIECE_TEXT[side], bold=True),
    ]
