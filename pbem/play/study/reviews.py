"""Which games the computer may judge, and the reviews that it has made."""

import re
from collections.abc import Iterable
from datetime import datetime

from notation import Position, Record, Side
from notation.engine.review import Review
from notation.registry import STRATEGIES
from pbem.play.study.review_events import NoOpinionWhileRunning, NothingToReview, PositionInPlay
from pbem.store import Connection
from pbem.store.play import jobs, reviews
from pbem.store.play.games import Status, StoredGame
from pbem.store.play.jobs import Kind

_COMMON_OPENING_PLIES = 4


def renew(db: Connection, game: StoredGame, now: datetime) -> None:
    """For a game that has ended, was reopened or has a new result."""
    reviews.drop(db, game)
    jobs.schedule(db, Kind.REVIEW, game.id, now if is_reviewable(game) else None)


def is_reviewable(game: StoredGame) -> bool:
    return game.status is Status.FINISHED and game.ply > 0 and game.variant in STRATEGIES


def require_reviewable(game: StoredGame) -> None:
    if game.is_running:
        raise NoOpinionWhileRunning(game.id, is_against_bot=not is_between_people(game))
    if not is_reviewable(game):
        raise NothingToReview(game.id)


def stored(db: Connection, game: StoredGame) -> Review | None:
    found = reviews.get(db, game) if is_reviewable(game) and not game.is_imported else None
    return Review.from_dict(found) if found else None


def is_between_people(game: StoredGame) -> bool:
    return not (game.white.is_program or game.black.is_program)


def require_no_position_in_play(db: Connection, game: StoredGame, positions: Iterable[Position]) -> None:
    """Keeps anyone from copying a running game into another, to have that one judged in its place."""
    is_set_up = game.start not in (game.rules.default_start, game.rules.black_start)
    fens = (position.fen() for position in positions)
    for other in filter(is_between_people, reviews.running_at(db, game.variant, fens)):
        shares_a_player = any(game.player(side) in (other.white, other.black) for side in Side)
        # Games meet by chance in their first turns, and those of strangers may meet later too.
        by_chance = 0 if is_set_up and shares_a_player else _COMMON_OPENING_PLIES
        if (is_set_up or shares_a_player) and other.ply > by_chance:
            raise PositionInPlay(other.id)


def is_running_between_people(record: Record) -> bool:
    """Whether a server exported it from such a game. Any other record with no result may be a study."""
    tags = record.tags
    is_exported = tags.get("Mode") == "EM" and re.search(r"/games/[0-9]+$", tags.get("Site", ""))
    is_running = record.result == "*" and "Termination" not in tags
    return (
        bool(is_exported) and is_running and "program" not in (tags.get("WhiteType"), tags.get("BlackType"))
    )
