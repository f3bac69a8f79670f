"""The reviews of finished games, and who waits for a review or a hint."""

from collections.abc import Iterable
from string import digits
from typing import Any

import sqlalchemy as sa

from pbem.store.db.dialects import Upsert
from pbem.store.db.tables import games, jobs, players
from pbem.store.db.tables.reviews import opinion_requests as requests
from pbem.store.db.tables.reviews import reviews
from pbem.store.play.games import GAMES, Status, StoredGame, load
from pbem.store.play.jobs import Kind
from pbem.store.play.players import Player

_OF_GAME = sa.select(reviews.c.review).where(reviews.c.game_id == sa.bindparam("game"))
_DROP = reviews.delete().where(reviews.c.game_id == sa.bindparam("game"))
_PUT = Upsert(reviews, sets=["review"])
_REQUEST = Upsert(requests, sets=["revision"])


def get(db: sa.Connection, game: StoredGame) -> dict[str, Any] | None:
    found: dict[str, Any] | None = db.scalar(_OF_GAME, {"game": game.id})
    return found


def put(db: sa.Connection, game: StoredGame, review: dict[str, Any]) -> None:
    _PUT.run(db, {"game_id": game.id, "review": review})


def drop(db: sa.Connection, game: StoredGame) -> None:
    db.execute(_DROP, {"game": game.id})


def newest_without(db: sa.Connection, before: int | None) -> int | None:
    """The last game below a number that was finished here, and has neither a review nor a job for one."""
    query = sa.select(games.c.id).where(
        games.c.status == Status.FINISHED,
        games.c.white_id.is_not(None),
        games.c.ply > 0,
        ~sa.exists().where(reviews.c.game_id == games.c.id),
        ~sa.exists().where(jobs.c.kind == Kind.REVIEW, jobs.c.subject_id == games.c.id),
        sa.true() if before is None else games.c.id < before,
    )
    number: int | None = db.scalar(query.order_by(games.c.id.desc()).limit(1))
    return number


def running_at(db: sa.Connection, variant: str, fens: Iterable[str]) -> list[StoredGame]:
    """The running games that stand at one of these positions, whatever the move number."""
    stands_there = sa.func.rtrim(games.c.fen, digits).in_({fen.rstrip(digits) for fen in fens})
    query = GAMES.where(games.c.status == Status.RUNNING, games.c.variant == variant, stands_there)
    return [load(row) for row in db.execute(query.order_by(games.c.id))]


def add_request(db: sa.Connection, game: StoredGame, player: Player) -> None:
    _REQUEST.run(db, {"game_id": game.id, "player_id": player.id, "revision": _wanted_at(game)})


def requesters(db: sa.Connection, game: StoredGame) -> list[Player]:
    """Those who wait for a hint in the game as it stands, or if it is over, for its review."""
    query = sa.select(players.c.id, players.c.name, players.c.is_program).join(requests)
    query = query.where(requests.c.game_id == game.id, requests.c.revision == _wanted_at(game))
    return [Player(*row) for row in db.execute(query.order_by(players.c.id))]


def drop_requests(db: sa.Connection, game: StoredGame) -> None:
    db.execute(requests.delete().where(requests.c.game_id == game.id))


def _wanted_at(game: StoredGame) -> int | None:
    return game.revision if game.is_running else None
