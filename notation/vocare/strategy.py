"""Vocare behind the strategy interface."""

from notation.strategy import Strategy
from notation.vocare import candidates, fen, judging, raids, rules

STRATEGY = Strategy(
    read=fen.read,
    play=rules.play,
    evaluate=judging.evaluate,
    winning_turn=raids.winning_turn,
    captures=raids.captures,
    quiet_turns=candidates.quiet_turns,
    effort=candidates.effort,
)
