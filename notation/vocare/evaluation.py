"""Scores a Vocare position for the search: units, cities, the sites for new ones, and threats."""

from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from notation.boards import members
from notation.vocare.board import BOARDS, NEIGHBOURS, STRIDE, around, distance, region
from notation.vocare.state import SOLDIER, SOVEREIGN, State

# A corner needs the fewest walls for its area.
_SHAPES = ((1, 1), (2, 1), (1, 2), (2, 2), (3, 2), (2, 3))
_CITY = (0, 280, 380, 430, 500, 530, 570, 580, 590)  # by tiles; more than a Sovereign's eight add nothing
ROOMY_CITY = 4  # with so many tiles, a side builds no more
# By height. The last levels count most, so that a siege keeps to one wall.
_WALL = (0, 12, 22, 31, 39, 46, 53, 60, 67, 74)


class Site(NamedTuple):
    """A place where a city could be built: its score so far, the tiles inside, and the missing walls."""

    worth: int
    inside: int
    missing: int  # the walls that are still to be built


@cache
def _plots(size: int) -> list[tuple[int, int]]:
    """Returns each corner city that the bot might build, as its inside tiles and its wall tiles."""
    plots = []
    for (width, depth), right, top in product(_SHAPES, (0, 1), (0, 1)):
        columns = range(size - width, size) if right else range(width)
        rows = range(size - depth, size) if top else range(depth)
        inside = sum(1 << column * STRIDE + row for column in columns for row in rows)
        plots.append((inside, around(inside) & BOARDS[size] ^ inside))
    return plots


@lru_cache(maxsize=1 << 12)
def city_sites(size: int, walls: int, enemy_walls: int) -> list[Site]:
    """Returns the sites where a side could still finish a city, best first, scored by how much is built."""
    found, forbidden = [], around(enemy_walls)
    for inside, border in _plots(size):
        missing = border & ~walls
        if missing and not (missing & forbidden or inside & enemy_walls):
            built, needed = (border & walls).bit_count(), border.bit_count()
            found.append(Site(_CITY[(inside & ~walls).bit_count()] * built // (needed + 1), inside, missing))
    return sorted(found, key=lambda site: (-site.worth, site.missing.bit_count()))


@lru_cache(maxsize=1 << 12)
def _regions(size: int, walls: int) -> list[int]:
    """Returns each area of ground that the walls separate, as a set of tiles."""
    found, ground = [], BOARDS[size] ^ walls
    while walls and ground:
        found.append(region(ground & -ground, ground))
        ground ^= found[-1]
    return found


def cached_city_tiles(size: int, walls: int, intruders: int) -> int:
    """Returns the tiles of one side's cities. It beats `board.city_tiles` for speed while no wall changes."""
    tiles = 0
    for enclosed in _regions(size, walls):
        if not enclosed & intruders:
            tiles |= enclosed
    return tiles


def city_worth(tiles: int) -> int:
    return _CITY[min(tiles.bit_count(), len(_CITY) - 1)]


@lru_cache(maxsize=1 << 12)
def wall_worth(walls: int, heights: bytes) -> int:
    return sum(_WALL[heights[tile]] for tile in members(walls))


WORTH = (0, 80, 250, 640, 1500)  # by level; each is more than two of the one below, so merging pays
_USEFUL_SOLDIERS = 8
_SPARE_SOLDIER = 15
_ROOM = 25  # for each empty city tile, where a Soldier can be summoned
_PARTNER = (0, 3, 8, 16)  # for each step nearer a unit to merge with
_PARTNER_RANGE = 7
_BUILDER = 8  # for each step nearer the next city's missing walls
_MENDING = 40
_TERRITORY = 2
_THREAT = 12  # a threatened unit loses one part in so many
_CLEAR_LEAD = 150
_WHOLE, _STEADYING = 4000, 2000
_MOST_URGE = 36
_OUTRANKING = 30


def evaluate(state: State) -> int:
    """Returns a position's score for the side to move, from units, cities, territory and threats."""
    size, _, friends, enemies, own_walls, enemy_walls, levels, _, _ = state
    board = BOARDS[size]
    our_army, their_army = by_level(friends, levels), by_level(enemies, levels)
    our_cities = cached_city_tiles(size, own_walls, enemies | enemy_walls)
    their_cities = cached_city_tiles(size, enemy_walls, friends | own_walls)
    ours = _force(our_army) + _realm(size, friends, own_walls, our_cities, enemies, enemy_walls)
    if not our_cities and (mended := _closable(state)):
        # Count it as closed, or breaching a wall that is rebuilt at once would always look like progress.
        ours = _force(our_army) + city_worth(mended) + _room(mended, friends) - _MENDING
    theirs = _force(their_army) + _realm(size, enemies, enemy_walls, their_cities, friends, own_walls)

    our_cover = cover(our_army, board & ~enemy_walls) & board
    their_cover = cover(their_army, board & ~own_walls) & board
    if their_cover & friends:  # our own threats are played out by the search
        ours -= WORTH[levels[_strongest(our_army, their_cover).bit_length() - 1]] // _THREAT
    territory = _TERRITORY * (our_cover.bit_count() - their_cover.bit_count())

    # A ratio, so that the leader likes to trade, and a rich side gains more by hunting than by summoning.
    lead = _WHOLE * abs(ours - theirs) // (ours + theirs + _STEADYING)
    if ours >= theirs:
        return territory + lead + _pursuit(state, lead, our_army, their_army, their_cities, enemy_walls)
    return territory - lead - _pursuit(state, lead, their_army, our_army, our_cities, own_walls)


def _pursuit(state: State, lead: int, army: list[int], prey: list[int], towns: int, walls: int) -> int:
    """Returns the leading side's bonus for nearing the enemy's units and cities, and lowering its walls."""
    if lead <= _CLEAR_LEAD:
        return 0
    urge = min(_MOST_URGE, (lead - _CLEAR_LEAD) // 20)
    # A held city falls only to several strong units at once, so each of them is drawn in.
    _, _, knights, judges, sovereigns = army
    best, board = _strongest(army, -1), BOARDS[state.size]
    fugitives = sum(prey)
    closeness, near = 0, around(fugitives | towns)
    for steps_saved in range(state.size - 2, 0, -1):
        near = around(near) & board
        party = (
            3 * bool(near & best)
            + 4 * min(4, (near & sovereigns).bit_count())
            + 2 * min(3, (near & judges).bit_count())
            + min(2, (near & knights).bit_count())
        )
        if not (best | judges | knights) & ~near:  # all are counted, and would be again for each step left
            closeness += party * steps_saved
            break
        closeness += party
    if not towns and fugitives.bit_count() <= 2 and not any(prey[army.index(best) :]):
        closeness = 3 * closeness + _OUTRANKING  # the last units must fall before they build a city
    return urge * closeness // 6 - min(lead // 2, wall_worth(walls, state.heights) * urge // _MOST_URGE)


def _strongest(army: list[int], tiles: int) -> int:
    """Returns the set of an army's units on `tiles` that have the highest level there."""
    return army[4] & tiles or army[3] & tiles or army[2] & tiles or army[1] & tiles


def _force(army: list[int]) -> int:
    """Returns the score of an army's units, with a bonus for those that are near enough to merge."""
    total = 0
    for level in range(SOLDIER, SOVEREIGN + 1):
        if alike := army[level]:
            count = alike.bit_count()
            total += WORTH[level] * count
            if level == SOLDIER and count > _USEFUL_SOLDIERS:
                total -= (WORTH[SOLDIER] - _SPARE_SOLDIER) * (count - _USEFUL_SOLDIERS)
            if count > 1 and level < SOVEREIGN:
                total += _PARTNER[level] * max(0, _PARTNER_RANGE - _gap(alike))
    return total


def _realm(size: int, units: int, walls: int, towns: int, foes: int, foe_walls: int) -> int:
    """Returns the score of one side's cities, or of the city that it is building if that is higher."""
    worth = city_worth(towns)
    if units and towns.bit_count() < ROOMY_CITY:
        for site in city_sites(size, walls, foe_walls):
            if site.worth <= worth:
                break
            if not site.inside & foes:
                worth = max(worth, site.worth - _BUILDER * distance(around(site.missing), units))
                break
    return worth + _room(towns, units)


def _room(towns: int, units: int) -> int:
    """Returns a score for the empty city tiles on which Soldiers could be summoned."""
    return _ROOM * min((towns & ~units).bit_count(), _USEFUL_SOLDIERS)


def _closable(state: State) -> int:
    """Returns the inside of a city that the side to move can close now without moving, or 0 if none."""
    for _, inside, missing in city_sites(state.size, state.own_walls, state.enemy_walls)[:3]:
        if not (inside & state.enemies or missing & (state.friends | state.enemies)):
            for tile in members(NEIGHBOURS[missing.bit_length() - 1] & state.friends):
                if not missing & ~NEIGHBOURS[tile] and missing.bit_count() <= state.levels[tile]:
                    return inside & ~state.own_walls
    return 0


def _gap(units: int) -> int:
    """Estimates the least distance between two units of a set. It is exact if they are neighbours."""
    last = units.bit_length() - 1
    if NEIGHBOURS[last] & units or units & (
        units >> 1 | units >> STRIDE - 1 | units >> STRIDE | units >> STRIDE + 1
    ):
        return 1
    return distance(1 << last, units ^ 1 << last)


def by_level(units: int, levels: bytes) -> list[int]:
    """Splits a set of units into an army: a list of sets of tiles, indexed by level."""
    army = [0, 0, 0, 0, 0]
    while units:
        tile = units.bit_length() - 1
        units ^= 1 << tile
        army[levels[tile]] |= 1 << tile
    return army


def cover(army: list[int], ground: int) -> int:
    """Returns the tiles that an army, given by level, can attack in one turn by walking over `ground`."""
    reached = 0
    for units in army[:1:-1]:
        if reached or units:
            reached = around(reached | units) & ground
    return around(reached | army[1])
