"""Every game enters the archive here, and leaves play here."""

from notation import Record
from pbem.store import Connection, games, imports, indexing, listing
from pbem.store.games import Game


def add_started(db: Connection, game: Game) -> Game:
    game = games.add(db, game)
    indexing.add(db, game)
    return game


def save_ended(db: Connection, game: Game) -> None:
    """Called once for a game, when it is finished or cancelled."""
    games.save(db, game)
    listing.remove_running(db, game)
    indexing.add(db, game)


def add_imported(db: Connection, game: Game, record: Record) -> None:
    indexing.add(db, imports.add(db, game, str(record)), record.turns)
