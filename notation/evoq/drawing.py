"""The board as text and as shapes."""

from math import cos, radians, sin, sqrt

from notation.bits import members
from notation.diagram.shapes import (
    FAINT_INK,
    INK,
    LAST_TURN,
    PIECE_FILL,
    PIECE_TEXT,
    Circle,
    Label,
    Picture,
    Point,
    Polygon,
    Shape,
)
from notation.evoq.board import GATES, NAMES, place
from notation.evoq.pieces import ELF, PIECE_NAMES, figures
from notation.evoq.state import EMPTY, State
from notation.evoq.turn import EvoqTurn
from notation.game import Side

_RADIUS = 38
_HALF_HEIGHT = _RADIUS * sqrt(3) / 2
_MARGIN = 8
_CORNERS = [(_RADIUS * cos(radians(angle)), _RADIUS * sin(radians(angle))) for angle in range(0, 360, 60)]
_SHADES = ("#eadfc6", "#dfd0af", "#f2ead7")
_GATE_FILL, _GATE_RING, _GRID, _ELF_RING = "#c3d9ee", "#3f6fa3", "#a8977a", "#c8891a"


def _seen_from(viewer: Side, cell: int) -> tuple[int, int]:
    """A hex's column from the left, and its half rows from the top."""
    column, height = place(cell)
    return (column, 16 - height) if viewer is Side.WHITE else (8 - column, height)


def text(state: State, viewer: Side) -> str:
    rows = [[" " * 4] * 9 for _ in range(17)]
    for cell, name in NAMES.items():
        piece = state.board[cell]
        if piece != EMPTY:
            name = f"[{piece}]" if state.owner(cell) is Side.WHITE else f"({piece.lower()})"
        column, row = _seen_from(viewer, cell)
        rows[row][column] = (name + ("*" if GATES >> cell & 1 else "")).ljust(4)
    return "\n".join("".join(row).rstrip() for row in rows)


def picture(state: State, viewer: Side, last: EvoqTurn | None) -> Picture:
    marked = (last.origin, last.target) if last else ()
    hexes: list[Shape] = []
    contents: list[Shape] = []
    for cell, name in NAMES.items():
        column, row = _seen_from(viewer, cell)
        x, y = _MARGIN + _RADIUS * (1 + 1.5 * column), _MARGIN + _HALF_HEIGHT * (1 + row)
        is_gate = GATES >> cell & 1
        fill = LAST_TURN if cell in marked else _GATE_FILL if is_gate else _SHADES[sum(divmod(cell, 10)) % 3]
        hexes.append(Polygon(tuple((x + dx, y + dy) for dx, dy in _CORNERS), fill, _GRID))
        if state.board[cell] == EMPTY:
            contents += [Circle((x, y), 23, None, _GATE_RING, 2)] if is_gate else []
            contents.append(Label((x, y), name, 15, FAINT_INK))
        else:
            contents += [Circle((x, y + 6), 25, None, _GATE_RING, 2)] if is_gate else []
            contents.append(Label((x, y - 25), name, 12, FAINT_INK))
            contents += _piece(state, cell, (x, y + 6))
    width, height = 14 * _RADIUS + 2 * _MARGIN, round(18 * _HALF_HEIGHT) + 2 * _MARGIN
    return Picture(width, height, _description(state), (*hexes, *contents))


def _piece(state: State, cell: int, centre: Point) -> list[Shape]:
    piece, side = state.board[cell], state.owner(cell)
    speed, power, _ = figures(state.holdings(side).circle, state.holdings(side.other).circle)[piece]
    x, y = centre
    return [
        Circle(centre, 22, PIECE_FILL[side], *((_ELF_RING, 4) if piece == ELF else (INK, 1.5))),
        Label((x, y - 5), piece, 23, PIECE_TEXT[side], bold=True),
        Label((x, y + 12), f"{speed}/{power}", 11, PIECE_TEXT[side]),
    ]


def _description(state: State) -> str:
    armies = [
        f"{side.label}: "
        + ", ".join(f"{PIECE_NAMES[state.board[cell]]} {NAMES[cell]}" for cell in members(army))
        + "."
        for side, army in sorted([(state.side, state.friends), (state.side.other, state.enemies)])
        if army
    ]
    return " ".join(["EVOQ! board.", *armies])
