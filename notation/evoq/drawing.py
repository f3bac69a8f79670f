"""The board as text and as shapes."""

from functools import cache, lru_cache

from notation.boards import members
from notation.diagram import tokens
from notation.diagram.colours import BLUE, FAINT_INK, GOLD, GRID, INK, LAST_TURN, PALE_BLUE, TILES, VIOLET
from notation.diagram.shapes import (
    Circle,
    Figure,
    Label,
    NamedThing,
    Picture,
    Polygon,
    Shape,
    Shelf,
    Stamp,
    Thing,
    Tile,
    Tray,
)
from notation.evoq.board import GATES, NAMES, place
from notation.evoq.descriptions import describe_board
from notation.evoq.emblems import EMBLEMS
from notation.evoq.pieces import ELF, PIECE_NAMES, SORCERY_EFFECTS, SORCERY_NAMES, Figures, figures
from notation.evoq.state import EMPTY, Holdings, State
from notation.evoq.turn import NOWHERE, EvoqTurn
from notation.game import Side
from notation.messages import msg

# Whole numbers, so that a sprite fits every hex alike.
_RADIUS, _HALF_HEIGHT, _MARGIN = 38, 33, 8
_WIDTH, _HEIGHT = 14 * _RADIUS + 2 * _MARGIN, 18 * _HALF_HEIGHT + 2 * _MARGIN
_CORNERS = ((38, 0), (19, 33), (-19, 33), (-38, 0), (-19, -33), (19, -33))
_GROUNDS = {cell: PALE_BLUE if GATES >> cell & 1 else TILES[sum(divmod(cell, 10)) % 3] for cell in NAMES}
_DECK, _PITS, _SORCERIES = msg("Deck"), msg("Pits"), msg("Sorceries")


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
    tiles, stamps = _tiles(viewer), []
    marked = sum(1 << cell for cell in {last.origin, last.target} if cell != NOWHERE) if last else 0
    strengths = [figures(state.holdings(side).circle, state.holdings(side.other).circle) for side in Side]
    for cell in members(state.friends | state.enemies | marked):
        name, piece, is_gate = NAMES[cell], state.board[cell], bool(GATES >> cell & 1)
        (x, y, _), ground = tiles[name], LAST_TURN if marked >> cell & 1 else _GROUNDS[cell]
        stamps.append(Stamp(_cover(ground, is_gate, piece == EMPTY), x, y, ground))
        if piece == EMPTY:
            stamps.append(Stamp(_name(name, 15), x, y, ground))
        else:
            side = state.owner(cell)
            stamps.append(Stamp(_name(name, 11), x, y - 26, ground))
            stamps.append(Stamp(_piece(piece, side, strengths[side][piece]), x, y, ground))
    return Picture(_WIDTH, _HEIGHT, describe_board(state), _empty_board(viewer), tuple(stamps), tiles)


@cache
def _tiles(viewer: Side) -> dict[str, Tile]:
    places = {name: _seen_from(viewer, cell) for cell, name in NAMES.items()}
    return {
        name: Tile(
            _MARGIN + _RADIUS + column * _RADIUS * 3 // 2, _MARGIN + _HALF_HEIGHT * (1 + row), _CORNERS
        )
        for name, (column, row) in places.items()
    }


@cache
def _empty_board(viewer: Side) -> Figure:
    shapes: list[Shape] = []
    for cell, name in NAMES.items():
        x, y, _ = _tiles(viewer)[name]
        shapes.append(Polygon(tuple((x + dx, y + dy) for dx, dy in _CORNERS), _GROUNDS[cell], GRID))
        shapes += _gate(x, y) if GATES >> cell & 1 else []
        shapes.append(Label((x, y), name, 15, FAINT_INK))
    return Figure(tuple(shapes))


def _gate(x: int, y: int) -> list[Shape]:
    return [Circle((x, y), 25, None, BLUE, 2.5), Circle((x, y), 20, None, BLUE)]


@cache
def _cover(ground: str, is_gate: bool, is_empty: bool) -> Figure:
    """Hides what the empty board shows in a hex, and leaves its edge."""
    shapes: list[Shape] = [Polygon(tuple((x * 0.95, y * 0.95) for x, y in _CORNERS), ground)]
    if is_gate and is_empty:
        shapes += _gate(0, 0)
    elif is_gate:
        shapes += [Polygon(((35 * way, 0), (28 * way, -9), (28 * way, 9)), BLUE) for way in (-1, 1)]
    return Figure(tuple(shapes))


@cache
def _name(name: str, size: int) -> Figure:
    return Figure((Label((0, 0), name, size, FAINT_INK),))


@lru_cache(maxsize=1024)
def _piece(piece: str, side: Side, strength: Figures) -> Figure:
    accent = None if strength == figures("", "")[piece] else VIOLET
    rim, rim_width = (GOLD, 3.5) if piece == ELF else (INK, 1.5)
    caption = f"{piece} {strength.speed}/{strength.power}"
    body = tokens.token(side, EMBLEMS[piece], (0, 3), 22.5, rim, rim_width)
    return Figure((*body, *tokens.plate(side, caption, (0, 24.5), 38, accent)))


@cache
def icon(piece: str, side: Side) -> Figure:
    return Figure((*tokens.token(side, EMBLEMS[piece], (0, -2), 21), *tokens.plate(side, piece, (0, 18), 18)))


@cache
def _sorcery(captive: str, side: Side) -> Figure:
    body = tokens.token(side.other, EMBLEMS[captive], (0, -2), 20, VIOLET, 4)
    return Figure((*body, *tokens.plate(side, captive, (0, 18), 18, VIOLET)))


def shelves(state: State, side: Side) -> tuple[Shelf, ...]:
    return _shelves(state.holdings(side), side)


@lru_cache(maxsize=256)
def _shelves(held: Holdings, side: Side) -> tuple[Shelf, ...]:
    deck = (
        Thing(PIECE_NAMES[each], icon(each, side), held.deck.count(each)) for each in dict.fromkeys(held.deck)
    )
    pits = (
        Thing(
            msg("{piece}, for {sorcery}", piece=PIECE_NAMES[each], sorcery=SORCERY_NAMES[each]),
            icon(each, side.other),
        )
        for each in held.pits
    )
    circle = (
        NamedThing(
            msg("{sorcery}: {effect}", sorcery=SORCERY_NAMES[each], effect=SORCERY_EFFECTS[each]),
            _sorcery(each, side),
        )
        for each in held.circle
    )
    return Tray(_DECK, tuple(deck)), Tray(_PITS, tuple(pits)), Tray(_SORCERIES, tuple(circle))
