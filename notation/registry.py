"""The games that exist. A new game is a folder and one entry here."""

from typing import Any

from notation import evoq, vocare
from notation.errors import UnknownGameError
from notation.evoq.bot import STRATEGY as EVOQ_STRATEGY
from notation.evoq.lessons import COURSE as EVOQ_COURSE
from notation.game import Course, Game, Position
from notation.messages import msg, one_of, shortened
from notation.strategy import Strategy
from notation.vocare.bot import STRATEGY as VOCARE_STRATEGY
from notation.vocare.lessons import COURSE as VOCARE_COURSE

GAMES: dict[str, Game] = {entry.name: entry for entry in (evoq.GAME, vocare.GAME)}
# The games that the bot plays.
STRATEGIES: dict[str, Strategy[Any, Any]] = {evoq.GAME.name: EVOQ_STRATEGY, vocare.GAME.name: VOCARE_STRATEGY}
# The games that have lessons and puzzles.
COURSES: dict[str, Course] = {evoq.GAME.name: EVOQ_COURSE, vocare.GAME.name: VOCARE_COURSE}


def find_game(name: str) -> Game:
    """Returns the game with a name, title or tag, in any letter case. Raises `UnknownGameError` if none."""
    found = GAMES.get(name.strip().rstrip("!").lower())
    if found is None:
        raise UnknownGameError(
            msg(
                "There is no game called {name}. Try {games}.",
                name=repr(shortened(name, 30)),
                games=one_of(GAMES),
            )
        )
    return found


def position(name: str, fen: str | None = None) -> Position:
    """Returns the named game's starting position, or the position that the string `fen` describes."""
    found = find_game(name)
    return found.default_start if fen is None else found.from_fen(fen)
