"""Who cares about which event. A reaction runs in the event's transaction, so it happens exactly once."""

from collections.abc import Callable

from pbem.play.archive import rating
from pbem.play.club import GameCorrected
from pbem.play.events import GameEnded, GameEvent, GameReopened, GameStarted
from pbem.play.games.locked import LockedGame
from pbem.play.study import reviews
from pbem.play.tournaments import results
from pbem.store.archive import indexing


def _list_in_archive(locked: LockedGame) -> None:
    indexing.add(locked.db, locked.game)


def _relist(locked: LockedGame) -> None:
    indexing.replace(locked.db, locked.as_announced, locked.game)


def _unrate(locked: LockedGame) -> None:
    if locked.as_announced.rated:
        rating.unrate(locked.db, locked.game)


def _rate(locked: LockedGame) -> None:
    if locked.game.rated:
        locked.tell(rating.rate(locked.db, locked.game))


def _renew_review(locked: LockedGame) -> None:
    reviews.renew(locked.db, locked.game, locked.now)


_REACTIONS: dict[type[GameEvent], list[Callable[[LockedGame], None]]] = {
    GameStarted: [_list_in_archive],
    GameEnded: [_rate, _relist, _renew_review],
    GameReopened: [_unrate, _relist, _renew_review],
    GameCorrected: [_renew_review],
}
_CHANGES_A_RESULT = (GameEnded, GameReopened, GameCorrected)


def react(locked: LockedGame) -> set[int]:
    """To each event that is new, and to those that the reactions add.

    Returns the number of the game's tournament, if that has a new result to move on from.
    """
    number, moved = locked.game.tournament_id, set()
    while locked.reacted_to < len(locked.events):
        event = locked.events[locked.reacted_to]
        locked.reacted_to += 1
        for reaction in _REACTIONS.get(type(event), ()):
            reaction(locked)
        if number and isinstance(event, _CHANGES_A_RESULT) and results.record(locked, number):
            moved.add(number)
    return moved
