"""Who meets whom in a round robin, and with which colour. Pure functions."""

from collections.abc import Sequence
from math import ceil
from typing import TypeVar

LARGEST_GROUP = 16
MOST_PLAYERS = LARGEST_GROUP**2  # so that the winners of the groups fill one final

_T = TypeVar("_T")


def rounds(players: Sequence[_T], is_double: bool = False) -> list[list[tuple[_T, _T]]]:
    """Berger's table, as White and Black for each game. Among an odd number, one sits each round out.

    A double round robin plays it again with the colours reversed. Its first half swaps its last two rounds,
    as FIDE recommends, so that nobody has one colour three times running.
    """
    count = len(players) + len(players) % 2
    table = [
        [(players[white], players[black]) for white, black in pairs if max(white, black) < len(players)]
        for pairs in (_round(count, index) for index in range(count - 1))
    ]
    if not is_double:
        return table
    return [*table[:-2], *table[:-3:-1], *([(black, white) for white, black in pairs] for pairs in table)]


def _round(count: int, index: int) -> list[tuple[int, int]]:
    """The last player stays put and changes colour. The others sit in a ring, which turns by half."""
    last, half = count - 1, count // 2
    first = index * half % last
    others = [((first + step) % last, (first - step) % last) for step in range(1, half)]
    return [(last, first) if index % 2 else (first, last), *others]


def groups(best_first: Sequence[_T]) -> list[list[_T]]:
    """As few as will do. Players are dealt out to and fro, which evens out both size and strength."""
    count = ceil(len(best_first) / LARGEST_GROUP)
    dealt: list[list[_T]] = [[] for _ in range(count)]
    for index, player in enumerate(best_first):
        lap, at = divmod(index, count)
        dealt[-1 - at if lap % 2 else at].append(player)
    return dealt
