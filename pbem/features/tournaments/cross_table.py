"""One group as a cross-table: a row for each player, with their games against each of the others."""

from collections.abc import Sequence
from typing import NamedTuple

from pbem.features.tournaments import scoring
from pbem.features.tournaments.pairings import Pairing
from pbem.features.tournaments.scoring import Score

RUNNING = "•"
# For White and for Black, by the result and whether it is a forfeit.
_MARKS: dict[tuple[str | None, bool], tuple[str, str]] = {
    ("1-0", False): ("1", "0"),
    ("0-1", False): ("0", "1"),
    ("1/2-1/2", False): ("½", "½"),
    ("1-0", True): ("+", "−"),
    ("0-1", True): ("−", "+"),
    ("*", False): ("×", "×"),
    (None, False): (RUNNING, RUNNING),
}

Meeting = tuple[str, int | None]  # a mark, and the game's number if one was begun


class Row(NamedTuple):
    score: Score
    cells: list[list[Meeting] | None]  # in the order of the rows, with None against oneself


def rows(pairings: Sequence[Pairing]) -> list[Row]:
    scores = next(iter(scoring.tables(pairings).values()), [])
    at = {score.player_id: index for index, score in enumerate(scores)}
    met: list[list[list[Meeting]]] = [[[] for _ in scores] for _ in scores]
    for each in pairings:
        if each.game_id or each.result:
            white, black = at[each.white_id], at[each.black_id]
            for_white, for_black = _MARKS[each.result, each.forfeit is not None]
            met[white][black].append((for_white, each.game_id))
            met[black][white].append((for_black, each.game_id))
    return [Row(score, [*met[own][:own], None, *met[own][own + 1 :]]) for own, score in enumerate(scores)]
