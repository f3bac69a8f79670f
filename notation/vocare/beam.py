"""Finds turns that the bot's rules of thumb overlook, by a beam search through each unit's actions."""

from collections.abc import Iterator
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from notation.boards import members
from notation.vocare import legal_turns, rules
from notation.vocare.board import BOARDS, around, nearest
from notation.vocare.evaluation import WORTH, evaluate, under_threat
from notation.vocare.state import BUILD, MOVE, SOLDIER, Act, Chain, State

_MOST_UNITS, _MOST_TURNS = 10, 40
_WIDTH = 4  # how many chains that do more than walk are continued after each action
_RISK = 8  # a unit that ends in the enemy's range is taken to lose one part in so many of its worth


class _Partial(NamedTuple):
    """A chain that may go on, with the unit's tile and the state in which it would."""

    score: int
    chain: Chain
    at: int
    state: State


def beam_turns(state: State) -> list[Act]:
    """Returns the turns of the units at the front that evaluate best. It costs thousands of evaluations."""
    scored = []
    for origin in islice(_units_from_the_front(state), _MOST_UNITS):
        level = state.levels[origin]
        for score, chain, at, after in _chains(state, origin):
            risk = (under_threat(after) >> at & 1) * WORTH[level] // _RISK
            scored.append((score - risk, Act(level, origin, chain)))
    scored.sort(key=lambda each: -each[0])
    return [turn for _, turn in scored[:_MOST_TURNS]]


def _units_from_the_front(state: State) -> Iterator[int]:
    """Yields the tiles of the units that can chain actions, those nearest to the enemy first."""
    not_boxed_in = state.friends & around(BOARDS[state.size] & ~state.friends)
    units = sum(1 << tile for tile in members(not_boxed_in) if state.levels[tile] > SOLDIER)
    while front := nearest(units, state.enemies | state.enemy_walls):
        yield from members(front)
        units ^= front


def _chains(state: State, origin: int) -> Iterator[_Partial]:
    """Yields one unit's chains, each with a result of its own.

    Every walk is continued, since walking shows its worth only in what the unit does next.
    """
    beam, reached = [_Partial(0, (), origin, state)], {state._replace(move_number=0)}
    for _ in range(state.levels[origin]):
        walks: list[_Partial] = []
        others: list[_Partial] = []
        for _, done, at, before in beam:
            is_held = before.enemy_walls != state.enemy_walls
            for step in legal_turns.acts(before, at, 1):
                sign, tile = step.actions[0]
                if (sign == MOVE and is_held) or (sign == BUILD and before.heights[tile]):
                    continue
                played = rules.play(before, step)
                after = rules.skip(played)._replace(move_number=0)
                if after not in reached and after.winner() is None:
                    reached.add(after)
                    chain = done + step.actions
                    found = _Partial(-evaluate(played), chain, tile if sign == MOVE else at, after)
                    (walks if all(sign == MOVE for sign, _ in chain) else others).append(found)
                    yield found
        beam = walks + sorted(others, key=attrgetter("score"), reverse=True)[:_WIDTH]
