"""A reader's puzzle or lesson, as far as they have come."""

from pbem.store import Connection
from pbem.store.play.games import StoredGame


def as_game(db: Connection, exercise_id: int) -> StoredGame | None:
    """Its position as a game that is not stored, so that a reply is read as one to a game's mail would be."""
    return None
