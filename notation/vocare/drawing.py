"""Draws the board as text and as shapes, with a silhouette for each piece."""

from functools import cache

from notation.boards import members
from notation.diagram.shapes import (
    FAINT_INK,
    GRID,
    INK,
    LAST_TURN,
    PALE_BLUE,
    PALE_RED,
    PIECE_FILL,
    PIECE_TEXT,
    STONE,
    TILES,
    WHITE,
    Circle,
    Emblem,
    Figure,
    Label,
    Picture,
    Polygon,
    Shape,
    Shelf,
    Stamp,
    Thing,
    Tile,
    caption_plate,
    disc,
    moved,
    playing_piece,
    rectangle,
    traced,
)
from notation.game import Side
from notation.messages import msg, plural
from notation.vocare.board import COLUMN_NAMES, NAMES, STRIDE
from notation.vocare.descriptions import describe_board
from notation.vocare.fen import letter
from notation.vocare.state import LETTERS, UNIT_NAMES, State, VocareTurn, tiles_of

_TILE = 56
_MARGIN = 26
_OUTLINE = rectangle(-_TILE / 2, -_TILE / 2, _TILE, _TILE)
# Each pair is White's, then Black's.
_WALL_FILL, _MORTAR = (WHITE, STONE), (GRID, INK)
_CITY_FILL = (PALE_BLUE, PALE_RED)
_HOUSES = tuple(
    Figure((Polygon(traced("0,-9 10,0 7,0 7,8 -7,8 -7,0 -10,0"), fill, INK),)) for fill in PIECE_FILL
)
_UNITS, _WALLS, _CITIES = msg("Units"), msg("Walls"), msg("Cities")


def _order(size: int, viewer: Side) -> tuple[list[int], list[int]]:
    """Returns the columns from the left and the rows from the top, as a viewer sees them."""
    rising = list(range(size))
    return (rising, rising[::-1]) if viewer is Side.WHITE else (rising[::-1], rising)


def text(state: State, viewer: Side) -> str:
    columns, rows = _order(state.size, viewer)
    cells = {(column, row): _cell(state, column * STRIDE + row) for column in columns for row in rows}
    width = 5 if any(len(cell) > 3 for cell in cells.values()) else 3
    edge = "   " + "".join(COLUMN_NAMES[column].center(width) for column in columns)
    lines = [
        f"{row + 1:>2} " + "".join(cells[column, row].center(width) for column in columns) for row in rows
    ]
    return "\n".join(line.rstrip() for line in [edge, *lines, edge])


def _cell(state: State, tile: int) -> str:
    unit, height = letter(state, tile), state.heights[tile]
    if not height:
        return unit
    inside = f"{unit.strip('.')}{height}"
    return f"[{inside}]" if state.owner(tile) is Side.WHITE else f"({inside})"


def picture(state: State, viewer: Side, last: VocareTurn | None) -> Picture:
    tiles, stamps = _tiles(state.size, viewer), []
    marked = sum(1 << tile for tile in tiles_of(last)) if last else 0
    white_cities, black_cities = (sum(state.cities(side)) for side in Side)
    cities = white_cities | black_cities
    for tile in members(
        state.friends | state.enemies | state.own_walls | state.enemy_walls | cities | marked
    ):
        (x, y, _), ground = tiles[NAMES[tile]], _shade(tile)
        level, height, city = state.levels[tile], state.heights[tile], black_cities >> tile & 1
        if (marked | cities) >> tile & 1:
            ground = LAST_TURN if marked >> tile & 1 else _CITY_FILL[city]
            stamps.append(Stamp(_cover(ground), x, y, GRID))
        if level or height:
            stamps.append(Stamp(_contents(state.owner(tile), level, height), x, y, ground))
        elif cities >> tile & 1:
            stamps.append(Stamp(_HOUSES[city], x, y, ground))
    extent, backdrop = 2 * _MARGIN + state.size * _TILE, _empty_board(state.size, viewer)
    return Picture(extent, extent, describe_board(state), backdrop, tuple(stamps), tiles)


def _shade(tile: int) -> str:
    return TILES[1 + sum(divmod(tile, STRIDE)) % 2]


@cache
def _tiles(size: int, viewer: Side) -> dict[str, Tile]:
    (columns, rows), first = _order(size, viewer), _MARGIN + _TILE // 2
    return {
        NAMES[column * STRIDE + row]: Tile(first + across * _TILE, first + down * _TILE, _OUTLINE)
        for across, column in enumerate(columns)
        for down, row in enumerate(rows)
    }


@cache
def _empty_board(size: int, viewer: Side) -> Figure:
    extent = 2 * _MARGIN + size * _TILE
    shapes: list[Shape] = [Polygon(rectangle(0, 0, extent, extent), TILES[0])]
    columns, rows = _order(size, viewer)
    for place, (column, row) in enumerate(zip(columns, rows, strict=True)):
        middle = _MARGIN + (place + 0.5) * _TILE
        for edge in (_MARGIN / 2, extent - _MARGIN / 2):
            shapes.append(Label((middle, edge), COLUMN_NAMES[column], 16, FAINT_INK))
            shapes.append(Label((edge, middle), str(row + 1), 16, FAINT_INK))
        for down, crossed in enumerate(rows):
            square = rectangle(_MARGIN + place * _TILE, _MARGIN + down * _TILE, _TILE, _TILE)
            shapes.append(Polygon(square, _shade(column * STRIDE + crossed), GRID))
    return Figure(tuple(shapes))


@cache
def _cover(ground: str) -> Figure:
    return Figure((Polygon(_OUTLINE, ground, GRID),))


@cache
def _contents(side: Side, level: int, height: int) -> Figure:
    """Returns the figure of what is on a tile: a unit, a wall with its height, or both."""
    shapes = _wall(side) if height else []
    if level:
        centre, radius = ((-2, 0), 19) if height else ((0, -2), 22)
        rim = WHITE if height and side is Side.BLACK else INK
        shapes += playing_piece(side, _EMBLEMS[level], centre, radius, rim)
        shapes += caption_plate(side, f"{LETTERS[level]}{level}", (centre[0], 19.5), 24)
    if height:
        centre, radius, size = ((17, -17), 8, 13) if level else ((0, 0), 12, 18)
        shapes.append(Circle(centre, radius, PIECE_FILL[side], PIECE_TEXT[side]))
        shapes.append(Label(centre, str(height), size, PIECE_TEXT[side], bold=True))
    return Figure(tuple(shapes))


def _wall(side: Side) -> list[Shape]:
    """Returns the shapes of a wall in a side's colour: a square of four rows of bricks."""
    bricks = [rectangle(-24, -12, 48, 12), rectangle(-24, 0, 48, 12)]
    bricks += [rectangle(-12, top, 24, 12) for top in (-24, 0)] + [
        rectangle(0, top, 24, 12) for top in (-12, 12)
    ]
    return [
        Polygon(rectangle(-24, -24, 48, 48), _WALL_FILL[side]),
        *(Polygon(brick, None, _MORTAR[side]) for brick in bricks),
        Polygon(rectangle(-24, -24, 48, 48), None, INK, 1.5),
    ]


def icon(level: int, side: Side) -> Figure:
    return _contents(side, level, 0)


def shelves(state: State, side: Side) -> tuple[Shelf, ...]:
    levels = [state.levels[tile] for tile in members(state.units(side))]
    units = (
        Thing(UNIT_NAMES[level], icon(level, side), levels.count(level)) for level in sorted(set(levels))
    )
    walls = state.walls(side).bit_count()
    cities = (_city(city.bit_count()) for city in state.cities(side))
    return (
        Shelf(_UNITS, tuple(units)),
        Shelf(_WALLS, (_walls(walls),) if walls else ()),
        Shelf(_CITIES, tuple(cities)),
    )


@cache
def _walls(tiles: int) -> Thing:
    # Translators: how many tiles a side's walls stand on, after the heading "Walls".
    return Thing(plural("on {count} tile", "on {count} tiles", tiles))


@cache
def _city(tiles: int) -> Thing:
    return Thing(plural("{count} tile", "{count} tiles", tiles))


_PAN = "18,26 22,26 39,64 ~20,86 1,64"
_INSIDE_PAN = "20,37 31,62 9,62"

# By level: a sword, a helm, scales and a crown.
_EMBLEMS = {
    1: Emblem(
        ("50,-4 61,12 59,58 79,58 79,69 56,69 56,84 62,91 50,99 38,91 44,84 44,69 21,69 21,58 41,58 39,12",),
        ("48.5,16 51.5,16 51.5,54 48.5,54",),
    ),
    2: Emblem(
        ("46,22 ~48,-8 84,4 ~62,6 58,22", "50,18 ~80,22 82,46 82,84 50,96 18,84 18,46 ~20,22 50,18"),
        ("25,46 75,46 75,56 55,58 55,82 45,82 45,58 25,56",),
    ),
    3: Emblem(
        (
            _PAN,
            moved(_PAN, 1, 0, 0, mirror=True),
            "50,0 57,10 55,18 88,20 88,28 55,28 55,82 72,88 72,95 28,95 28,88 "
            "45,82 45,28 12,28 12,20 45,18 43,10",
        ),
        (_INSIDE_PAN, moved(_INSIDE_PAN, 1, 0, 0, mirror=True)),
    ),
    4: Emblem(
        (
            "16,72 4,26 31,48 50,12 69,48 96,26 84,72",
            "16,77 84,77 84,89 16,89",
            disc(50, 10, 7),
            disc(5, 24, 6),
            disc(95, 24, 6),
        ),
        ("50,46 57,56 50,66 43,56",),
    ),
}
