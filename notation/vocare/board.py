"""Tiles as bits of an integer, the distances between them, and the cities that walls make.

A tile's number is 13 times its column plus its row on every size of board. So a turn means the same on any
board, numbers sort as the notation does, and the spare row keeps a shift from wrapping round an edge.
"""

from collections.abc import Iterator
from functools import cache

from notation.boards import members

SIZES = range(6, 13)
STRIDE = 13
COLUMN_NAMES = "abcdefghijkl"
HIGHEST_WALL = 9

NAMES = {
    column * STRIDE + row: f"{letter}{row + 1}"
    for column, letter in enumerate(COLUMN_NAMES)
    for row in range(SIZES[-1])
}
TILES = {name: tile for tile, name in NAMES.items()}
BOARDS = {size: sum(((1 << size) - 1) << column * STRIDE for column in range(size)) for size in SIZES}
_LARGEST = BOARDS[SIZES[-1]]


def around(tiles: int) -> int:
    """Returns a set of tiles together with their neighbours.

    The caller masks off what is outside its board.
    """
    tiles |= tiles << 1 | tiles >> 1
    return tiles | tiles << STRIDE | tiles >> STRIDE


BITS = [1 << tile for tile in range(max(NAMES) + 1)]  # quicker than a shift
NEIGHBOURS = {tile: (around(1 << tile) ^ 1 << tile) & _LARGEST for tile in NAMES}


def region(seed: int, ground: int) -> int:
    """Returns the tiles of `ground` that are connected to any tile of `seed`, diagonals included."""
    while (grown := around(seed) & ground) != seed:
        seed = grown
    return seed


def city_tiles(size: int, walls: int, intruders: int) -> int:
    """Returns the set of all tiles in one side's cities: ground that its walls close off from `intruders`.

    `intruders` are the enemy's units and walls.
    """
    if not walls:
        return 0
    ground = BOARDS[size] ^ walls
    return ground ^ region(intruders, ground)


def cities(size: int, walls: int, intruders: int) -> Iterator[int]:
    """Yields each of one side's cities as a set of tiles."""
    remaining = city_tiles(size, walls, intruders)
    while remaining:
        city = region(remaining & -remaining, remaining)
        yield city
        remaining ^= city


def names(tiles: int) -> list[str]:
    return [NAMES[tile] for tile in members(tiles)]


def widened(tiles: int, steps: int) -> int:
    """Returns the tiles that are at most `steps` away from a set of tiles, on an empty board."""
    return around(widened(tiles, steps - 1)) & _LARGEST if steps else tiles


@cache
def square(tile: int, radius: int) -> int:
    """Returns the set of tiles that are at most `radius` steps from a tile, on an empty board."""
    return widened(1 << tile, radius)


def distance(tiles: int, others: int) -> int:
    """Returns the fewest steps between two sets of tiles on an empty board. Neither may be empty."""
    steps = 0
    while not tiles & others:
        tiles = around(tiles) & _LARGEST
        steps += 1
    return steps


def nearest(tiles: int, goals: int) -> int:
    """Returns those of `tiles` that are closest to any of `goals`."""
    while tiles and goals and not tiles & goals:
        goals = around(goals) & _LARGEST
    return tiles & goals


def farthest(tiles: int, dangers: int) -> int:
    """Returns those of `tiles` that are farthest from all of `dangers`."""
    while dangers and (beyond := tiles & ~dangers):
        tiles, dangers = beyond, around(dangers) & _LARGEST
    return tiles


def rings(origin: int, steps: int, free: int) -> list[int]:
    """Returns the sets of tiles that a unit first reaches after 0, 1, 2 … steps over `free` tiles."""
    reached = 1 << origin
    found = [reached]
    for _ in range(steps):
        ring = around(reached) & free & ~reached
        if not ring:
            break
        found.append(ring)
        reached |= ring
    return found


def raised(heights: bytes, tile: int, levels: int) -> bytes:
    """Returns a copy of the wall heights with one tile's changed by `levels`, which may be negative."""
    changed = bytearray(heights)
    changed[tile] += levels
    return bytes(changed)


def steps_between(one: int, other: int) -> int:
    """Returns how many steps apart two tiles, given by number, are on an empty board."""
    return max(abs(one // STRIDE - other // STRIDE), abs(one % STRIDE - other % STRIDE))
