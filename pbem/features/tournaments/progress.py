"""Moves a tournament on: takes in the results of its games, and starts and ends games as they fall due."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from notation import Side
from notation.game import DRAW
from pbem.features.tournaments import pairings, stages, store
from pbem.features.tournaments.events import TournamentLeft, TournamentRejoined
from pbem.features.tournaments.game_events import Climbed, EndedByTournament, ForfeitCounted, Paired, WhyEnded
from pbem.features.tournaments.locked import LockedTournament
from pbem.features.tournaments.pairings import Entrant, Forfeit, Pairing
from pbem.features.tournaments.scoring import FINAL
from pbem.features.tournaments.store import DEFAULT_DAYS, JOB, Status
from pbem.play import jobs
from pbem.play.actions.signals import GameChanged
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


def attend(work: UnitOfWork, number: int) -> None:
    """Runs `advance` on a tournament, once the games that this transaction has locked have settled."""
    work.defer(advance, number)
    work.settle()


def advance(work: UnitOfWork, number: int) -> None:
    """Does what is due in a tournament, such as starting games or finishing, and schedules its next job.

    It goes only by the stored state, so it is safe to run at any time.
    """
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
    """Starts the game for a pairing, and marks the pairing as running."""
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
    """Finishes a tournament that has no game left, unless a final follows or a ladder has time left."""
    tournament = locked.tournament
    has_time = tournament.ends_at is None or locked.now < tournament.ends_at
    goes_on = not is_over if tournament.is_ladder else has_time and stages.start_final(locked)
    if not goes_on:
        stages.finish(locked)


def _startable(locked: LockedTournament) -> Iterator[Pairing]:
    """Yields the waiting pairings that can start now, by round, without giving anyone too many games."""
    running, most = locked.running_games(), locked.tournament.at_once
    for each in locked.pairings.values():
        is_waiting = each.game_id is None and each.result is None
        if is_waiting and running[each.white_id] < most and running[each.black_id] < most:
            running.update(each.players)
            yield each


def _to_end(locked: LockedTournament) -> list[Pairing]:
    """Returns the pairings that have been given a result while their game is still running."""
    return [each for each in locked.pairings.values() if each.is_running and each.result]


def _end_games(work: UnitOfWork, locked: LockedTournament) -> bool:
    """Ends a few running games that the tournament has given a result.

    Returns False if another worker holds one of them.
    """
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
    """Returns the event that tells a game's players why the tournament has ended it."""
    if pairing.loser_id is None:
        return EndedByTournament(WhyEnded.END_DATE if pairing.result == DRAW else WhyEnded.CANCELLED)
    cause = WhyEnded.ABSENT if locked.by_player()[pairing.loser_id].was_absent else WhyEnded.LEFT
    return EndedByTournament(cause, Side(pairing.players.index(pairing.loser_id)))


def _closing_time(locked: LockedTournament) -> datetime:
    """Returns when a tournament must end, or lapses if it has not started.

    The server's downtime in the last week is added.
    """
    tournament = locked.tournament
    end = tournament.ends_at or (tournament.created_at or locked.now) + _LONGEST_OPEN
    return (
        end
        if locked.now < end
        else clocks.expiry(locked.db, end - stages.WARNING, stages.WARNING, locked.now)
    )


def _is_past(locked: LockedTournament, end: datetime) -> bool:
    """Returns whether a deadline has passed and all mail that was sent before it has been handled."""
    return end <= locked.now and delays.is_all_mail_handled(locked.db, end, locked.now)


def _warning_time(locked: LockedTournament) -> datetime | None:
    """Returns when to warn the players of the end date, or None if no warning is owed."""
    tournament = locked.tournament
    if tournament.status is not Status.RUNNING or tournament.is_warned or tournament.ends_at is None:
        return None
    return tournament.ends_at - stages.WARNING


def _next_due(locked: LockedTournament) -> datetime | None:
    """Returns when a tournament's job must next run, or None if it has nothing left to do."""
    if _to_end(locked) or any(_startable(locked)):
        return locked.now
    if locked.tournament.status in (Status.FINISHED, Status.CANCELLED):
        return None
    return max(_warning_time(locked) or _closing_time(locked), locked.now + LOOK_AGAIN)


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


def game_changed(work: UnitOfWork, change: GameChanged) -> None:
    """Takes a new result into the game's tournament, which then moves on."""
    number = store.number_in(change.locked.game.topic)
    if number and change.has_new_result and _record(change.locked, number):
        work.defer(advance, number)


def _record(held: LockedGame, number: int) -> bool:
    """Stores a game's new result in its tournament, or takes the old one back if the game goes on.

    Returns False if there was nothing to store, because the tournament ended the game itself.
    """
    db, game = held.db, held.game
    store.lock_all(db)
    pairing = pairings.with_game(db, game.id)
    if not (game.is_running or pairing.is_running) and pairing.result == game.result:
        return False
    locked = LockedTournament(db, number, held.now)
    if game.is_running:
        _take_back(locked, pairing)
    else:
        _count(locked, locked.change_pairing(pairing, is_running=False), held)
    if locked.tournament.status is Status.FINISHED:  # so that it finishes again, and everyone is told
        locked.change(status=Status.RUNNING)
    locked.save()
    return True


def _count(locked: LockedTournament, pairing: Pairing, held: LockedGame) -> None:
    """Scores a pairing from its finished game, and deals with a no-show or a climb on the ladder."""
    is_no_show = held.game.termination == Termination.FORFEIT
    pairing = locked.set_result(pairing, held.game.result, Forfeit.NO_SHOW if is_no_show else None)
    if (
        pairing.winner_id is None
        or pairing.loser_id is None
        or locked.tournament.status is not Status.RUNNING
    ):
        return
    winner, loser = (locked.by_player()[each] for each in (pairing.winner_id, pairing.loser_id))
    if is_no_show and loser.is_in:
        if locked.tournament.is_ladder or _has_forfeited_twice(locked, loser):
            locked.take_out(loser.player, was_absent=True)
            locked.tell([loser.player], lambda _: TournamentLeft(locked.tournament, was_absent=True))
        else:
            held.tell(ForfeitCounted(held.game.side_of(loser.player)))
    elif winner.player.id == pairing.challenger_id:
        locked.work_out_places()
        place = locked.by_player()[winner.player.id].place
        if place and winner.place and place < winner.place:
            held.tell(Climbed(Side(pairing.players.index(winner.player.id)), place))


def _has_forfeited_twice(locked: LockedTournament, entry: Entrant) -> bool:
    """Returns whether a player failed to turn up for both of their last two games."""
    ended = [each for each in locked.pairings_of(entry.player) if each.game_id and each.step]
    last_two = sorted(ended, key=lambda each: each.step or 0)[-2:]
    return sum(each.forfeit == Forfeit.NO_SHOW and each.loser_id == entry.player.id for each in last_two) == 2


def _take_back(locked: LockedTournament, pairing: Pairing) -> None:
    """Removes the result of a pairing whose game was reopened, and undoes what a forfeit led to."""
    _undecide(locked, locked.change_pairing(pairing, is_running=True))
    if locked.tournament.status is Status.CANCELLED:
        return
    soonest = locked.now + stages.WARNING
    if locked.tournament.ends_at and locked.tournament.ends_at < soonest:  # or it would be drawn at once
        locked.change(ends_at=soonest, is_warned=False)
    if pairing.forfeit and (loser := locked.by_player()[pairing.loser_id or 0]).was_absent:
        _let_back_in(locked, loser)


def _let_back_in(locked: LockedTournament, entry: Entrant) -> None:
    """Puts back a player who was taken out for not turning up, and tells them.

    They get back the games that they lost unplayed, unless the opponent has left or a final has followed.
    """
    locked.change_entry(entry, left_step=None, was_absent=False)
    staying = {each.id for each in locked.entrants()}
    has_final = any(each.group_number == FINAL for each in locked.pairings.values())
    for each in locked.pairings_of(entry.player):
        is_unplayed = each.forfeit == Forfeit.LEFT and (each.game_id is None or each.is_running)
        if is_unplayed and staying.issuperset(each.players) and has_final == (each.group_number == FINAL):
            _undecide(locked, each)
    locked.tell([entry.player], lambda _: TournamentRejoined(locked.tournament))


def _undecide(locked: LockedTournament, pairing: Pairing) -> None:
    """Clears a pairing's result."""
    locked.change_pairing(pairing, result=None, forfeit=None, step=None, ended_at=None)
