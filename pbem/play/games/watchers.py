"""Who follows whose game."""

import sqlalchemy as sa

from pbem.db.columns import metadata
from pbem.play.accounts.players import Player
from pbem.play.games.games import StoredGame

WATCHERS = sa.Table(
    "watchers",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id"), primary_key=True),
    sa.Column("player_id", sa.ForeignKey("players.id"), primary_key=True, index=True),
)


_OF_GAME = sa.select(WATCHERS.c.player_id).where(WATCHERS.c.game_id == sa.bindparam("game"))


def ids_of(db: sa.Connection, game: StoredGame) -> list[int]:
    return list(db.scalars(_OF_GAME, {"game": game.id}))


def watched_by(db: sa.Connection, player: Player) -> list[int]:
    query = sa.select(WATCHERS.c.game_id).where(WATCHERS.c.player_id == player.id)
    return list(db.scalars(query.order_by(WATCHERS.c.game_id)))


def add(db: sa.Connection, game_id: int, player: Player) -> None:
    remove(db, game_id, player)
    db.execute(WATCHERS.insert().values(game_id=game_id, player_id=player.id))


def remove(db: sa.Connection, game_id: int, player: Player) -> bool:
    delete = WATCHERS.delete().where(WATCHERS.c.game_id == game_id, WATCHERS.c.player_id == player.id)
    return bool(db.execute(delete).rowcount)


def drop(db: sa.Connection, game: StoredGame) -> None:
    db.execute(WATCHERS.delete().where(WATCHERS.c.game_id == game.id))
