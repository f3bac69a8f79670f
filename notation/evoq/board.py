"""The 61 hexes, as bits of an integer.

A hex's number is ten times its column plus its place along a slanted axis. Touching hexes then differ
by 1, 10 or 11, and the unused numbers keep a shift from wrapping round an edge.
"""

from notation.boards import members

COLUMN_NAMES = "abcdefghi"
COLUMNS = [
    range(column * 10 + max(0, column - 4), column * 10 + min(8, column + 4) + 1) for column in range(9)
]
SPAN = COLUMNS[-1][-1] + 1

NAMES = {
    cell: f"{letter}{row}"
    for letter, column in zip(COLUMN_NAMES, COLUMNS, strict=True)
    for row, cell in enumerate(column, 1)
}
HEXES = {name: cell for cell, name in NAMES.items()}
BOARD = sum(1 << cell for cell in NAMES)


def touching(hexes: int) -> int:
    """Returns the set of hexes that are next to any hex of a set."""
    return (hexes << 1 | hexes >> 1 | hexes << 10 | hexes >> 10 | hexes << 11 | hexes >> 11) & BOARD


BITS = [1 << cell for cell in range(SPAN)]  # quicker than a shift
NEIGHBOURS = [touching(1 << cell) for cell in range(SPAN)]

_CENTRE = HEXES["e5"]
_RIM = [HEXES[name] for name in ("e1", "a1", "a5", "e9", "i5", "i1")]
GATES = sum(1 << gate for gate in [_CENTRE, *_RIM])


def _links() -> dict[int, int]:
    """Returns a table from every set of gates to the gates that are one teleport away from it."""
    direct = {_CENTRE: GATES ^ 1 << _CENTRE}
    for index, gate in enumerate(_RIM):
        direct[gate] = 1 << _CENTRE | 1 << _RIM[index - 1] | 1 << _RIM[(index + 1) % 6]
    table = {0: 0}
    for gate in members(GATES):
        table |= {gates | 1 << gate: linked | direct[gate] for gates, linked in table.items()}
    return table


LINKED = _links()  # any set of gates -> the gates one teleport away


def within(origin: int, steps: int, passable: int, open_gates: int) -> int:
    """Returns the set of hexes that a piece can reach in at most `steps` walks and teleports.

    It walks only onto `passable`, which must lie within the board, and teleports only between `open_gates`.
    """
    reached = BITS[origin]
    if steps > 0:  # from one hex, the table has the walks
        reached |= NEIGHBOURS[origin] & passable | LINKED[reached & open_gates] & open_gates
    while (steps := steps - 1) > 0:
        pairs = reached | reached << 1  # a hex touches two in the next column, and two in the one before
        walked = pairs | reached >> 1 | pairs << 10 | pairs >> 11
        reached |= walked & passable | LINKED[reached & open_gates] & open_gates
    return reached


def place(cell: int) -> tuple[int, int]:
    """Returns a hex's column, and its height in half hexes above e1."""
    column, slant = divmod(cell, 10)
    return column, 2 * slant - column + 4
