"""Draws the board as text and as shapes, with a silhouette for each piece."""

from functools import cache, lru_cache

from notation.boards import members
from notation.diagram.shapes import (
    BLUE,
    FAINT_INK,
    GOLD,
    GRID,
    INK,
    LAST_TURN,
    PALE_BLUE,
    TILES,
    VIOLET,
    Circle,
    Emblem,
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
    caption_plate,
    disc,
    moved,
    playing_piece,
)
from notation.evoq.board import GATES, NAMES, place
from notation.evoq.descriptions import describe_board
from notation.evoq.state import (
    ELF,
    EMPTY,
    NOWHERE,
    PIECE_NAMES,
    SORCERY_EFFECTS,
    SORCERY_NAMES,
    EvoqTurn,
    Holdings,
    State,
    Stats,
    stats,
)
from notation.game import Side
from notation.messages import msg

# Whole numbers, so that a sprite fits every hex alike.
_RADIUS, _HALF_HEIGHT, _MARGIN = 38, 33, 8
_WIDTH, _HEIGHT = 14 * _RADIUS + 2 * _MARGIN, 18 * _HALF_HEIGHT + 2 * _MARGIN
_CORNERS = ((38, 0), (19, 33), (-19, 33), (-38, 0), (-19, -33), (19, -33))
_GROUNDS = {cell: PALE_BLUE if GATES >> cell & 1 else TILES[sum(divmod(cell, 10)) % 3] for cell in NAMES}
_DECK, _PITS, _SORCERIES = msg("Deck"), msg("Pits"), msg("Sorceries")


def _seen_from(viewer: Side, cell: int) -> tuple[int, int]:
    """Returns where a viewer sees a hex: its column from the left, and its half rows from the top."""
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
    strengths = [stats(state.holdings(side).circle, state.holdings(side.other).circle) for side in Side]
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
    """Returns a figure that paints over the inside of a hex, hiding what the empty board shows there."""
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
def _piece(piece: str, side: Side, strength: Stats) -> Figure:
    accent = None if strength == stats("", "")[piece] else VIOLET
    rim, rim_width = (GOLD, 3.5) if piece == ELF else (INK, 1.5)
    caption = f"{piece} {strength.speed}/{strength.power}"
    body = playing_piece(side, _EMBLEMS[piece], (0, 3), 22.5, rim, rim_width)
    return Figure((*body, *caption_plate(side, caption, (0, 24.5), 38, accent)))


@cache
def icon(piece: str, side: Side) -> Figure:
    return Figure(
        (*playing_piece(side, _EMBLEMS[piece], (0, -2), 21), *caption_plate(side, piece, (0, 18), 18))
    )


@cache
def _sorcery(captive: str, side: Side) -> Figure:
    body = playing_piece(side.other, _EMBLEMS[captive], (0, -2), 20, VIOLET, 4)
    return Figure((*body, *caption_plate(side, captive, (0, 18), 18, VIOLET)))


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


_HOUND = "12,0 38,24 62,24 88,0 94,52 70,76 64,100 36,100 30,76 6,52"
_HOUNDS_FACE = ("22,42 44,52 30,60", "78,42 56,52 70,60", "40,78 60,78 50,92")
_THREE_HEADS = ((0.52, -6, 10), (0.52, 54, 10), (0.6, 20, 38))
_WING = "38,38 ~18,34 -2,14 ~-4,34 9,43 2,45 ~9,57 20,57 16,63 ~30,68 38,58"

_EMBLEMS = {
    "E": Emblem(
        (
            "28,48 72,48 104,34 ~94,62 73,68 ~66,92 50,97 ~34,92 27,68 ~6,62 -4,34",
            "24,43 ~32,6 74,-2 ~62,14 76,43",
        ),
        ("33,58 ~42,56 46,66 ~36,68 33,58", "67,58 ~58,56 54,66 ~64,68 67,58", "41,78 59,78 ~50,88 41,78"),
    ),
    "C": Emblem(
        tuple(moved(_HOUND, *head) for head in _THREE_HEADS),
        tuple(moved(part, *head) for head in _THREE_HEADS for part in _HOUNDS_FACE),
    ),
    "U": Emblem(
        (
            "32,98 88,98 ~94,54 74,36 73,17 61,30 53,31 20,-2 40,38 ~27,52 11,67 "
            "~9,79 21,81 35,73 ~45,73 52,65 ~50,83 32,98",
        ),
        (disc(47, 48, 4), "70,44 ~84,62 80,92 ~77,64 70,44"),
    ),
    "S": Emblem(
        (
            _WING,
            moved(_WING, 1, 0, 0, mirror=True),
            "39,32 61,32 ~63,56 55,77 ~68,82 72,99 50,90 28,99 ~32,82 45,77 ~37,56 39,32",
            disc(50, 16, 12),
        ),
    ),
    "G": Emblem(
        (
            "30,26 ~42,14 62,18 86,6 79,28 ~90,50 90,92 76,81 68,98 56,83 44,98 38,81 25,91 ~36,70 34,57 "
            "18,53 ~12,55 12,67 ~-2,55 5,40 ~12,27 30,26",
        ),
        ("38,31 56,32 ~48,46 38,31", "27,27 31,27 ~30,42 42,52 16,48 33,47 ~26,38 27,27"),
    ),
    "P": Emblem(
        (
            "20,98 70,98 ~66,54 50,34 48,16 39,28 ~26,31 20,41 -2,62 ~-2,74 9,74 "
            "22,67 ~29,67 34,61 ~34,81 20,98",
            "53,86 ~48,36 96,6 ~100,24 88,35 101,33 ~99,49 85,55 98,57 ~93,70 79,72 88,77 ~74,92 53,86",
        ),
        (disc(30, 45, 3.8),),
    ),
    "D": Emblem(
        (
            "-2,40 5,29 13,35 34,28 42,19 74,0 62,24 92,15 77,36 99,41 83,52 101,64 85,70 97,85 84,86 85,98 "
            "38,98 ~58,82 54,66 ~40,78 12,78 5,69 14,69 17,61 23,67 43,53 29,51 24,59 19,51 11,51 6,58",
        ),
        ("36,38 54,31 ~50,45 36,38",),
    ),
}
