"""Learning from games: reviews, puzzles and lessons."""
