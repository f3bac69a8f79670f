"""Moves a tournament on. It works out from the stored state what is due, so it is safe to run at any time."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from random import Random
from typing import Protocol

from notation import Side
from pbem.play.actions.announcing import Answer
from pbem.play.games import endings, starting
from pbem.play.games.alarms import LOOK_AGAIN
from pbem.play.games.endings import DRAW, NO_RESULT
from pbem.play.games.locked import LockedGame
from pbem.play.games.starting import Occasion
from pbem.play.time import clocks
from pbem.play.tournaments import stages
from pbem.play.tournaments.events import Cause, EndedByTournament, Paired
from pbem.play.tournaments.locked import LockedTournament
from pbem.store import Connection
from pbem.store.play import jobs
from pbem.store.play.games import Termination
from pbem.store.play.pairings import Pairing
from pbem.store.play.tournaments import DEFAULT_DAYS, Status

# Games that one transaction starts, or ends. A job does the rest, so that others' moves get in between.
MOST_GAMES_AT_A_TIME = 4
_LONGEST_OPEN = timedelta(days=DEFAULT_DAYS)


class Work(Protocol):
    """What a tournament needs of the unit of work, which announces the games that it holds."""

    db: Connection
    now: datetime
    chance: Random
    answer: Answer  # a requester hears of their own game only if it is shown

    def adopt(self, locked: LockedGame) -> None: ...

    def try_lock(self, game_id: int) -> LockedGame | None: ...


def advance(work: Work, number: int) -> None:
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
    jobs.schedule(work.db, jobs.Kind.TOURNAMENT, number, due_at)


def start_game(work: Work, locked: LockedTournament, pairing: Pairing) -> None:
    tournament, entries = locked.tournament, locked.by_player()
    white, black = (entries[each].player for each in pairing.players)
    terms = replace(tournament.terms, colour="white")
    occasion = Occasion(tournament.id, tournament.name, str(pairing.round) if pairing.round else None)
    started = starting.start(work.db, white, black, terms, work.now, work.chance, occasion)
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


def _end_games(work: Work, locked: LockedTournament) -> bool:
    """Those that the tournament has given a result. False if another worker holds one of them."""
    has_all = True
    for pairing in _to_end(locked)[:MOST_GAMES_AT_A_TIME]:
        held = work.try_lock(pairing.game_id or 0)
        if held is None:
            has_all = False
            continue
        endings.end_for_tournament(held, pairing.result or NO_RESULT, _why(locked, pairing))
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
    return end <= locked.now and clocks.is_all_mail_handled(locked.db, end, locked.now)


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
