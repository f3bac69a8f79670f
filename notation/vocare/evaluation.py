"""Scores a Vocare position for the search: units, cities, the sites for new ones, and threats."""

from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from notation.boards import members
from notation.vocare.board import BOARDS, NEIGHBOURS, STRIDE, around, distance, region
from notation.vocare.state import SOLDIER, SOVEREIGN, State
from notation.weights import Weights

_CORNERS = ((1, 1), (2, 1), (1, 2), (2, 2), (3, 2), (2, 3), (3, 3), (4, 2), (2, 4), (4, 3), (3, 4))
# By the level of the best builder: the percentage of a site's promise that is left for each wall it lacks.
_PER_MISSING_WALL = (0, 67, 84, 86, 87)
_SMALL_CITY, _MOST_GROUND = 4, 40


class Site(NamedTuple):
    """A place where a city could be built."""

    worth: int  # a guess, which only has to rank the sites
    inside: int
    missing: int  # the walls that are still to be built


@cache
def _plots(size: int) -> list[tuple[int, int]]:
    """Returns each city that the bot might build, as its inside tiles and its wall tiles.

    They lie in a corner or along a whole edge, where an area needs the fewest walls.
    """
    bands = [shape for depth in range(2, size - 3) for shape in ((size, depth), (depth, size))]
    insides = set()
    for (width, depth), right, top in product([*_CORNERS, *bands], (0, 1), (0, 1)):
        columns = range(size - width, size) if right else range(width)
        rows = range(size - depth, size) if top else range(depth)
        insides.add(sum(1 << column * STRIDE + row for column in columns for row in rows))
    return [(inside, around(inside) & BOARDS[size] ^ inside) for inside in sorted(insides)]


@cache
def _promise(tiles: int) -> int:
    """Guesses what cities of so many tiles in all are worth. The first few tiles count most."""
    return (
        22 * bool(tiles) + 4 * min(tiles, _SMALL_CITY) + 2 * min(tiles, SOLDIERS_IN_A_SOVEREIGN) + 2 * tiles
    )


def _site(inside: int, missing: int, walls: int, towns: int, level: int) -> Site:
    gain = _promise(((inside & ~walls | towns) & ~missing).bit_count()) - _promise(towns.bit_count())
    count = missing.bit_count()
    return Site(gain * _PER_MISSING_WALL[level] ** count // 100**count if count else 0, inside, missing)


@lru_cache(maxsize=1 << 12)
def _plot_sites(size: int, walls: int, towns: int, level: int) -> list[Site]:
    """Returns the plots that would add to a side's cities, best first, whatever the enemy has there."""
    sites = (_site(inside, border & ~walls, walls, towns, level) for inside, border in _plots(size))
    return sorted((site for site in sites if site.worth > 0), reverse=True)


def city_sites(
    size: int, walls: int, towns: int, level: int, foes: int, foe_walls: int, count: int
) -> list[Site]:
    """Returns the best few sites where a side whose best unit has a level could still finish a city.

    Beside the plots, there is the wall that shuts the enemy in as tightly as the rules allow.
    """
    forbidden, intruders, found = around(foe_walls), foes | foe_walls, []
    for site in _plot_sites(size, walls, towns, level):
        if not (site.missing & forbidden or site.inside & intruders):
            found.append(site)
            if len(found) == count:
                break
    inside = BOARDS[size] & ~around(around(intruders) & BOARDS[size])
    cordon = _site(inside, around(inside) & BOARDS[size] & ~(inside | walls), walls, towns, level)
    return sorted([*found, cordon], reverse=True)[:count] if cordon.worth > 0 else found


@lru_cache(maxsize=1 << 12)
def _space(size: int, walls: int, foe_walls: int) -> int:
    """Returns the number of tiles that are nearer to a side's walls than to the enemy's, within its reach."""
    ours, theirs, free = walls, foe_walls, BOARDS[size] & ~(walls | foe_walls)
    for _ in range(SOVEREIGN):
        near_us, near_them = around(ours) & free, around(theirs) & free
        ours, theirs, free = (
            ours | near_us & ~near_them,
            theirs | near_them & ~near_us,
            free & ~(near_us | near_them),
        )
    return ours.bit_count()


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


@lru_cache(maxsize=1 << 12)
def _height(walls: int, heights: bytes) -> int:
    """Returns how many levels some walls have above their first."""
    return sum(heights[tile] - 1 for tile in members(walls))


class Features(NamedTuple):
    """What the evaluation counts for one side."""

    tempo: int  # always 1
    soldiers: int  # up to a Sovereign's eight
    spare_soldiers: int
    knights: int
    judges: int
    sovereigns: int
    rank: int  # the level of its best unit
    outranks: int  # whether that is above the enemy's
    last_units: int  # with no city, how far it is below the four units that a Sovereign can kill in a turn
    soldiers_near: int  # how near two of a level are to merging
    knights_near: int
    judges_near: int
    soldiers_touch: int
    knights_touch: int
    judges_touch: int
    city: int
    first_tiles: int  # of its cities, up to `_SMALL_CITY`
    city_tiles: int
    room: int  # the empty city tiles, on which Soldiers can be summoned
    site: int  # the worth of the best site for another
    builder_distance: int
    closable: int  # the tiles of a first city that it can close without moving
    walls: int
    height: int  # their levels above the first
    on_wall: int  # the units that stand on them
    space: int  # the tiles nearer to its walls than to the enemy's
    territory: int  # the tiles that it could attack
    threat: int  # the Soldiers in the best unit that it could attack
    fork: int
    siege: int  # whether it could attack the wall of a city
    advance: int  # how near its best units are to the enemy's walls
    best_close: int  # and to its units and cities
    sovereigns_close: int  # the same, summed over a few, since a held city falls only to several at once
    judges_close: int
    knights_close: int


WEIGHTS = Weights(Path(__file__).with_name("weights.toml"), Features._fields)
# What each feature adds for the side that leads, and takes off for the side that trails.
PURSUIT = Weights(Path(__file__).with_name("pursuit.toml"), Features._fields)
WORTH = (0, *(round(WEIGHTS.worth(name)) for name in ("soldiers", "knights", "judges", "sovereigns")))
SOLDIERS_IN_A_SOVEREIGN = 8
_NEAR = 7  # in steps; what is farther counts as no nearer than this
_WHOLE, _STEADYING = 4000, 2000
_FULL_URGE = 800  # the lead from which the pursuit counts in full
_SCALE = 2  # brings the sum of both down to where a Soldier is worth about 100
_NO_SITE = Site(0, 0, 0)

Measures = tuple[Features, Features]


class _Side(NamedTuple):
    """One side's units and walls, and what follows from them."""

    units: int
    walls: int
    army: list[int]
    cities: int
    site: Site


def _side(state: State, units: int, walls: int, foes: int, foe_walls: int) -> _Side:
    towns = cached_city_tiles(state.size, walls, foes | foe_walls)
    army = by_level(units, state.levels)
    sites = city_sites(state.size, walls, towns, best_level(army), foes, foe_walls, 1)
    return _Side(units, walls, army, towns, sites[0] if sites else _NO_SITE)


def measure(state: State) -> Measures:
    """Returns the features of the side to move, and of the other."""
    _, _, friends, enemies, own_walls, enemy_walls, _, _, _ = state
    ours = _side(state, friends, own_walls, enemies, enemy_walls)
    theirs = _side(state, enemies, enemy_walls, friends, own_walls)
    return _features(state, ours, theirs), _features(state, theirs, ours)


def _features(state: State, side: _Side, foe: _Side) -> Features:
    units, walls, army, towns, site = side
    _, soldiers, knights, judges, sovereigns = army
    levels, board, best = state.levels, BOARDS[state.size], _strongest(army, -1)
    covered = cover(army, board & ~foe.walls) & board
    prey, count = _strongest(foe.army, covered), soldiers.bit_count()
    gaps = _gap(soldiers), _gap(knights), _gap(judges)
    close = _closeness(state.size, army, best, foe.units | foe.cities)
    return Features(
        tempo=1,
        soldiers=min(count, SOLDIERS_IN_A_SOVEREIGN),
        spare_soldiers=max(0, count - SOLDIERS_IN_A_SOVEREIGN),
        knights=knights.bit_count(),
        judges=judges.bit_count(),
        sovereigns=sovereigns.bit_count(),
        rank=best_level(army),
        outranks=best_level(army) > best_level(foe.army),
        last_units=0 if towns else max(0, SOVEREIGN - units.bit_count()),
        soldiers_near=_NEAR - gaps[0],
        knights_near=_NEAR - gaps[1],
        judges_near=_NEAR - gaps[2],
        soldiers_touch=gaps[0] == 1,
        knights_touch=gaps[1] == 1,
        judges_touch=gaps[2] == 1,
        city=towns != 0,
        first_tiles=towns and min(towns.bit_count(), _SMALL_CITY),
        city_tiles=towns and min(towns.bit_count(), _MOST_GROUND),
        room=towns and min((towns & ~units).bit_count(), SOLDIERS_IN_A_SOVEREIGN),
        site=site.worth,
        builder_distance=site.missing and distance(around(site.missing), units & ~soldiers or units),
        closable=0 if towns else site.missing and _closable(state, side, foe),
        walls=walls.bit_count(),
        height=_height(walls, state.heights),
        on_wall=(units & walls).bit_count(),
        space=_space(state.size, walls, foe.walls),
        territory=covered.bit_count(),
        threat=prey and 1 << levels[prey.bit_length() - 1] - SOLDIER,
        fork=(covered & foe.units).bit_count() > 1,
        siege=foe.cities and covered & around(foe.cities) != 0,
        advance=best and foe.walls and max(0, _NEAR - distance(best, foe.walls)),
        best_close=close[0],
        sovereigns_close=close[1],
        judges_close=close[2],
        knights_close=close[3],
    )


def weigh(measures: Measures) -> int:
    """Returns the part of the score that the weights decide.

    It is a ratio, so that the leader likes to trade, and a rich side gains more by hunting than by summoning.
    """
    ours, theirs = WEIGHTS.scores(*measures)
    return int(_WHOLE * (ours - theirs) / (max(0, ours + theirs) + _STEADYING))


def evaluate(state: State) -> int:
    """Returns a position's score for the side to move, from units, cities, territory and threats.

    Keeping a lead and finishing a game need different play, so a second set of weights grows with the lead.
    """
    ours, theirs = measure(state)
    lead = weigh((ours, theirs))
    gains, losses = PURSUIT.scores(*((ours, theirs) if lead >= 0 else (theirs, ours)))
    score = max(abs(lead) // 2, abs(lead) + (gains - losses) * min(abs(lead), _FULL_URGE) // _FULL_URGE)
    return score // _SCALE if lead >= 0 else -(score // _SCALE)


def _closeness(size: int, army: list[int], best: int, goals: int) -> tuple[int, int, int, int]:
    """Returns the steps saved on the way to `goals`, by the best unit and by a few of each higher level."""
    _, _, knights, judges, sovereigns = army
    board, party = BOARDS[size], best | judges | knights
    near = around(goals) & board
    by_best = by_sovereigns = by_judges = by_knights = 0
    for steps_left in range(size - 2, 0, -1):
        near = around(near) & board
        are_all_in = not party & ~near  # then they would be counted again for each step left
        steps = steps_left if are_all_in else 1
        if here := party & near:
            by_best += steps * bool(here & best)
            by_sovereigns += sovereigns and steps * min(4, (here & sovereigns).bit_count())
            by_judges += judges and steps * min(3, (here & judges).bit_count())
            by_knights += knights and steps * min(2, (here & knights).bit_count())
        if are_all_in:
            break
    return by_best, by_sovereigns, by_judges, by_knights


def best_level(army: list[int]) -> int:
    """Returns the highest level in an army, or 0 if it has no unit."""
    return 4 if army[4] else 3 if army[3] else 2 if army[2] else 1 if army[1] else 0


def _strongest(army: list[int], tiles: int) -> int:
    """Returns the set of an army's units on `tiles` that have the highest level there."""
    return army[4] & tiles or army[3] & tiles or army[2] & tiles or army[1] & tiles


def _closable(state: State, side: _Side, foe: _Side) -> int:
    """Returns the number of tiles in a side's site, if one unit can close it now without moving, or else 0.

    Without it, breaching a wall that is rebuilt at once would always look like progress.
    """
    _, inside, missing = side.site
    if not missing & (side.units | foe.units):
        for tile in members(NEIGHBOURS[missing.bit_length() - 1] & side.units):
            if not missing & ~NEIGHBOURS[tile] and missing.bit_count() <= state.levels[tile]:
                return min(inside.bit_count(), SOLDIERS_IN_A_SOVEREIGN)
    return 0


def _gap(units: int) -> int:
    """Estimates the least distance between two units of a set, up to `_NEAR`. It is exact for neighbours."""
    if not units & units - 1:
        return _NEAR
    if units & (units >> 1 | units >> STRIDE - 1 | units >> STRIDE | units >> STRIDE + 1):
        return 1
    last = 1 << units.bit_length() - 1
    return min(_NEAR, distance(last, units ^ last))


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


def under_threat(state: State) -> int:
    """Returns the tiles that the enemy could attack next turn, if no unit were in its way."""
    return cover(by_level(state.enemies, state.levels), BOARDS[state.size] & ~state.own_walls)
