"""Lists the legal turns, lazily."""

from collections.abc import Iterator
from functools import cache

from notation.boards import members
from notation.vocare.board import BOARDS, HIGHEST_WALL, NEIGHBOURS, around, city_tiles, raised
from notation.vocare.state import (
    ATTACK,
    BUILD,
    MOVE,
    REMOVE,
    SOLDIER,
    SOVEREIGN,
    Act,
    Action,
    Merge,
    State,
    Summon,
    VocareTurn,
    new_act,
)

_merge = cache(Merge)


def legal_turns(state: State) -> Iterator[VocareTurn]:
    if state.winner() is not None:
        return
    near_enemy_walls = around(state.enemy_walls)
    for origin in members(state.friends):
        if state.levels[origin] == SOLDIER:
            yield from _soldiers_acts(state, origin, near_enemy_walls)
        else:
            yield from acts(state, origin, state.levels[origin])
    yield from merges(state)
    for room in summoning_room(state):
        tiles = 0
        while tiles := (tiles - room) & room:  # counts through the subsets of `room`
            yield Summon(tiles)


@cache
def _possible_acts(origin: int, sign: str) -> list[tuple[int, Act]]:
    """Returns (tile bit, turn) for a Soldier's action `sign` on each neighbouring tile, legal or not."""
    return [(1 << tile, Act(SOLDIER, origin, ((sign, tile),))) for tile in members(NEIGHBOURS[origin])]


def _soldiers_acts(state: State, origin: int, near_enemy_walls: int) -> list[Act]:
    """Returns one Soldier's legal actions. It is faster than `acts`, as it reuses ready-made turns."""
    size, _, friends, enemies, own_walls, enemy_walls, _, heights, _ = state
    adjacent, hostile = NEIGHBOURS[origin] & BOARDS[size], enemies | enemy_walls
    free = adjacent & ~(friends | hostile)
    buildable = free & ~near_enemy_walls
    if HIGHEST_WALL in heights:
        buildable = sum(1 << tile for tile in members(buildable) if heights[tile] < HIGHEST_WALL)
    options = ((MOVE, free), (ATTACK, adjacent & hostile), (BUILD, buildable), (REMOVE, free & own_walls))
    return [
        act for sign, tiles in options if tiles for bit, act in _possible_acts(origin, sign) if tiles & bit
    ]


def merges(state: State) -> Iterator[Merge]:
    levels, friends = state.levels, state.friends
    for origin in members(friends):
        if (level := levels[origin]) < SOVEREIGN and (partners := NEIGHBOURS[origin] & friends):
            for target in members(partners):
                if levels[target] == level:
                    yield _merge(level, origin, target)


def summoning_room(state: State) -> list[int]:
    """Returns the set of empty tiles in each city of the side to move, leaving out full cities."""
    return [room for city in state.cities(state.side) if (room := city & ~state.friends)]


def acts(state: State, origin: int, most_actions: int) -> Iterator[Act]:
    """Yields the legal turns of the unit on `origin` that take at most `most_actions` actions."""
    level, size, others = state.levels[origin], state.size, state.friends ^ 1 << origin

    def chains(
        done: tuple[Action, ...],
        at: int,
        held: bool,
        enemies: int,
        own_walls: int,
        enemy_walls: int,
        heights: bytes,
    ) -> Iterator[Act]:
        adjacent = NEIGHBOURS[at] & BOARDS[size]
        free = adjacent & ~(others | enemies | enemy_walls)
        options = (
            (MOVE, 0 if held else free),
            (ATTACK, adjacent & (enemies | enemy_walls)),
            (BUILD, free & ~around(enemy_walls)),
            (REMOVE, free & own_walls),
        )
        is_last = len(done) + 1 == most_actions
        for sign, tiles in options:
            for tile in members(tiles):
                if sign == BUILD and heights[tile] == HIGHEST_WALL:
                    continue
                chain, bit = (*done, (sign, tile)), 1 << tile
                yield new_act(level, origin, chain)
                if is_last:
                    continue
                if sign == MOVE:
                    yield from chains(chain, tile, held, enemies, own_walls, enemy_walls, heights)
                elif sign == BUILD:
                    yield from chains(
                        chain, at, held, enemies, own_walls | bit, enemy_walls, raised(heights, tile, 1)
                    )
                elif sign == REMOVE:
                    left = own_walls ^ bit if heights[tile] == 1 else own_walls
                    yield from chains(chain, at, held, enemies, left, enemy_walls, raised(heights, tile, -1))
                else:
                    kills = bool(enemies & bit)
                    falls = not kills and heights[tile] == 1
                    alive, standing = enemies & ~bit, enemy_walls ^ bit if falls else enemy_walls
                    if alive or city_tiles(size, standing, others | 1 << at | own_walls):
                        lowered = heights if kills else raised(heights, tile, -1)
                        yield from chains(chain, at, held or falls, alive, own_walls, standing, lowered)

    return chains((), origin, False, state.enemies, state.own_walls, state.enemy_walls, state.heights)
