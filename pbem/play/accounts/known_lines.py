"""Stores the lines that a player is known to send with each mail, such as a signature, as hashes."""

from collections.abc import Iterable

import sqlalchemy as sa

from pbem.play.accounts.players import PLAYERS, Player

MOST = 200  # for one player; the oldest give way

_OF_PLAYER = sa.select(PLAYERS.c.known_lines).where(PLAYERS.c.id == sa.bindparam("player"))


def get(db: sa.Connection, player: Player) -> list[str]:
    """Returns a player's hashes, beginning with the newest."""
    stored: str = db.execute(_OF_PLAYER, {"player": player.id}).scalar_one()
    return stored.split()


def add(db: sa.Connection, player: Player, hashes: Iterable[str]) -> None:
    _store(db, player, list(dict.fromkeys([*hashes, *get(db, player)]))[:MOST])


def erase(db: sa.Connection, player: Player) -> None:
    _store(db, player, [])


def _store(db: sa.Connection, player: Player, hashes: list[str]) -> None:
    db.execute(PLAYERS.update().where(PLAYERS.c.id == player.id).values(known_lines=" ".join(hashes)))
