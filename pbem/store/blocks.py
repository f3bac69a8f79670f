"""Whose invitations a player refuses.

An address is kept as it was given and not as its owner, so that no answer can show whose it is.
"""

import sqlalchemy as sa

from pbem.store import players
from pbem.store.players import Player
from pbem.store.tables import blocks


def _name(who: Player | str) -> str:
    return str(who.id) if isinstance(who, Player) else who.lower()


def add(db: sa.Connection, player: Player, who: Player | str) -> None:
    remove(db, player, who)
    db.execute(blocks.insert().values(player_id=player.id, blocked=_name(who)))


def remove(db: sa.Connection, player: Player, who: Player | str) -> bool:
    return bool(
        db.execute(
            blocks.delete().where(blocks.c.player_id == player.id, blocks.c.blocked == _name(who))
        ).rowcount
    )


def is_blocked(db: sa.Connection, player: Player, challenger: Player) -> bool:
    names = [_name(challenger), *map(_name, players.addresses_of(db, challenger))]
    query = sa.select(blocks.c.player_id).where(blocks.c.player_id == player.id, blocks.c.blocked.in_(names))
    return db.scalar(query.limit(1)) is not None
