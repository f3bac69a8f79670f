"""The records of imported games."""

from hashlib import sha256

import sqlalchemy as sa

from pbem.store import games
from pbem.store.games import Game
from pbem.store.tables import imports


def has(db: sa.Connection, record: str) -> bool:
    return db.scalar(sa.select(imports.c.game_id).where(imports.c.digest == _digest(record))) is not None


def add(db: sa.Connection, game: Game, record: str) -> Game:
    names = {"white": game.white.name, "black": game.black.name}
    folded = {f"folded_{side}": name.casefold() for side, name in names.items()}
    game = games.add(db, game)
    row = {"game_id": game.id, "digest": _digest(record), "record": record.encode()}
    db.execute(imports.insert(), row | names | folded)
    return game


def _digest(record: str) -> str:
    return sha256(record.encode()).hexdigest()
