"""EVOQ! behind the strategy interface."""

from notation.evoq import candidates, fen, judging, rules
from notation.evoq.state import State
from notation.strategy import Strategy


def _skip(state: State) -> State:
    board, side, friends, enemies, own, other, move_number = state
    return State(board, side.other, enemies, friends, other, own, move_number)


STRATEGY = Strategy(
    read=fen.read,
    play=rules.play,
    evaluate=judging.evaluate,
    winning_turn=candidates.winning_turn,
    skip=_skip,
    captures=candidates.captures,
    quiet_turns=candidates.quiet_turns,
    effort=candidates.effort,
)
