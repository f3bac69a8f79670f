"""Takes a game's result into its tournament, or takes it back."""

from notation import Side
from pbem.features.tournaments import pairings, progress, stages, tournaments
from pbem.features.tournaments.events import Climbed, ForfeitCounted, TournamentLeft, TournamentRejoined
from pbem.features.tournaments.locked import LockedTournament
from pbem.features.tournaments.pairings import Entrant, Forfeit, Pairing
from pbem.features.tournaments.scoring import FINAL
from pbem.features.tournaments.tournaments import Status
from pbem.play.actions.signals import GameChanged
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.games.games import Termination
from pbem.play.referee.locked import LockedGame


def game_changed(work: UnitOfWork, change: GameChanged) -> None:
    """Takes a new result into the game's tournament, which then moves on."""
    number = tournaments.number_in(change.locked.game.topic)
    if number and change.has_new_result and record(change.locked, number):
        work.defer(progress.advance, number)


def record(held: LockedGame, number: int) -> bool:
    """For a game that has ended, has another result now, or goes on after all.

    False if that is no news to the tournament, which has ended the game itself.
    """
    db, game = held.db, held.game
    tournaments.lock_all(db)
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
    """In the last two of their games to end."""
    ended = [each for each in locked.pairings_of(entry.player) if each.game_id and each.step]
    last_two = sorted(ended, key=lambda each: each.step or 0)[-2:]
    return sum(each.forfeit == Forfeit.NO_SHOW and each.loser_id == entry.player.id for each in last_two) == 2


def _take_back(locked: LockedTournament, pairing: Pairing) -> None:
    _undecide(locked, locked.change_pairing(pairing, is_running=True))
    if locked.tournament.status is Status.CANCELLED:
        return
    soonest = locked.now + stages.WARNING
    if locked.tournament.ends_at and locked.tournament.ends_at < soonest:  # or it would be drawn at once
        locked.change(ends_at=soonest, is_warned=False)
    if pairing.forfeit and (loser := locked.by_player()[pairing.loser_id or 0]).was_absent:
        _let_back_in(locked, loser)


def _let_back_in(locked: LockedTournament, entry: Entrant) -> None:
    """With the games that they lost unplayed, unless the opponent has left or a final has followed."""
    locked.change_entry(entry, left_step=None, was_absent=False)
    staying = {each.id for each in locked.entrants()}
    has_final = any(each.group_number == FINAL for each in locked.pairings.values())
    for each in locked.pairings_of(entry.player):
        is_unplayed = each.forfeit == Forfeit.LEFT and (each.game_id is None or each.is_running)
        if is_unplayed and staying.issuperset(each.players) and has_final == (each.group_number == FINAL):
            _undecide(locked, each)
    locked.tell([entry.player], lambda _: TournamentRejoined(locked.tournament))


def _undecide(locked: LockedTournament, pairing: Pairing) -> None:
    locked.change_pairing(pairing, result=None, forfeit=None, step=None, ended_at=None)
