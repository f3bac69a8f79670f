"""Integers as sets of tiles."""

from collections.abc import Iterator


def members(bits: int) -> Iterator[int]:
    """The tiles of a set, lowest first."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
