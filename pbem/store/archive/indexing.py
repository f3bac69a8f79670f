"""Keeps the derived tables in step with the games."""

from collections.abc import Sequence
from io import BytesIO

import sqlalchemy as sa

import notation
from notation import Turn
from pbem.store.archive import listing, movetexts, names, openings, scores
from pbem.store.db import tables
from pbem.store.db.dialects import hold_lock
from pbem.store.play import games
from pbem.store.play.games import Status, StoredGame
from pbem.store.play.players import ANONYMOUS


def add(db: sa.Connection, game: StoredGame, turns: Sequence[Turn | str] | None = None) -> None:
    """`turns` spares reading them again."""
    listing.add(db, game)
    for player in (game.white, game.black) if game.is_imported else ():
        names.add_imported(db, player.name)
    _count(db, game, 1, turns)


def replace(db: sa.Connection, before: StoredGame, after: StoredGame) -> None:
    """For a game that has ended, or goes on after all."""
    listing.remove(db, before)
    _count(db, before, -1)
    add(db, after)


def _count(
    db: sa.Connection, game: StoredGame, times: int, turns: Sequence[Turn | str] | None = None
) -> None:
    if game.status is Status.FINISHED:
        # Transactions that end several games would meet on these counters in any order, and deadlock.
        # A rated game holds this lock already, so a second lock would bring the same danger.
        hold_lock(db, "ratings")
        scores.add(db, game, times)
        openings.add(db, game, _turns(db, game) if turns is None else turns, times)


def rebuild(db: sa.Connection) -> None:
    """Fill the derived tables again, from the games."""
    for table in tables.DERIVED:
        db.execute(table.delete())
    for number, name in db.execute(sa.select(*tables.players.c["id", "name"])).all():
        names.set_account(db, number, None if name == ANONYMOUS else name)
    for game in games.in_order_of(db, tables.games.c.id):
        add(db, game)


def _turns(db: sa.Connection, game: StoredGame) -> Sequence[Turn | str]:
    stored = movetexts.of(db, game)
    if isinstance(stored, bytes):
        return next(notation.read(BytesIO(stored), on_warning=lambda _: None)).turns
    return stored
