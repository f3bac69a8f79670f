"""What a player has chosen about their mail. `Mailbox` gives it back."""

import sqlalchemy as sa

from pbem.store.db.tables import players
from pbem.store.play.players import Player


def change(db: sa.Connection, player: Player, **chosen: bool | str) -> None:
    db.execute(players.update().where(players.c.id == player.id).values(chosen))
