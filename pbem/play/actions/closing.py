"""Winds up a deleted account's games, a few in each transaction, as a player may have thousands."""

from pbem.play import jobs
from pbem.play.accounts import players
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.games import game_writes, games
from pbem.play.referee import endings

JOB = "closing"
SUBJECTS_A_STEP = 200
RESIGNATIONS_A_STEP = 2


def take_step(work: UnitOfWork, player_id: int) -> None:
    """Takes a player's name out of some games' subjects, and once it is out of all, resigns a few games.

    If there is more to do, it schedules the next step.
    """
    db, player = work.db, players.get(work.db, player_id)
    has_more = game_writes.forget_subjects(db, player, SUBJECTS_A_STEP) == SUBJECTS_A_STEP
    work.reload_games()
    if not has_more:
        running = games.running(db, player)
        for locked in (work.lock(game.id) for game in running[:RESIGNATIONS_A_STEP]):
            if locked.game.is_running:  # another worker may just have ended it
                endings.resign(locked, locked.game.side_of(player))
        has_more = len(running) > RESIGNATIONS_A_STEP
    if has_more:
        jobs.schedule(db, JOB, player_id, work.now)
