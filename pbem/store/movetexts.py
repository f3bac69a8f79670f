"""A game's turns as they are stored, in one row: fetching a row for each would be most of a page's cost."""

import sqlalchemy as sa

from pbem.store.games import Game
from pbem.store.tables import imports, turns

Movetext = list[str] | bytes  # the turns of a game that was played here, or an imported game's whole record

_RECORD = sa.select(imports.c.record).where(imports.c.game_id == sa.bindparam("number"))
# SQLite promises no order within an aggregate, so each turn carries its ply.
_NUMBERED = sa.cast(turns.c.ply, sa.Text) + sa.literal_column("' '") + turns.c.text
_TURNS = sa.select(sa.func.aggregate_strings(_NUMBERED, " ")).where(turns.c.game_id == sa.bindparam("number"))


def of(db: sa.Connection, game: Game) -> Movetext:
    if game.is_imported:
        return bytes(db.execute(_RECORD, {"number": game.id}).scalar_one())
    words = (db.scalar(_TURNS, {"number": game.id}) or "").split()
    return [text for _, text in sorted(zip(map(int, words[::2]), words[1::2], strict=True))]
