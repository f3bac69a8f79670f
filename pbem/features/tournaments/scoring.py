"""Works out a round robin's tables and cross-tables, and a ladder's order. Players are their ids."""

import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from math import inf
from typing import Any, NamedTuple

from pbem.features.tournaments.pairings import DOUBLE_FORFEIT, Entrant, Forfeit, Pairing

POINTS = {"1-0": (1.0, 0.0), "0-1": (0.0, 1.0), "1/2-1/2": (0.5, 0.5)}  # White's and Black's
FINAL = 0  # the final's number among the groups
# For White and for Black, by the result and whether it is a forfeit.
_MARKS: dict[tuple[str | None, bool], tuple[str, str]] = {
    ("1-0", False): ("1", "0"),
    ("0-1", False): ("0", "1"),
    ("1/2-1/2", False): ("½", "½"),
    ("1-0", True): ("+", "−"),
    ("0-1", True): ("−", "+"),
    (DOUBLE_FORFEIT, True): ("−", "−"),
    ("*", False): ("×", "×"),
    (None, False): ("•", "•"),
}

Meeting = tuple[str, int | None]  # a mark, and the game's number if one was begun


class TieBreak(StrEnum):
    """What sets players with the same points apart, in the order in which it is tried."""

    DIRECT = "direct"  # the games between them
    SONNEBORN_BERGER = "sonneborn-berger"
    WINS = "wins"


@dataclass(frozen=True)
class Score:
    """One player's line in a group's table, with the figures that break ties."""

    player_id: int
    place: int
    points: float
    direct: float  # the points against those who have the same total
    sonneborn_berger: float  # the points of the opponents who were beaten, and half of those who drew
    wins: int

    def tie_break(self, other: "Score") -> TieBreak | None:
        """Returns what sets two players with the same points apart, or None if nothing does or needs to."""
        differs = {
            TieBreak.DIRECT: self.direct != other.direct,
            TieBreak.SONNEBORN_BERGER: self.sonneborn_berger != other.sonneborn_berger,
            TieBreak.WINS: self.wins != other.wins,
        }
        return next((each for each in TieBreak if differs[each] and self.points == other.points), None)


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
    return [
        Score(each, place, points[each], direct[each], berger[each], wins[each])
        for each, place in _placed(ranks)
    ]


def tables(pairings: Iterable[Pairing], entries: Iterable[Entrant] = ()) -> dict[int, list[Score]]:
    """Returns the scores of each group, best first, by the group's number.

    With `entries`, a group that has yet to be paired has a table too.
    """
    games: dict[int, list[Pairing]] = {}
    for each in pairings:
        games.setdefault(each.group_number, []).append(each)
    members = {number: {player for each in own for player in each.players} for number, own in games.items()}
    for entry in entries:
        members.setdefault(entry.group_number, set()).add(entry.player.id)
    return {number: table(sorted(players), games.get(number, [])) for number, players in members.items()}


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


def winners(scores: Sequence[Score], eligible: Iterable[int]) -> list[int]:
    """Returns the best-placed players of a group among the eligible: several, if they share the place."""
    wanted = set(eligible)
    left = [score for score in scores if score.player_id in wanted]
    return [score.player_id for score in left if score.place == left[0].place]


@dataclass
class Ladder:
    """A ladder at one step of its history: its players from the top, and everyone's points."""

    order: list[int]
    points: dict[int, float]

    def replay(self, entries: Iterable[Entrant], pairings: Iterable[Pairing], steps: Container[int]) -> None:
        """Applies the joinings, leavings and results that have one of the steps."""
        played = {each.step: each for each in pairings if each.step and each.step in steps}
        history: dict[int, Entrant | Pairing] = {**played}
        for entry in entries:
            history |= {
                step: entry for step in (entry.joined_step, entry.left_step) if step and step in steps
            }
        for step, what in sorted(history.items()):
            if isinstance(what, Entrant):
                (self.order.append if step == what.joined_step else self.order.remove)(what.player.id)
            elif what.winner_id == what.challenger_id and what.forfeit != Forfeit.NO_SHOW:
                self._climb(what)
        for player, gained in ladder_points(played.values()).items():
            self.points[player] = self.points.get(player, 0) + gained

    def places(self) -> dict[int, tuple[int, float]]:
        """Returns the place and the points of each player, from the top."""
        return {player: (place, self.points.get(player, 0)) for place, player in enumerate(self.order, 1)}

    def _climb(self, won: Pairing) -> None:
        """Moves a challenger who has won into the loser's place, if the loser is still above them."""
        with suppress(ValueError):  # one of them has left
            upper, lower = sorted(map(self.order.index, won.players))
            if self.order[lower] == won.challenger_id:  # another game may have taken them past the loser
                self.order.insert(upper, self.order.pop(lower))


def ladder(
    entries: Collection[Entrant], pairings: Iterable[Pairing], since: int = 0
) -> dict[int, tuple[int, float]]:
    """Returns the place and the points of each player on a ladder, from the top.

    The entries' own places and points are taken to be those at the step `since`.
    """
    later = range(since + 1, sys.maxsize)
    were_in = [each for each in entries if each.joined_step <= since and (each.left_step or inf) > since]
    order = [each.player.id for each in sorted(were_in, key=lambda each: each.place or inf)]
    present = Ladder(order, {each.player.id: each.points for each in entries if since})
    present.replay(entries, pairings, later)
    return present.places()


def ladder_points(pairings: Iterable[Pairing]) -> defaultdict[int, float]:
    """Returns each player's points from some of a ladder's games. A forfeit gives none."""
    points: defaultdict[int, float] = defaultdict(float)
    for player, _, gained in _scored(each for each in pairings if not each.forfeit):
        points[player] += gained
    return points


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
