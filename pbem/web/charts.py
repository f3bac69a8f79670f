"""Lays a rating's history out as a line, a game to a step."""

from typing import NamedTuple

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 392, 10, 130  # in the view box of the page's chart
_GRID_STEPS = (10, 25, 50, 100, 250, 500, 1000)
_MOST_GRID_GAPS = 4


class Chart(NamedTuple):
    points: str
    end: tuple[int, int]
    grid: list[tuple[int, int]]  # a rating and its height
    summary: str


def chart(ratings: list[int]) -> Chart | None:
    """None where there are too few games for a line."""
    if len(ratings) < 2:
        return None
    least, most = min(ratings), max(ratings)
    step = next(
        (each for each in _GRID_STEPS if most // each - least // each < _MOST_GRID_GAPS), _GRID_STEPS[-1]
    )
    low, high = least // step * step, (most // step + 1) * step
    across, down = (_RIGHT - _LEFT) / (len(ratings) - 1), (_BOTTOM - _TOP) / (high - low)
    line = [
        (_LEFT + round(index * across), _BOTTOM - round((each - low) * down))
        for index, each in enumerate(ratings)
    ]
    return Chart(
        " ".join([f"{x},{y}" for x, y in line]),
        line[-1],
        [(level, _BOTTOM - round((level - low) * down)) for level in range(low, high + 1, step)],
        f"The rating over the last {len(ratings)} games: from {ratings[0]} to {ratings[-1]}, "
        f"at most {most} and at least {least}.",
    )
