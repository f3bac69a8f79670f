"""The `Strategy` for Vocare. It builds the few turns that are worth a search, as there may be billions."""

from collections.abc import Iterator
from itertools import chain as joined
from itertools import islice
from operator import itemgetter

from notation.boards import members
from notation.strategy import Breadth, Strategy
from notation.vocare import fen, legal_turns, rules
from notation.vocare.beam import beam_turns
from notation.vocare.board import (
    BOARDS,
    NEIGHBOURS,
    around,
    city_tiles,
    farthest,
    nearest,
    region,
    rings,
    square,
    widened,
)
from notation.vocare.evaluation import (
    SOLDIERS_IN_A_SOVEREIGN,
    WEIGHTS,
    WORTH,
    best_level,
    by_level,
    cached_city_tiles,
    city_sites,
    cover,
    evaluate,
    under_threat,
)
from notation.vocare.state import (
    ATTACK,
    BUILD,
    MOVE,
    SOLDIER,
    SOVEREIGN,
    Act,
    Action,
    Chain,
    Merge,
    State,
    Summon,
    VocareTurn,
)

_SITE, _FRONTIER = round(WEIGHTS.worth("site")), 30
_MOST_RAIDERS, _LAST_UNITS = 6, 2
_MOST_STANDS = 4  # tiles to strike from, at each stage of a raid


def winning_turn(state: State) -> Act | None:
    """Returns a turn that wins at once, or None. Only kills and breaches win, so it never tries building."""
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
    """Guesses whether a win in `turns` turns is possible: the strongest unit needs an action for each enemy.

    One enemy more is allowed, for the action that a merge would add.
    """
    strongest = max((state.levels[tile] for tile in members(state.friends)), default=0)
    return state.enemies.bit_count() <= turns * strongest + 1


def _finish(state: State, origin: int) -> Chain | None:
    """Returns a chain with which the unit on `origin` leaves the enemy no unit and no city, or None."""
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
    """Returns turns that kill, most valuable first: the safest one for each unit and each set of victims."""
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
    """Yields chains of at most `left` actions that end in a kill, each with its last tile and victims."""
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


def walk(reach: list[int], target: int) -> tuple[Action, ...]:
    """Returns the moves of a shortest path to `target`, given the `rings` of tiles that a unit can reach."""
    moves: tuple[Action, ...] = ()
    for ring in reach[:0:-1]:
        if moves:
            target = (NEIGHBOURS[target] & ring).bit_length() - 1
        if ring >> target & 1:
            moves = ((MOVE, target), *moves)
    return moves


def open_ground(state: State) -> int:
    """Returns the set of tiles onto which the side to move may step."""
    return BOARDS[state.size] & ~(state.friends | state.enemies | state.enemy_walls)


def quiet_turns(state: State, breadth: Breadth) -> list[VocareTurn]:
    """Returns the turns that kill nothing and are worth a search, best first: a few for each purpose."""
    survey = _Survey(state, breadth)
    scored: list[tuple[int, VocareTurn]] = [*survey.summons(), *survey.merges()]
    for origin in survey.busiest_units():
        level = state.levels[origin]
        best = {chain: gain for gain, chain in sorted(survey.chains(origin)) if chain}
        scored += [(gain, Act(level, origin, chain)) for chain, gain in best.items()]
    scored.sort(key=itemgetter(0), reverse=True)
    return [turn for _, turn in scored]


def effort(state: State) -> int:
    """Returns roughly what listing this state's turns costs, in evaluations."""
    friends, enemies = state.friends.bit_count(), state.enemies.bit_count()
    return 4 + (friends + enemies) // 6 + min(friends, enemies, 20) ** 2 // 16


class _Survey:
    """Proposes turns that kill nothing in one position, each with a guess at its gain."""

    def __init__(self, state: State, breadth: Breadth) -> None:
        self.state = state
        self.breadth = breadth
        self.free, self.unsafe = open_ground(state), under_threat(state)
        size, _, friends, enemies, own_walls, enemy_walls, _, _, _ = state
        self.cities = cached_city_tiles(size, own_walls, enemies | enemy_walls)
        self.enemy_cities = cached_city_tiles(size, enemy_walls, friends | own_walls)
        self.enemy_army = by_level(enemies, state.levels)
        self.enemy_steps = [0, *self.enemy_army[2:], 0]  # for `cover` to give the tiles they attack from
        self.army = by_level(friends, state.levels)
        level = best_level(self.army)
        self.sites = city_sites(size, own_walls, self.cities, level, enemies, enemy_walls, 2 * breadth)
        # A wall as near to the enemy's as the rules allow takes ground, and keeps a breach from being mended.
        self.frontier = self.free & ~(own_walls | self.cities | around(enemy_walls)) & widened(enemy_walls, 2)

    def summons(self) -> Iterator[tuple[int, Summon]]:
        vacant = self.cities & ~self.state.friends
        rooms = []
        while vacant:
            rooms.append(region(vacant & -vacant, self.cities) & vacant)
            vacant ^= rooms[-1]
        for room in sorted(rooms, key=int.bit_count, reverse=True)[: 2 * self.breadth]:
            # A city that is filled to the walls leaves its units no way out.
            squad = sum(1 << tile for tile in islice(members(room), SOLDIERS_IN_A_SOVEREIGN))
            for tiles in dict.fromkeys((squad, room)):
                yield 50 * squad.bit_count(), Summon(tiles)

    def merges(self) -> list[tuple[int, Merge]]:
        scored = []
        for merge in legal_turns.merges(self.state):
            gain = WORTH[merge.level + 1] - 2 * WORTH[merge.level]
            scored.append((gain - (self.unsafe >> merge.target & 1) * WORTH[merge.level + 1], merge))
        scored.sort(key=itemgetter(0), reverse=True)
        return scored[: 4 * self.breadth]

    def busiest_units(self) -> list[int]:
        """Returns the tiles of a few units of each level to move: those in danger, in front or alone."""
        state = self.state
        found: list[int] = []
        goals, room = state.enemies | self.enemy_cities, around(self.free | state.enemy_walls)
        for units in reversed(self.army):
            if alike := units & room:
                front = nearest(alike, goals)
                lonely = sum(1 << tile for tile in members(alike) if not NEIGHBOURS[tile] & alike)
                ranked = joined(*map(members, (alike & self.unsafe, front & lonely, front, lonely, alike)))
                found += islice(dict.fromkeys(ranked), self.breadth + (not found))
        return found

    def chains(self, origin: int) -> Iterator[tuple[int, Chain]]:
        """Yields one unit's promising chains with guessed gains: moves, building, sieges and shelters."""
        state, unsafe = self.state, self.unsafe
        level = state.levels[origin]
        reach = rings(origin, level, self.free)
        risk = WORTH[level] // 2
        threatened = unsafe >> origin & 1

        def gain_at(tile: int) -> int:
            return risk * (threatened - (unsafe >> tile & 1))

        for gain, tiles in self._destinations(origin, sum(reach[1:])):
            for tile in _spread(tiles, self.breadth):
                yield gain + gain_at(tile), walk(reach, tile)
        for site in self.sites:
            if site.missing & square(origin, level):
                chain, end, built = self._building(origin, site.missing)
                yield _SITE * site.worth * built // 4 + gain_at(end), chain
        if self.frontier & square(origin, level):
            chain, end, built = self._building(origin, self.frontier)
            yield _FRONTIER * built + gain_at(end), chain
        if state.enemy_walls & square(origin, level):
            for gain, chain, end in self._sieges(level, reach):
                yield gain + gain_at(end), chain
        is_last_stand = threatened and not self.cities and state.friends.bit_count() <= _LAST_UNITS
        if is_last_stand or (self.breadth is Breadth.WIDEST and (level > SOLDIER or threatened)):
            for chain in self._shelters(origin, reach):
                yield 12 * level + risk * threatened, chain

    def _destinations(self, origin: int, reachable: int) -> Iterator[tuple[int, int]]:
        """Yields sets of tiles worth moving to, each with its gain: to advance, retreat, merge or build."""
        state, level = self.state, self.state.levels[origin]
        safe, goals = reachable & ~self.unsafe, state.enemies | self.enemy_cities
        front = nearest(safe, goals)
        yield 10 * level, front
        if level > 1:
            yield 6 * level, nearest(safe & ~front, goals)
        if self.unsafe >> origin & 1 or self.breadth > Breadth.NARROW:
            yield 0, farthest(safe or reachable, state.enemies)
            yield 0, nearest(safe, self.cities or state.friends ^ 1 << origin)
        if self.breadth > Breadth.NARROW:
            yield 0, nearest(reachable, goals)
            # The edge of our range, where a trade costs the enemy all its actions.
            yield 0, farthest(reachable & widened(state.enemies, level), state.enemies)
        if level < SOVEREIGN:
            alike = self.army[level]
            if not NEIGHBOURS[origin] & alike:
                yield 12 * level, nearest(safe, alike ^ 1 << origin)
        if self.sites and not NEIGHBOURS[origin] & self.sites[0].missing & self.free:
            yield 8, nearest(safe & ~self.sites[0].missing, self.sites[0].missing)

    def _building(self, origin: int, missing: int) -> tuple[Chain, int, int]:
        """Returns a chain that builds `missing` walls, the tile that it ends on, and how many it builds.

        The unit takes a step whenever none of those walls is next to it.
        """
        free, at, built = self.free | 1 << origin, origin, 0
        chain: Chain = ()
        useful = chain, at, built
        for _ in range(self.state.levels[origin]):
            if at_hand := NEIGHBOURS[at] & missing & free:
                tile = nearest(at_hand, self.state.enemies or at_hand).bit_length() - 1
                chain, missing, built = (*chain, (BUILD, tile)), missing ^ 1 << tile, built + 1
                useful = chain, at, built
            elif missing and (steps := NEIGHBOURS[at] & free):
                reach = [1 << at, steps]
                at = max(members(steps), key=lambda step: (NEIGHBOURS[step] & missing & free).bit_count())
                chain += walk(reach, at)
        return useful

    def _sieges(self, level: int, reach: list[int]) -> Iterator[tuple[int, Chain, int]]:
        """Yields chains that walk to an enemy wall and attack it, each with its gain and its last tile."""
        state, found = self.state, []
        walls, city_walls = state.enemy_walls & ~state.enemies, around(self.enemy_cities)
        inmost = nearest(walls & around(sum(reach[:level])), state.enemies | self.enemy_cities)
        for steps, ring in enumerate(reach[:level]):
            for wall in members(around(ring) & walls):
                walls ^= 1 << wall
                stands = NEIGHBOURS[wall] & ring
                stand = (stands & ~self.unsafe or stands).bit_length() - 1
                left = max(0, state.heights[wall] - level + steps)
                gain = 5 * (level - steps) - left + 10 * (inmost >> wall & 1)
                if city_walls >> wall & 1:
                    gain += 20 if left else 80
                found.append((gain, stand, wall))
        found.sort(reverse=True)
        for gain, stand, wall in found[: 2 * self.breadth]:
            approach = walk(reach, stand)
            yield gain, (approach + self._demolition(stand, wall))[:level], stand

    def _demolition(self, stand: int, wall: int) -> Chain:
        """Returns the actions that knock a wall down, build beside the gap, and attack the next walls."""
        state = self.state
        chain: Chain = ((ATTACK, wall),) * state.heights[wall]
        standing, at_hand = state.enemy_walls ^ 1 << wall, NEIGHBOURS[stand]
        if spoilers := at_hand & NEIGHBOURS[wall] & self.free & ~(around(standing) | state.own_walls):
            chain += ((BUILD, spoilers.bit_length() - 1),)
        for tile in sorted(members(at_hand & standing & ~state.enemies), key=state.heights.__getitem__):
            chain += ((ATTACK, tile),) * state.heights[tile]
        return chain

    def _shelters(self, origin: int, reach: list[int]) -> Iterator[Chain]:
        """Yields chains that move into the enemy's range and then build walls that keep its units off."""
        state, level = self.state, self.state.levels[origin]
        buildable = (self.free | 1 << origin) & ~(state.own_walls | around(state.enemy_walls) | self.cities)
        for steps, ring in enumerate(reach[:level]):
            for stand in _spread(nearest(ring & self.unsafe, state.enemies), self.breadth):
                chain, ground = walk(reach, stand), BOARDS[state.size] & ~state.own_walls
                for _ in range(level - steps):
                    gaps = NEIGHBOURS[stand] & cover(self.enemy_steps, ground) & ground
                    if not gaps or gaps & ~buildable:
                        break
                    tile = nearest(gaps, state.enemies).bit_length() - 1
                    chain, ground = (*chain, (BUILD, tile)), ground ^ 1 << tile
                    if not cover(self.enemy_army, ground) >> stand & 1:
                        yield chain
                        break


def _spread(tiles: int, count: int) -> list[int]:
    """Returns up to `count` tiles of a set, evenly spaced through it. A single one is the middle one."""
    listed = list(members(tiles))
    if len(listed) <= count:
        return listed
    return [listed[(2 * index + 1) * len(listed) // (2 * count)] for index in range(count)]


STRATEGY = Strategy(
    read=fen.read,
    play=rules.play,
    evaluate=evaluate,
    winning_turn=winning_turn,
    skip=rules.skip,
    captures=captures,
    quiet_turns=quiet_turns,
    effort=effort,
    is_win_near=is_win_near,
    allows_null_move=True,
    handicap=35,
    breadths=(Breadth.NARROW, Breadth.NARROW, Breadth.WIDE, Breadth.WIDE, Breadth.WIDEST),
    costly_turns=beam_turns,
)
