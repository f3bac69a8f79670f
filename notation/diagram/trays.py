"""Adds to a board's picture the trays that hold each side's pieces off the board."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import accumulate, pairwise

from notation.diagram.shapes import (
    GRID,
    ICON_RADIUS,
    INK,
    TILES,
    WHITE,
    Circle,
    Figure,
    Label,
    Picture,
    Polygon,
    Shape,
    Shelf,
    Stamp,
    Tile,
    Tray,
    rectangle,
)

_HEIGHT, _GAP = 2 * ICON_RADIUS + 10, 4
_GROUND = TILES[2]


def trays_in(shelves: Sequence[Shelf]) -> list[Tray]:
    return [shelf for shelf in shelves if isinstance(shelf, Tray)]


def shares(count: int) -> list[float]:
    """Returns the fraction of the width that each of `count` trays gets.

    The first, the fullest, gets double.
    """
    return [(2 if at == 0 else 1) / (count + 1) for at in range(count)]


def with_trays(picture: Picture, far: Sequence[Shelf], near: Sequence[Shelf]) -> Picture:
    """Returns the picture with the `far` side's trays above the board, and the `near` side's below it.

    A game that has no trays keeps its picture.
    """
    if not (count := len(trays_in(near))):
        return picture
    width, height = picture.width, picture.height
    stamps = [Stamp(figure, x, y + _HEIGHT, ground) for figure, x, y, ground in picture.stamps]
    for shelves, top in ((far, 0), (near, height + _HEIGHT)):
        for tray, (left, right) in zip(trays_in(shelves), _spans(width, count), strict=True):
            stamps += _contents(tray, left, right, top + _HEIGHT // 2)
    return Picture(
        width,
        height + 2 * _HEIGHT,
        picture.description,
        _backdrop(picture.backdrop, width, height, count),
        tuple(stamps),
        {name: Tile(x, y + _HEIGHT, outline) for name, (x, y, outline) in picture.tiles.items()},
    )


def _spans(width: int, count: int) -> Iterator[tuple[int, int]]:
    """Yields the left and the right edge of each of `count` trays in a row."""
    edges = accumulate(shares(count), initial=0.0)
    return ((round(left * width) + _GAP, round(right * width) - _GAP) for left, right in pairwise(edges))


def _contents(tray: Tray, left: int, right: int, y: int) -> Iterator[Stamp]:
    """Yields the stamps for a tray's icons and their counts. The icons overlap where there are many."""
    numbers = Counter[Figure]()
    for thing in tray.things:
        if thing.icon:
            numbers[thing.icon] += thing.number
    step = min(2 * ICON_RADIUS - _GAP, (right - left - 2 * ICON_RADIUS) // max(1, len(numbers) - 1))
    places = {icon: left + ICON_RADIUS + at * step for at, icon in enumerate(numbers)}
    yield from (Stamp(icon, x, y, _GROUND) for icon, x in places.items())
    yield from (
        Stamp(_count(numbers[icon]), x + 15, y - 17, _GROUND)
        for icon, x in places.items()
        if numbers[icon] > 1
    )


@cache
def _count(number: int) -> Figure:
    """Returns a round badge that shows a number."""
    return Figure((Circle((0, 0), 10, WHITE, INK, 1.5), Label((0, 0), str(number), 15, INK, bold=True)))


@lru_cache(maxsize=16)
def _backdrop(board: Figure, width: int, height: int, count: int) -> Figure:
    trays = (
        Polygon(rectangle(left, top + _GAP, right - left, _HEIGHT - 2 * _GAP), _GROUND, GRID)
        for top in (0, height + _HEIGHT)
        for left, right in _spans(width, count)
    )
    return Figure((*map(_lowered, board.shapes), *trays))


def _lowered(shape: Shape) -> Shape:
    """Returns a shape moved down by the height of a tray."""
    if isinstance(shape, Polygon):
        return replace(shape, points=tuple((x, y + _HEIGHT) for x, y in shape.points))
    return replace(shape, centre=(shape.centre[0], shape.centre[1] + _HEIGHT))
