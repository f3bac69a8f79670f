"""Studying the games: proofs, reviews, puzzles and lessons."""
