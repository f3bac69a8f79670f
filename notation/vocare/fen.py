"""Reads and writes the position string of Vocare: a whole position on one line, like FEN in chess."""

import re

from notation.boards import LOWER_CASE, members, read_move_number, read_side, with_gaps_counted
from notation.errors import PositionError
from notation.game import Side
from notation.messages import msg, plural, shortened
from notation.vocare.board import BOARDS, HIGHEST_WALL, NAMES, SIZES, STRIDE, TILES, names
from notation.vocare.state import LETTERS, State

_BY_LEVEL = LETTERS.encode().ljust(256)
_WALLS = {
    tile: ["", name, *(f"{name}:{height}" for height in range(2, HIGHEST_WALL + 1))]
    for tile, name in NAMES.items()
}


def write(state: State) -> str:
    letters = bytearray(state.levels.translate(_BY_LEVEL))
    for tile in members(state.units(Side.BLACK)):
        letters[tile] += LOWER_CASE
    units = with_gaps_counted(b"/".join([letters[row::STRIDE] for row in reversed(range(state.size))]))
    white, black = (_write_walls(state, side) for side in Side)
    return f"{units} {state.side.letter} {white} {black} {state.move_number}"


def letter(state: State, tile: int) -> str:
    """Returns the letter of the unit on a tile, capital for White and small for Black, or a dot if none."""
    unit = LETTERS[state.levels[tile]]
    return unit if state.owner(tile) is Side.WHITE else unit.lower()


def _write_walls(state: State, side: Side) -> str:
    heights = state.heights
    return ",".join([_WALLS[tile][heights[tile]] for tile in members(state.walls(side))]) or "-"


def check_size(size: int) -> None:
    if size not in SIZES:
        raise PositionError(
            msg(
                "A Vocare board has {fewest} to {most} rows, not {size}.",
                fewest=SIZES[0],
                most=SIZES[-1],
                size=size,
            )
        )


def read(text: str) -> State:
    fields = text.split()
    if len(fields) != 5:
        raise PositionError(
            msg(
                "A Vocare position has 5 fields (units, side to move, White's walls, Black's walls, "
                "move number), and this one has {number}.",
                number=len(fields),
            )
        )
    size, levels, units = _read_units(fields[0])
    side, heights = read_side(fields[1]), bytearray(len(levels))
    walls = [_read_walls(field, size, heights) for field in fields[2:4]]
    for each in Side:
        if trespassers := units[each] & walls[each.other]:
            tile = names(trespassers)[0]
            raise PositionError(
                msg("{side}'s unit on {tile} stands on an enemy wall.", side=each.label, tile=tile)
            )
    enemy, number = side.other, read_move_number(fields[4])
    state = State(
        size, side, units[side], units[enemy], walls[side], walls[enemy], levels, bytes(heights), number
    )
    if state.has_lost(side) and state.has_lost(enemy):
        raise PositionError(msg("Neither side has a unit or a city, so both have lost."))
    return state


def _read_units(field: str) -> tuple[int, bytes, list[int]]:
    """Parses the units field into the board's size, each tile's level, and each side's set of tiles."""
    rows = field.split("/")
    size = len(rows)
    check_size(size)
    if stray := re.search(r"[^SKJVskjv0-9/]|(?<![0-9])0|[0-9]{3}", field):
        raise PositionError(
            msg("{text} on the board is neither a unit nor a count of tiles.", text=repr(stray[0]))
        )
    levels, units = bytearray(size * STRIDE), [0, 0]
    for row, text in enumerate(reversed(rows)):
        letters = re.sub(r"\d+", lambda gap: "." * int(gap[0]), text)
        if len(letters) != size:
            raise PositionError(
                plural(
                    "The board must be square: it has {size} rows, and row {row} has {count} tile.",
                    "The board must be square: it has {size} rows, and row {row} has {count} tiles.",
                    len(letters),
                    size=size,
                    row=row + 1,
                )
            )
        for column, unit in enumerate(letters):
            if unit != ".":
                levels[column * STRIDE + row] = LETTERS.index(unit.upper())
                units[unit.islower()] |= 1 << column * STRIDE + row
    return size, bytes(levels), units


def _read_walls(field: str, size: int, heights: bytearray) -> int:
    """Parses one side's walls field, returns their set of tiles, and writes their heights into `heights`."""
    walls = 0
    for entry in field.split(",") if field != "-" else ():
        match = re.fullmatch(r"([a-z][0-9]{1,2})(?::([1-9]))?", entry)
        if not match:
            raise PositionError(
                msg(
                    "A wall is like b2 or b2:3, from 1 to 9 high, not {text}.",
                    text=repr(shortened(entry, 20)),
                )
            )
        tile = TILES.get(match[1])
        if tile is None or not BOARDS[size] >> tile & 1:
            raise PositionError(
                msg("The wall on {tile} is off the {size}x{size} board.", tile=match[1], size=size)
            )
        if heights[tile]:
            raise PositionError(msg("{tile} is walled twice.", tile=match[1]))
        heights[tile] = int(match[2] or 1)
        walls |= 1 << tile
    return walls
