"""Plays and judges any game that has a `Strategy`: the search, the prover, reviews and puzzle mining."""
