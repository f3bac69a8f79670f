"""Ends games, with their ratings."""

from dataclasses import replace

from notation import Side
from pbem.play.games import games, ratings
from pbem.play.games.events import Ending, GameEnded, RatingsChanged
from pbem.play.games.games import Termination
from pbem.play.referee.locked import LockedGame

NO_RESULT = "*"


def end(
    locked: LockedGame, result: str, termination: Termination, event: GameEnded, *, is_rated: bool = True
) -> None:
    """Ends a running game with a result, or cancels it with `*`.

    It is rated only if both sides have moved.
    """
    game = locked.require_running()
    ended = replace(
        locked.revised(game),
        status=games.Status.CANCELLED if result == NO_RESULT else games.Status.FINISHED,
        result=result,
        termination=termination.value,
        rated=is_rated and game.rated and result != NO_RESULT and all(map(game.has_moved, Side)),
        barred=(),
        offer=None,
    )
    locked.drop_lines()
    locked.save(ended, event)
    if ended.rated:
        locked.tell(RatingsChanged(*ratings.rate(locked.db, ended)))


def resign(locked: LockedGame, side: Side) -> None:
    """Ends a game as a side's loss.

    Before their first turn it is cancelled instead, except in a competition.
    """
    if locked.game.has_moved(side):
        end(locked, side.other.wins, Termination.RESIGNATION, GameEnded(Ending.RESIGNED, side))
    elif locked.game.topic:
        end(locked, side.other.wins, Termination.RESIGNATION, GameEnded(Ending.WITHDREW, side))
    else:
        end(locked, NO_RESULT, Termination.CANCELLED, GameEnded(Ending.WITHDREW, side))
