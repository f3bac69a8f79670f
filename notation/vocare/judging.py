"""How good a position is."""

from functools import cache

from notation.vocare.board import NEIGHBOURS, STRIDE, around
from notation.vocare.planning import cities, city_worth, sites, wall_worth
from notation.vocare.routes import distance
from notation.vocare.state import SOLDIER, SOVEREIGN, State

WORTH = (0, 80, 240, 620, 1500)  # by level; each is more than two of the one below, so merging pays
_USEFUL_SOLDIERS = 6
_SPARE_SOLDIER = 15
_PARTNER = (0, 3, 8, 16)  # for each step nearer a unit to merge with
_PARTNER_RANGE = 7
_BUILDER = 5  # for each step nearer the next city's missing walls
_CENTRE = 2
_CLEAR_LEAD = 200
_WHOLE, _STEADYING = 4000, 2500
_FARTHEST = 12


def evaluate(state: State) -> int:
    size, _, friends, enemies, own_walls, enemy_walls, _, _, _ = state
    our_cities = cities(size, own_walls, enemies | enemy_walls)
    their_cities = cities(size, enemy_walls, friends | own_walls)
    ours, our_best = _strength(state, friends, own_walls, our_cities, enemies, enemy_walls)
    theirs, their_best = _strength(state, enemies, enemy_walls, their_cities, friends, own_walls)
    if ours >= theirs:
        return _advantage(state, ours, theirs, our_best, enemies, their_cities, enemy_walls)
    return -_advantage(state, theirs, ours, their_best, friends, our_cities, own_walls)


def _advantage(state: State, ours: int, theirs: int, hunters: int, prey: int, towns: int, walls: int) -> int:
    """The leader's score. It is a ratio, so that a rich side gains more by hunting than by summoning."""
    lead = _WHOLE * (ours - theirs) // (ours + theirs + _STEADYING)
    if lead <= _CLEAR_LEAD:
        return lead
    urge = min(30, (lead - _CLEAR_LEAD) // 30)
    if hunters and (goals := prey | towns):
        closeness = _FARTHEST - distance(hunters, goals)
        if others := hunters & (hunters - 1):
            # A second hunter cuts off the retreat.
            closeness += (2 * _FARTHEST - distance(others, goals) - distance(hunters ^ others, goals)) // 3
        lead += urge * closeness
    if walls:
        lead -= min(lead // 2, wall_worth(walls, state.heights) * urge // 20)
    return lead


def _strength(state: State, units: int, walls: int, towns: int, foes: int, foe_walls: int) -> tuple[int, int]:
    """What one side has, and its units of the highest level."""
    levels, by_level, left = state.levels, [0, 0, 0, 0, 0], units
    while left:
        tile = left.bit_length() - 1
        left ^= 1 << tile
        by_level[levels[tile]] |= 1 << tile

    total = best = 0
    for level in range(SOLDIER, SOVEREIGN + 1):
        if alike := by_level[level]:
            best, count = alike, alike.bit_count()
            total += WORTH[level] * count
            if level == SOLDIER and count > _USEFUL_SOLDIERS:
                total -= (WORTH[SOLDIER] - _SPARE_SOLDIER) * (count - _USEFUL_SOLDIERS)
            if count > 1 and level < SOVEREIGN:
                total += _PARTNER[level] * max(0, _PARTNER_RANGE - _gap(alike))
    if best:
        total += _centrality(state.size, best.bit_length() - 1)

    realm = city_worth(towns) if towns else 0
    if units and towns.bit_count() < 4:
        for site in sites(state.size, walls, foe_walls):
            if not site.inside & foes:
                near = _FARTHEST - distance(around(site.missing), units) if site.worth else _FARTHEST
                realm = max(realm, site.worth) + _BUILDER * (near - _FARTHEST) * (not towns)
                break
    return total + realm, best


def _gap(units: int) -> int:
    """About the least distance between two of some units: exact if it is 1."""
    last = units.bit_length() - 1
    if NEIGHBOURS[last] & units or units & (
        units >> 1 | units >> STRIDE - 1 | units >> STRIDE | units >> STRIDE + 1
    ):
        return 1
    return distance(1 << last, units ^ 1 << last)


@cache
def _centrality(size: int, tile: int) -> int:
    return _CENTRE * (size * 2 - sum(abs(2 * place - size + 1) for place in divmod(tile, STRIDE)))
