"""Who cares about which event. A reaction runs in the event's transaction, so it happens exactly once."""

from collections.abc import Callable
from typing import Protocol

from pbem.play.archive import rating
from pbem.play.club import GameCorrected
from pbem.play.events import GameEnded, GameEvent, GameReopened, GameStarted
from pbem.play.games.locked import LockedGame
from pbem.play.tournaments import progress, results
from pbem.store.archive import indexing


class Work(progress.Work, Protocol):
    due_tournaments: frozenset[int]  # in which something has happened

    def settle(self) -> None: ...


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


_REACTIONS: dict[type[GameEvent], list[Callable[[LockedGame], None]]] = {
    GameStarted: [_list_in_archive],
    GameEnded: [_rate, _relist],
    GameReopened: [_unrate, _relist],
}
_CHANGES_A_RESULT = (GameEnded, GameReopened, GameCorrected)


def react(work: Work, locked: LockedGame) -> None:
    """To each event that is new, and to those that the reactions add."""
    while locked.reacted_to < len(locked.events):
        event = locked.events[locked.reacted_to]
        locked.reacted_to += 1
        for reaction in _REACTIONS.get(type(event), ()):
            reaction(locked)
        number = locked.game.tournament_id
        if number and isinstance(event, _CHANGES_A_RESULT) and results.record(locked, number):
            work.due_tournaments |= {number}


def conclude(work: Work) -> None:
    """Once the games have settled, move on each tournament in which something has happened."""
    if work.due_tournaments:
        number = min(work.due_tournaments)
        work.due_tournaments -= {number}
        progress.advance(work, number)
        work.settle()
