"""EVOQ! behind the strategy interface."""

from notation.evoq import candidates, fen, judging, rules
from notation.strategy import Strategy

STRATEGY = Strategy(
    read=fen.read,
    play=rules.play,
    evaluate=judging.evaluate,
    winning_turn=candidates.winning_turn,
    captures=candidates.captures,
    quiet_turns=candidates.quiet_turns,
    effort=candidates.effort,
)
