"""Works out a round robin's tables and cross-tables, and a ladder's order. Players are their ids."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pbem.features.tournaments.pairings import Entrant, Pairing

POINTS = {"1-0": (1.0, 0.0), "0-1": (0.0, 1.0), "1/2-1/2": (0.5, 0.5)}  # White's and Black's
FINAL = 0  # the final's number among the groups
# For White and for Black, by the result and whether it is a forfeit.
_MARKS: dict[tuple[str | None, bool], tuple[str, str]] = {
    ("1-0", False): ("1", "0"),
    ("0-1", False): ("0", "1"),
    ("1/2-1/2", False): ("½", "½"),
    ("1-0", True): ("+", "−"),
    ("0-1", True): ("−", "+"),
    ("*", False): ("×", "×"),
    (None, False): ("•", "•"),
}

Meeting = tuple[str, int | None]  # a mark, and the game's number if one was begun


@dataclass(frozen=True)
class Score:
    """One player's line in a group's table, with the figures that break ties."""

    player_id: int
    place: int
    points: float
    sonneborn_berger: float  # the points of the opponents who were beaten, and half of those who drew
    wins: int


class CrossRow(NamedTuple):
    """One player's row of a cross-table: their score, and their games against each of the others."""

    score: Score
    cells: list[list[Meeting] | None]  # in the order of the rows, with None against oneself


def table(players: Sequence[int], pairings: Iterable[Pairing]) -> list[Score]:
    """Returns one group's scores, best first.

    Ties go by the games between the tied players, then by Sonneborn-Berger, then by wins.
    """
    scored = list(_scored(pairings))
    points, direct, berger = (dict.fromkeys(players, 0.0) for _ in range(3))
    for player, _, gained in scored:
        points[player] += gained
    for player, opponent, gained in scored:
        berger[player] += gained * points[opponent]
        if points[player] == points[opponent]:
            direct[player] += gained
    wins = Counter(player for player, _, gained in scored if gained == 1)
    ranks = {each: (-points[each], -direct[each], -berger[each], -wins[each]) for each in players}
    return [Score(each, place, points[each], berger[each], wins[each]) for each, place in _placed(ranks)]


def tables(pairings: Iterable[Pairing]) -> dict[int, list[Score]]:
    """Returns the scores of each group, best first, by the group's number."""
    by_group: dict[int, list[Pairing]] = {}
    for each in pairings:
        by_group.setdefault(each.group_number, []).append(each)
    return {
        number: table(sorted({player for each in own for player in each.players}), own)
        for number, own in by_group.items()
    }


def cross_table(pairings: Sequence[Pairing]) -> list[CrossRow]:
    """Returns the cross-table for the pairings of one group, best player first."""
    scores = next(iter(tables(pairings).values()), [])
    at = {score.player_id: index for index, score in enumerate(scores)}
    met: list[list[list[Meeting]]] = [[[] for _ in scores] for _ in scores]
    for each in pairings:
        if each.game_id or each.result:
            white, black = at[each.white_id], at[each.black_id]
            for_white, for_black = _MARKS[each.result, each.forfeit is not None]
            met[white][black].append((for_white, each.game_id))
            met[black][white].append((for_black, each.game_id))
    return [
        CrossRow(score, [*met[own][:own], None, *met[own][own + 1 :]]) for own, score in enumerate(scores)
    ]


def overall(by_group: Mapping[int, list[Score]]) -> dict[int, tuple[int, float]]:
    """Returns each player's place in the whole tournament, and their points from all games.

    The finalists come first. The others follow by their place in their group, and then by its points.
    """
    ranks: dict[int, tuple[bool, int, float]] = {}
    points: dict[int, float] = {}
    for number in sorted(by_group, reverse=True):
        for score in by_group[number]:
            ranks[score.player_id] = (number != FINAL, score.place, -score.points)
            points[score.player_id] = points.get(score.player_id, 0) + score.points
    return {player: (place, points[player]) for player, place in _placed(ranks)}


def winners(scores: Sequence[Score], still_in: Iterable[int]) -> list[int]:
    """Returns the best-placed players of a group who have not left: several, if they share the place."""
    staying = set(still_in)
    left = [score for score in scores if score.player_id in staying]
    return [score.player_id for score in left if score.place == left[0].place]


def ladder(entries: Iterable[Entrant], pairings: Sequence[Pairing]) -> dict[int, tuple[int, float]]:
    """Returns the place and the points of each player on a ladder, from the top.

    The whole history is replayed by step, so a corrected result counts in its old place. A forfeit gives no
    points.
    """
    steps: dict[int, Entrant | Pairing] = {each.step: each for each in pairings if each.step}
    for entry in entries:
        steps |= dict.fromkeys(filter(None, (entry.joined_step, entry.left_step)), entry)
    order: list[int] = []
    for step, what in sorted(steps.items()):
        if isinstance(what, Entrant):
            (order.append if step == what.joined_step else order.remove)(what.player.id)
        elif what.winner_id == what.challenger_id and not what.forfeit and {*what.players} <= {*order}:
            upper, lower = sorted(map(order.index, what.players))
            if order[lower] == what.challenger_id:  # another game may have taken them past the loser
                order.insert(upper, order.pop(lower))
    points = dict.fromkeys(order, 0.0)
    for player, _, gained in _scored(each for each in pairings if not each.forfeit):
        points[player] = points.get(player, 0) + gained
    return {player: (place, points[player]) for place, player in enumerate(order, 1)}


def _scored(pairings: Iterable[Pairing]) -> Iterator[tuple[int, int, float]]:
    """Yields each result twice, once from each side: the player, the opponent, and the player's points."""
    for each in pairings:
        if gains := POINTS.get(each.result or ""):
            yield each.white_id, each.black_id, gains[0]
            yield each.black_id, each.white_id, gains[1]


def _placed(ranks: Mapping[int, Any]) -> Iterator[tuple[int, int]]:
    """Yields each player with a place, lowest rank first. Equal ranks share one, as in 1, 2, 2, 4."""
    places: dict[Any, int] = {}
    for count, player in enumerate(sorted(ranks, key=ranks.__getitem__), 1):
        yield player, places.setdefault(ranks[player], count)
