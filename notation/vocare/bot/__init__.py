"""What the bot knows about Vocare: which turns to try, and how good a position is."""

from notation.strategy import Strategy
from notation.vocare import fen, rules
from notation.vocare.bot import captures, evaluation, quiet_turns
from notation.vocare.state import State


def _skip(state: State) -> State:
    size, side, friends, enemies, own_walls, enemy_walls, levels, heights, move_number = state
    return State(size, side.other, enemies, friends, enemy_walls, own_walls, levels, heights, move_number)


STRATEGY = Strategy(
    read=fen.read,
    play=rules.play,
    evaluate=evaluation.evaluate,
    winning_turn=captures.winning_turn,
    skip=_skip,
    captures=captures.captures,
    quiet_turns=quiet_turns.quiet_turns,
    effort=quiet_turns.effort,
    is_win_near=captures.is_win_near,
)
