"""Keeps the derived tables in step with the games."""

from collections.abc import Iterator, Sequence
from io import BytesIO

import sqlalchemy as sa

import notation
from notation import Turn
from pbem.store import listing, locks, movetexts, openings, scores
from pbem.store.games import NO_ACCOUNT, Game, Status
from pbem.store.players import Player
from pbem.store.tables import games, imports

_BATCH = 500


def add(db: sa.Connection, game: Game, turns: Sequence[Turn | str] | None = None) -> None:
    """`turns` spares reading them again."""
    listing.add(db, game)
    if game.status is Status.FINISHED:
        # Transactions that end several games would meet on these counters in any order, and deadlock.
        # A rated game holds this lock already, so a second lock would bring the same danger.
        locks.hold(db, "ratings")
        scores.add(db, game)
        openings.add(db, game, _turns(db, game) if turns is None else turns)


def add_all(db: sa.Connection) -> None:
    """Fill the derived tables, which must be empty."""
    for game in _all_games(db):
        add(db, game)


def _turns(db: sa.Connection, game: Game) -> Sequence[Turn | str]:
    stored = movetexts.of(db, game)
    if isinstance(stored, bytes):
        return next(notation.read(BytesIO(stored), on_warning=lambda _: None)).turns
    return stored


def _all_games(db: sa.Connection) -> Iterator[Game]:
    """A migration calls this, so it reads only columns of the first schema."""
    plain = ("id", "variant", "rated", "start_fen", "fen", "ply", "result", "started_at", "updated_at")
    query = sa.select(*games.c[(*plain, "status", "white_id", "black_id")], *imports.c["white", "black"])
    query, after = query.outerjoin_from(games, imports).order_by(games.c.id).limit(_BATCH), 0
    while rows := db.execute(query.where(games.c.id > after)).all():
        for row in rows:
            yield Game(
                white=Player(row.white_id or NO_ACCOUNT, row.white or ""),
                black=Player(row.black_id or NO_ACCOUNT, row.black or ""),
                status=Status(row.status),
                **{name: getattr(row, name) for name in plain},
            )
        after = rows[-1].id
