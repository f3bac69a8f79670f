"""Every game enters the archive here, and leaves play here."""

from notation import Record
from pbem.store import Connection, games, imports
from pbem.store.games import Game


def add_started(db: Connection, game: Game) -> Game:
    return games.add(db, game)


def save_ended(db: Connection, game: Game) -> None:
    """Called once for a game, when it is finished or cancelled."""
    games.save(db, game)


def add_imported(db: Connection, game: Game, record: Record) -> None:
    imports.add(db, game, str(record))
