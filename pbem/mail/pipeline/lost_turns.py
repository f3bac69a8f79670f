"""Finds the turns that a restore has lost, in a player's quote of a mail that we no longer know."""

import re
from collections.abc import Iterator

from notation import Likeness, TurnError
from pbem.db import Connection, server
from pbem.play.games import games
from pbem.play.games.games import StoredGame

_MOVE_NUMBER = re.compile(r"([0-9]{1,6})\.(\.\.)?")
_MOST_WORDS = 5000
_MOST_TURNS = 100


def quoted(db: Connection, game: StoredGame, text: str) -> list[str]:
    """Returns the legal turns that a quoted mail lists beyond the game's last stored one, after a restore."""
    if not game.is_running or server.get(db, server.LAST_RESTORE) is None:
        return []
    played = games.turns_of(db, game)
    ways = [
        turns[game.ply - first :]
        for first, turns in _lists(game, text.split()[:_MOST_WORDS])
        if 0 <= first <= game.ply and turns[: game.ply - first] == played[first:]
    ]
    position, lost = game.position, []
    for turn in max(ways, key=len, default=[])[:_MOST_TURNS]:
        try:
            step, position = position.step(turn)
        except TurnError:
            break
        lost.append(str(step))
    return lost


def _lists(game: StoredGame, words: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Yields each run of numbered turns in a text's words, with the number of plies before it."""
    first: int | None = None
    turns: list[str] = []
    for word in [*words, ""]:
        if number := _MOVE_NUMBER.fullmatch(word):
            ply = 2 * (int(number[1]) - game.start.move_number) + bool(number[2]) - game.start.side
            if first is None or ply != first + len(turns):
                first, turns = ply, []
        elif first is not None and game.rules.likeness(word) is Likeness.TURN:
            turns.append(word)
        elif first is not None:
            yield first, turns
            first = None
