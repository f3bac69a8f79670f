"""The tables of exercises."""
