"""The board as text and as shapes."""

from notation.bits import members
from notation.diagram.shapes import (
    FAINT_INK,
    INK,
    LAST_TURN,
    PAPER,
    PIECE_FILL,
    PIECE_TEXT,
    Circle,
    Label,
    Picture,
    Polygon,
    Shape,
    rectangle,
)
from notation.game import Side
from notation.vocare.board import COLUMN_NAMES, NAMES, STRIDE
from notation.vocare.fen import letter
from notation.vocare.state import LETTERS, UNIT_NAMES, State
from notation.vocare.turn import VocareTurn, tiles_of

_TILE = 56
_MARGIN = 26
_SHADES = ("#dfd0af", "#f2ead7")
_GRID = "#a8977a"
# By side.
_WALL_FILL = ("#fdfdfb", "#57504a")
_CITY_FILL = ("#cfe3f5", "#e9bdb0")


def _order(state: State, viewer: Side) -> tuple[list[int], list[int]]:
    """The columns from the left and the rows from the top."""
    rising = list(range(state.size))
    return (rising, rising[::-1]) if viewer is Side.WHITE else (rising[::-1], rising)


def text(state: State, viewer: Side) -> str:
    columns, rows = _order(state, viewer)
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
    columns, rows = _order(state, viewer)
    marked = tiles_of(last) if last else set()
    city_of = {tile: side for side in Side for city in state.cities(side) for tile in members(city)}
    extent = 2 * _MARGIN + state.size * _TILE
    shapes: list[Shape] = []
    for place, (column, row) in enumerate(zip(columns, rows, strict=True)):
        middle = _MARGIN + (place + 0.5) * _TILE
        for edge in (_MARGIN / 2, extent - _MARGIN / 2):
            shapes.append(Label((middle, edge), COLUMN_NAMES[column], 16, FAINT_INK))
            shapes.append(Label((edge, middle), str(row + 1), 16, FAINT_INK))
    for across, column in enumerate(columns):
        for down, row in enumerate(rows):
            tile, left, top = column * STRIDE + row, _MARGIN + across * _TILE, _MARGIN + down * _TILE
            ground = _CITY_FILL[city_of[tile]] if tile in city_of else _SHADES[(column + row) % 2]
            shapes.append(
                Polygon(rectangle(left, top, _TILE, _TILE), LAST_TURN if tile in marked else ground, _GRID)
            )
            shapes += _contents(state, tile, left, top)
    return Picture(extent, extent, _description(state), tuple(shapes))


def _contents(state: State, tile: int, left: float, top: float) -> list[Shape]:
    level, height, side = state.levels[tile], state.heights[tile], state.owner(tile)
    x, y = left + _TILE / 2, top + _TILE / 2
    shapes: list[Shape] = []
    if height:
        shapes.append(
            Polygon(rectangle(left + 5, top + 5, _TILE - 10, _TILE - 10), _WALL_FILL[side], INK, 1.5)
        )
        where, size = ((left + _TILE - 11, top + 13), 12) if level else ((x, y), 20)
        shapes.append(Label(where, str(height), size, PIECE_TEXT[side]))
    if level:
        x, y, radius = (x - 3, y + 3, 17) if height else (x, y, 21)
        rim = PAPER if height and side is Side.BLACK else INK
        shapes.append(Circle((x, y), radius, PIECE_FILL[side], rim, 1.5))
        shapes.append(Label((x, y - 3), LETTERS[level], radius + 1, PIECE_TEXT[side], bold=True))
        for pip in range(level):
            centre = (x + (pip - (level - 1) / 2) * 5.5, y + radius * 0.56)
            shapes.append(Circle(centre, 1.3, PIECE_TEXT[side], PIECE_TEXT[side]))
    return shapes


def _description(state: State) -> str:
    armies = (
        f"{side.label}: "
        + (
            ", ".join(f"{UNIT_NAMES[state.levels[at]]} {NAMES[at]}" for at in members(state.units(side)))
            or "no units"
        )
        + "."
        for side in Side
    )
    return " ".join([f"Vocare board, {state.size} by {state.size}.", *armies])
