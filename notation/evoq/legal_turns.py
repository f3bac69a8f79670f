"""Lists the legal turns."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from notation.boards import members
from notation.evoq.board import BOARD, GATES, LINKED, NEIGHBOURS, touching, within
from notation.evoq.state import (
    CIRCLE_PLACES,
    DRAGONIZE,
    ELF,
    EVOCABLE,
    FUSIONS,
    NOWHERE,
    PASS,
    PITS,
    EvoqTurn,
    Holdings,
    State,
    in_order,
    new_turn,
    stats,
)

# Turns are immutable, and finding one again is cheaper than making it.
_turn = lru_cache(maxsize=1 << 15)(new_turn)


def legal_turns(state: State) -> Iterator[EvoqTurn]:
    if state.winner() is None:
        turns = turns_with_action(state)
        yield next(turns, PASS)
        yield from turns


def turns_with_action(state: State) -> Iterator[EvoqTurn]:
    """Yields every legal turn but the pass, those with fewer sorceries first."""
    deck, pits, circle = state.own
    for casts, pits_left, active in sorcery_choices(pits, circle):
        yield from _actions(state, Holdings(deck, pits_left, active), casts)


def sorcery_choices(pits: str, circle: str) -> Iterator[tuple[str, str, str]]:
    """Yields each set of sorceries that may be cast, smallest first, with the pits and circle after it."""
    castable = [captive for captive in dict.fromkeys(pits) if captive not in circle]
    for count in range(CIRCLE_PLACES - len(circle) + 1):
        for chosen in combinations(castable, count):
            casts, left = "".join(chosen), pits
            for captive in casts:
                left = left.replace(captive, "", 1)
            yield casts, left, in_order(circle + casts)


def _actions(state: State, own: Holdings, casts: str) -> Iterator[EvoqTurn]:
    """Yields every legal evocation, move, attack and fusion that can follow the sorceries `casts`."""
    board, _, friends, enemies, _, other, _ = state
    empty = BOARD & ~(friends | enemies)
    for piece in EVOCABLE:
        if piece in own.deck:
            for target in members(NEIGHBOURS[state.own_elf()] & empty):
                yield _turn(piece, NOWHERE, target, False, "", "", casts)

    ours, theirs = stats(own.circle, other.circle), stats(other.circle, own.circle)
    partners = 0 if DRAGONIZE in own.circle else friends if DRAGONIZE in other.circle else friends | enemies
    for origin in members(friends):
        piece = board[origin]
        walks, teleports = last_steps(origin, ours[piece].speed, friends, enemies)
        for target in members((walks | teleports) & empty):
            yield _turn(piece, origin, target, False, "", "", casts)
        for target in members(walks & enemies):
            attackers = friends & NEIGHBOURS[target] | 1 << origin
            if sum(ours[board[cell]].power for cell in members(attackers)) > theirs[board[target]].defence:
                for released in _releases(own.pits, board[target]):
                    yield _turn(piece, origin, target, True, "", released, casts)
        for target in members(teleports & partners):
            result = FUSIONS.get(piece + board[target])
            if result and result in own.deck:
                captures = bool(enemies >> target & 1)
                for released in _releases(own.pits, board[target]) if captures else [""]:
                    yield _turn(piece, origin, target, captures, result, released, casts)


def _releases(pits: str, captive: str) -> list[str]:
    """Returns the captives that may be given back after a capture, or `[""]` if the pits have room."""
    if captive == ELF or len(pits) < PITS:
        return [""]
    return list(dict.fromkeys(in_order(pits + captive)))


def last_steps(origin: int, speed: int, friends: int, enemies: int) -> tuple[int, int]:
    """Returns two sets of hexes that a piece can reach: with a walk as its last step, and with a teleport."""
    if not speed:
        return 0, 0
    open_gates = GATES & ~((friends | enemies) ^ 1 << origin)
    before = within(origin, speed - 1, BOARD ^ enemies, open_gates)
    return touching(before), LINKED[before & open_gates]
