"""The records of imported games."""

from hashlib import sha256

import sqlalchemy as sa

from pbem.store import games
from pbem.store.games import Game
from pbem.store.tables import imports


def has(db: sa.Connection, record: str) -> bool:
    return db.scalar(sa.select(imports.c.game_id).where(imports.c.digest == _digest(record))) is not None


def add(db: sa.Connection, game: Game, record: str) -> None:
    names = {"white": game.white.name, "black": game.black.name}
    folded = {f"folded_{side}": name.casefold() for side, name in names.items()}
    row = {"game_id": games.add(db, game).id, "digest": _digest(record), "record": record.encode()}
    db.execute(imports.insert(), row | names | folded)


def record_of(db: sa.Connection, game: Game) -> bytes:
    record: bytes = db.execute(sa.select(imports.c.record).where(imports.c.game_id == game.id)).scalar_one()
    return record


def _digest(record: str) -> str:
    return sha256(record.encode()).hexdigest()
