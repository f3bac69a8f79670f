"""Games with their turns, each in one row."""

from typing import Any

import sqlalchemy as sa

from pbem.store import ordered
from pbem.store.games import GAMES, Game, load
from pbem.store.tables import games, imports, turns

Movetext = list[str] | bytes  # the turns of a game that was played here, or an imported game's whole record

_JOINED = ordered.joined(turns.c.ply, turns.c.text)
_TURNS = sa.select(_JOINED).where(turns.c.game_id == sa.bindparam("number"))
_RECORD = sa.select(imports.c.record).where(imports.c.game_id == sa.bindparam("number"))
_OWN_TURNS = sa.select(_JOINED).where(turns.c.game_id == games.c.id).scalar_subquery()
_WHOLE = GAMES.add_columns(imports.c.record, _OWN_TURNS)
_ONE = _WHOLE.where(games.c.id == sa.bindparam("number"))
_SOME = _WHOLE.where(games.c.id.in_(sa.bindparam("numbers", expanding=True))).order_by(games.c.id)


def of(db: sa.Connection, game: Game) -> Movetext:
    found: Any = db.scalar(_RECORD if game.is_imported else _TURNS, {"number": game.id})
    return bytes(found) if game.is_imported else ordered.split(found)


def get(db: sa.Connection, number: int) -> tuple[Game, Movetext] | None:
    row = db.execute(_ONE, {"number": number}).first()
    return _loaded(*row) if row else None


def get_all(db: sa.Connection, numbers: list[int]) -> list[tuple[Game, Movetext]]:
    """By number."""
    return [_loaded(*row) for row in db.execute(_SOME, {"numbers": numbers}).all()]


def _loaded(*columns: Any) -> tuple[Game, Movetext]:
    record, numbered = columns[-2:]
    return load(columns[:-2]), bytes(record) if record else ordered.split(numbered)
