"""Decides, cancels and reopens games, whether they are running or over. Ratings and the archive follow."""

from dataclasses import replace

from notation import Side
from pbem.play.archive import rating
from pbem.play.club import CannotReopen, GameCorrected, GameIsImported, Obstacle, ResultStands
from pbem.play.games import endings, turns
from pbem.play.games.endings import NO_RESULT
from pbem.play.games.locked import LockedGame
from pbem.play.time import clocks
from pbem.play.time.time_control import read_control
from pbem.store.archive import indexing
from pbem.store.play import games, players
from pbem.store.play.games import Status, StoredGame, Termination


def decide(locked: LockedGame, result: str, *, by_organiser: bool = False) -> None:
    """Give a game a result, or with `*` none. Its unit of work must have settled.

    `by_organiser` says who corrects a game that is over. The operator decides a running one.
    """
    game = _played_here(locked)
    if game.is_running:
        endings.decide(locked, result)
        return
    if result == game.result:
        raise ResultStands(game.id, result)
    is_cancelled = result == NO_RESULT
    corrected = replace(
        locked.revised(game),
        status=Status.CANCELLED if is_cancelled else Status.FINISHED,
        result=result,
        termination=(Termination.CANCELLED if is_cancelled else Termination.ADJUDICATION).value,
        rated=_began_rated(game) and not is_cancelled and all(map(game.has_moved, Side)),
        # A result that is replaced keeps its date, as it keeps its place among the rated games.
        updated_at=locked.now if game.status is Status.CANCELLED else game.updated_at,
    )
    _correct(locked, corrected, by_organiser)


def reopen(locked: LockedGame) -> None:
    """Let a game go on where it ended. Each side has at least the time that a new game would give."""
    game = _played_here(locked)
    if obstacle := _obstacle(locked):
        raise CannotReopen(game.id, obstacle)
    running = replace(
        locked.revised(game),
        status=Status.RUNNING,
        result=NO_RESULT,
        termination=None,
        rated=_began_rated(game),
    )
    for side in Side if game.clock else ():
        time = max(clocks.banked(game, side), read_control(game.clock or "").start)
        running = clocks.with_time(running, side, time)
    locked.forget_pauses()
    _correct(locked, running, by_organiser=False)


def _played_here(locked: LockedGame) -> StoredGame:
    if locked.game.is_imported:
        raise GameIsImported(locked.game.id)
    return locked.game


def _began_rated(game: StoredGame) -> bool:
    """`rated` itself is cleared when a game ends in a way that does not count."""
    return game.white_rating is not None


def _obstacle(locked: LockedGame) -> Obstacle | None:
    db, game = locked.db, locked.game
    people = [player for player in (game.white, game.black) if not player.is_program]
    if game.is_running:
        return Obstacle.RUNNING
    if game.position.outcome() or games.last_turns(db, game, 2) == [turns.PASS] * 2:
        return Obstacle.OVER_ON_THE_BOARD
    if not (people and all(players.addresses_of(db, player) for player in people)):
        return Obstacle.PLAYER_IS_GONE
    return None


def _correct(locked: LockedGame, corrected: StoredGame, by_organiser: bool) -> None:
    before = locked.game
    locked.save(corrected, GameCorrected(before.result, by_organiser))
    if changed := rating.correct(locked.db, before, corrected):
        locked.tell(changed)
    indexing.replace(locked.db, before, corrected)
