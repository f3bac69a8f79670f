"""Moves a tournament on. It works out from the stored state what is due, so it is safe to run at any time."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from notation import Side
from notation.game import DRAW
from pbem.features.tournaments import stages
from pbem.features.tournaments.events import Cause, EndedByTournament, Paired
from pbem.features.tournaments.locked import LockedTournament
from pbem.features.tournaments.pairings import Pairing
from pbem.features.tournaments.tournaments import DEFAULT_DAYS, JOB, Status
from pbem.play import jobs
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.clocks import clocks
from pbem.play.games.events import Ending, GameEnded
from pbem.play.games.games import Termination
from pbem.play.queues import delays
from pbem.play.referee import endings, starting
from pbem.play.referee.endings import NO_RESULT
from pbem.play.referee.locked import LockedGame
from pbem.play.referee.starting import Competition
from pbem.play.referee.timers import LOOK_AGAIN

# Games that one transaction starts, or ends. A job does the rest, so that others' moves get in between.
MOST_GAMES_AT_A_TIME = 4
_LONGEST_OPEN = timedelta(days=DEFAULT_DAYS)


def advance(work: UnitOfWork, number: int) -> None:
    locked = LockedTournament(work.db, number, work.now)
    tournament = locked.tournament
    if tournament.status is Status.OPEN and _is_past(locked, _closing_time(locked)):
        stages.cancel(locked, has_lapsed=True)
    is_over = tournament.status is Status.RUNNING and _is_past(locked, _closing_time(locked))
    if is_over:
        stages.cut_off(locked)
    is_held_up = not _end_games(work, locked)
    if tournament.status is Status.RUNNING:
        if not any(each.result is None or each.is_running for each in locked.pairings.values()):
            _after_the_last_game(locked, is_over)
        for pairing in list(islice(_startable(locked), MOST_GAMES_AT_A_TIME)):
            start_game(work, locked, pairing)
        if not is_over and (due := _warning_time(locked)) and due <= work.now:
            stages.warn(locked)
    locked.work_out_places()
    locked.save()
    due_at = work.now + LOOK_AGAIN if is_held_up else _next_due(locked)
    jobs.schedule(work.db, JOB, number, due_at)


def start_game(work: UnitOfWork, locked: LockedTournament, pairing: Pairing) -> None:
    tournament, entries = locked.tournament, locked.by_player()
    white, black = (entries[each].player for each in pairing.players)
    terms = replace(tournament.terms, colour="white")
    competition = Competition(
        tournament.topic, tournament.name, str(pairing.round) if pairing.round else None
    )
    started = starting.start(work.db, white, black, terms, work.now, work.chance, competition)
    challenger = Side(pairing.players.index(pairing.challenger_id)) if pairing.challenger_id else None
    started.events = (Paired(challenger), *started.events)
    locked.change_pairing(pairing, game_id=started.game.id, is_running=True)
    work.adopt(started)


def _after_the_last_game(locked: LockedTournament, is_over: bool) -> None:
    tournament = locked.tournament
    has_time = tournament.ends_at is None or locked.now < tournament.ends_at
    goes_on = not is_over if tournament.is_ladder else has_time and stages.start_final(locked)
    if not goes_on:
        stages.finish(locked)


def _startable(locked: LockedTournament) -> Iterator[Pairing]:
    """In order of round, each game for which both players have room once those before it have begun."""
    running, most = locked.running_games(), locked.tournament.at_once
    for each in locked.pairings.values():
        is_waiting = each.game_id is None and each.result is None
        if is_waiting and running[each.white_id] < most and running[each.black_id] < most:
            running.update(each.players)
            yield each


def _to_end(locked: LockedTournament) -> list[Pairing]:
    return [each for each in locked.pairings.values() if each.is_running and each.result]


def _end_games(work: UnitOfWork, locked: LockedTournament) -> bool:
    """Those that the tournament has given a result. False if another worker holds one of them."""
    has_all = True
    for pairing in _to_end(locked)[:MOST_GAMES_AT_A_TIME]:
        held = work.try_lock(pairing.game_id or 0)
        if held is None:
            has_all = False
            continue
        end_game(held, pairing.result or NO_RESULT, _why(locked, pairing))
        work.answer.show(held.game.id)
        forfeit = pairing.forfeit if held.game.termination == Termination.FORFEIT else None
        locked.change_pairing(pairing, is_running=False, forfeit=forfeit)
    return has_all


def _why(locked: LockedTournament, pairing: Pairing) -> EndedByTournament:
    if pairing.loser_id is None:
        return EndedByTournament(Cause.END_DATE if pairing.result == DRAW else Cause.CANCELLED)
    cause = Cause.ABSENT if locked.by_player()[pairing.loser_id].was_absent else Cause.LEFT
    return EndedByTournament(cause, Side(pairing.players.index(pairing.loser_id)))


def _closing_time(locked: LockedTournament) -> datetime:
    """Its end, or when it lapses if it has not started. Downtime in the last week is given back."""
    tournament = locked.tournament
    end = tournament.ends_at or (tournament.created_at or locked.now) + _LONGEST_OPEN
    return (
        end
        if locked.now < end
        else clocks.expiry(locked.db, end - stages.WARNING, stages.WARNING, locked.now)
    )


def _is_past(locked: LockedTournament, end: datetime) -> bool:
    """A move that was sent in time still counts."""
    return end <= locked.now and delays.is_all_mail_handled(locked.db, end, locked.now)


def _warning_time(locked: LockedTournament) -> datetime | None:
    tournament = locked.tournament
    if tournament.status is not Status.RUNNING or tournament.is_warned or tournament.ends_at is None:
        return None
    return tournament.ends_at - stages.WARNING


def _next_due(locked: LockedTournament) -> datetime | None:
    if _to_end(locked) or any(_startable(locked)):
        return locked.now
    if locked.tournament.status in (Status.FINISHED, Status.CANCELLED):
        return None
    return max(_warning_time(locked) or _closing_time(locked), locked.now + LOOK_AGAIN)


def end_game(locked: LockedGame, result: str, why: EndedByTournament) -> None:
    """Someone who leaves a tournament resigns the games that they have moved in, and forfeits the others."""
    if result == NO_RESULT:
        termination = Termination.CANCELLED
    elif why.side is None:
        termination = Termination.ADJUDICATION
    elif why.cause is Cause.LEFT and locked.game.has_moved(why.side):
        termination = Termination.RESIGNATION
    else:
        termination = Termination.FORFEIT
    locked.tell(why)
    is_rated = why.cause in (Cause.LEFT, Cause.SCORED)
    endings.end(locked, result, termination, GameEnded(Ending.BY_THE_RULES), is_rated=is_rated)
