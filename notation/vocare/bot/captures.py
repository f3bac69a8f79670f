"""Turns that kill or win, found without listing a unit's other turns."""

from collections.abc import Iterator
from operator import itemgetter

from notation.boards import members
from notation.vocare.board import BOARDS, NEIGHBOURS, around, city_tiles
from notation.vocare.bot.evaluation import WORTH
from notation.vocare.bot.paths import farthest, open_ground, rings, square, under_threat, walk
from notation.vocare.state import SOVEREIGN, State
from notation.vocare.turn import ATTACK, MOVE, Act, Action

_MOST_RAIDERS = 6
_MOST_STANDS = 4  # tiles to strike from, at each stage of a raid

Chain = tuple[Action, ...]


def winning_turn(state: State) -> Act | None:
    """Only kills and breaches win, so building and removing are never tried."""
    enemies, levels = state.enemies, state.levels
    count = enemies.bit_count()
    if count > SOVEREIGN:
        return None
    for origin in members(state.friends):
        level = levels[origin]
        in_range = level >= count and not enemies & ~square(origin, level)
        if in_range and (chain := _finish(state, origin)):
            return Act(level, origin, chain)
    return None


def is_win_near(state: State, turns: int) -> bool:
    """Whether the strongest unit has actions enough for every enemy, with one to spare for a merge."""
    strongest = max((state.levels[tile] for tile in members(state.friends)), default=0)
    return state.enemies.bit_count() <= turns * strongest + 1


def _finish(state: State, origin: int) -> Chain | None:
    size, heights = state.size, state.heights
    intruders, ground = state.friends | state.own_walls, BOARDS[size] & ~(state.friends ^ 1 << origin)
    failed: set[tuple[int, int, int, int]] = set()

    def onward(at: int, left: int, enemies: int, walls: int, cities: int) -> Chain | None:
        if not enemies and not cities:
            return ()
        if enemies.bit_count() + bool(cities) > left or (at, left, enemies, walls) in failed:
            return None
        reach = square(at, left)
        if enemies & ~reach or (cities and not around(cities) & walls & reach):
            return None
        adjacent = NEIGHBOURS[at]
        for tile in members(adjacent & enemies):
            if (rest := onward(at, left - 1, enemies ^ 1 << tile, walls, cities)) is not None:
                return ((ATTACK, tile), *rest)
        for tile in members(adjacent & walls & around(cities) & ~enemies):
            if (blows := heights[tile]) <= left:
                standing = walls ^ 1 << tile
                rest = onward(at, left - blows, enemies, standing, city_tiles(size, standing, intruders))
                if rest is not None:
                    return ((ATTACK, tile),) * blows + rest
        if walls == state.enemy_walls:  # a breach holds the unit in place
            for tile in members(adjacent & ground & ~(enemies | walls)):
                if (rest := onward(tile, left - 1, enemies, walls, cities)) is not None:
                    return ((MOVE, tile), *rest)
        failed.add((at, left, enemies, walls))
        return None

    walls = state.enemy_walls
    return onward(origin, state.levels[origin], state.enemies, walls, city_tiles(size, walls, intruders))


def captures(state: State) -> list[Act]:
    """For each unit and each set of victims, the raid that ends most safely. The richest come first."""
    enemies, levels = state.enemies, state.levels
    raiders = [tile for tile in members(state.friends) if square(tile, levels[tile]) & enemies]
    if not raiders:
        return []
    raiders.sort(key=lambda tile: -levels[tile])
    free, scored, raiding = open_ground(state), [], 0
    threats_without: dict[int, int] = {}
    for origin in raiders:
        level = levels[origin]
        best: dict[int, tuple[int, Chain]] = {}
        for chain, at, victims in _raids(state, origin, level, enemies, free | 1 << origin):
            if victims not in threats_without:
                threats_without[victims] = under_threat(state._replace(enemies=enemies ^ victims))
            unsafe = threats_without[victims]
            if unsafe >> at & 1 and len(chain) < level:
                reach = rings(at, level - len(chain), free | 1 << origin | victims & ~state.enemy_walls)
                at = farthest(sum(reach) & ~unsafe or sum(reach), enemies ^ victims).bit_length() - 1
                chain += walk(reach, at)
            gain = sum(WORTH[levels[tile]] for tile in members(victims))
            gain -= (unsafe >> at & 1) * WORTH[level] * 3 // 4
            if victims not in best or gain > best[victims][0]:
                best[victims] = gain, chain
        scored += [(gain, level, origin, chain) for gain, chain in best.values()]
        raiding += bool(best)
        if raiding == _MOST_RAIDERS:
            break
    scored.sort(key=itemgetter(0), reverse=True)
    return [Act(level, origin, chain) for _, level, origin, chain in scored[: 2 * _MOST_RAIDERS]]


def _raids(state: State, at: int, left: int, enemies: int, free: int) -> Iterator[tuple[Chain, int, int]]:
    """Chains that end with a kill, each with the tile that it ends on and its victims."""
    levels, reach = state.levels, rings(at, left - 1, free)
    beside_enemies, stands, tried = around(enemies), 0, set()
    for steps, ring in enumerate(reach):
        for stand in members(ring & beside_enemies):
            adjacent = NEIGHBOURS[stand] & enemies
            if adjacent in tried and steps + 1 < left:
                continue
            tried.add(adjacent)
            prey = sorted(members(adjacent), key=levels.__getitem__, reverse=True)[: left - steps]
            chain, victims = walk(reach, stand), 0
            for tile in prey:
                chain += ((ATTACK, tile),)
                victims |= 1 << tile
                yield chain, stand, victims
            if left - len(chain) >= 2:
                cleared = free | victims & ~state.enemy_walls
                for rest, end, more in _raids(state, stand, left - len(chain), enemies ^ victims, cleared):
                    yield chain + rest, end, victims | more
            stands += 1
            if stands >= _MOST_STANDS * left:
                return
