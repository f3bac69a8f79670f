"""Vocare behind the strategy interface."""

from notation.strategy import Strategy
from notation.vocare import candidates, fen, judging, raids, rules
from notation.vocare.state import State


def _skip(state: State) -> State:
    size, side, friends, enemies, own_walls, enemy_walls, levels, heights, move_number = state
    return State(size, side.other, enemies, friends, enemy_walls, own_walls, levels, heights, move_number)


STRATEGY = Strategy(
    read=fen.read,
    play=rules.play,
    evaluate=judging.evaluate,
    winning_turn=raids.winning_turn,
    skip=_skip,
    captures=raids.captures,
    quiet_turns=candidates.quiet_turns,
    effort=candidates.effort,
)
