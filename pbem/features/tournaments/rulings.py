"""Gives a game the result that its tournament, the organiser or the operator has decided on.

An organiser's `score` is stored with the pairing, as its ruling. The tournament's job carries it out, so that
a mail with many of them holds nobody up.
"""

from datetime import datetime, timedelta

from pbem.features.tournaments import pairings, store
from pbem.features.tournaments.game_events import (
    BothForfeited,
    EndedByTournament,
    OrganiserCorrected,
    WhyEnded,
)
from pbem.features.tournaments.locked import LockedTournament, Roster
from pbem.features.tournaments.pairings import DOUBLE_FORFEIT, Pairing
from pbem.features.tournaments.refusals import Fault, TournamentRefusal
from pbem.features.tournaments.store import Status, Tournament
from pbem.play.accounts.players import Player
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.games.events import Ending, GameCorrected, GameEnded
from pbem.play.games.games import Termination
from pbem.play.referee import corrections, endings
from pbem.play.referee.endings import NO_RESULT
from pbem.play.referee.locked import LockedGame

_TIME_TO_CORRECT = timedelta(days=7)  # after a tournament's end


def require_allowed(tournament: Tournament, pairing: Pairing, organiser: Player, at: datetime) -> None:
    """Raises `Refusal` unless the organiser may score a game at that time."""
    faults = {
        Fault.OWN_GAME: organiser.id in pairing.players,
        Fault.OPERATORS_GAME: pairing.is_operators,
        Fault.CANCELLED: tournament.status is Status.CANCELLED,
        Fault.TOO_LATE_TO_SCORE: tournament.finished_at and at > tournament.finished_at + _TIME_TO_CORRECT,
    }
    if fault := next((fault for fault, holds in faults.items() if holds), None):
        raise TournamentRefusal(tournament.id, fault)


def foresee(work: UnitOfWork, number: int) -> Roster:
    """Returns a tournament with the results that its waiting rulings will give. Nothing is saved.

    On a ladder that leaves out corrections, which take a replay.
    """
    locked = LockedTournament(work.db, number, work.now)
    for each in list(locked.pairings.values()):
        if each.ruling:
            locked.set_result(each, each.ruling)
    locked.work_out_places()
    return locked


def carry_out_next(work: UnitOfWork, number: int) -> bool:
    """Carries out one of the organiser's waiting rulings in a tournament. Returns False if none waits."""
    found = pairings.first_with_ruling(work.db, number)
    if found is None:
        return False
    held = work.lock(found.game_id or 0)  # before the tournament, as for any game that ends
    store.lock_all(work.db)
    pairing = pairings.with_game(work.db, number, held.game.id)  # it may have changed before the lock
    if pairing and pairing.ruling:
        pairings.put(work.db, number, [pairing._replace(ruling=None)])
        game_result = NO_RESULT if pairing.ruling == DOUBLE_FORFEIT else pairing.ruling
        if held.game.is_running or held.game.result != game_result:
            decide(held, pairing.ruling, is_by_organiser=True)
    return True


def decide(held: LockedGame, result: str, is_by_organiser: bool) -> None:
    """Scores a running or finished game. A record cannot say `0-0`, so that game gets no result."""
    if result == DOUBLE_FORFEIT and held.game.is_running:
        held.tell(BothForfeited(NO_RESULT))
        endings.end(held, NO_RESULT, Termination.CANCELLED, GameEnded(Ending.BY_THE_RULES))
    elif result == DOUBLE_FORFEIT:
        corrections.decide(held, NO_RESULT, BothForfeited)
    elif is_by_organiser and held.game.is_running:
        end_game(held, result, EndedByTournament(WhyEnded.SCORED))
    else:
        corrections.decide(held, result, OrganiserCorrected if is_by_organiser else GameCorrected)


def result_of(held: LockedGame) -> str:
    """Returns what a game that has just ended or been corrected scores in its tournament."""
    is_double_forfeit = any(isinstance(each, BothForfeited) for each in held.events)
    return DOUBLE_FORFEIT if is_double_forfeit else held.game.result


def is_operators_doing(held: LockedGame) -> bool:
    """Returns whether the operator has just decided, cancelled or reopened a game."""
    endings_by_operator = (GameEnded(Ending.DECIDED), GameEnded(Ending.CANCELLED))
    return any(type(each) is GameCorrected or each in endings_by_operator for each in held.events)


def end_game(locked: LockedGame, result: str, why: EndedByTournament) -> None:
    """Ends a running game with the result that its tournament gives it.

    Someone who leaves resigns the games that they have moved in, and forfeits the others.
    """
    if result == NO_RESULT:
        termination = Termination.CANCELLED
    elif why.side is None:
        termination = Termination.ADJUDICATION
    elif why.cause is WhyEnded.LEFT and locked.game.has_moved(why.side):
        termination = Termination.RESIGNATION
    else:
        termination = Termination.FORFEIT
    locked.tell(why)
    is_rated = why.cause in (WhyEnded.LEFT, WhyEnded.SCORED)
    endings.end(locked, result, termination, GameEnded(Ending.BY_THE_RULES), is_rated=is_rated)
