"""What players do in tournaments and on ladders. `organising` has what organisers do."""

from dataclasses import replace

from pbem.features.tournaments import ladders, progress, stages, tournaments
from pbem.features.tournaments.events import (
    StandingsShown,
    TournamentDeclined,
    TournamentEvent,
    TournamentJoined,
    TournamentLeft,
    TournamentsListed,
)
from pbem.features.tournaments.locked import LockedTournament, Roster
from pbem.features.tournaments.refusals import EntriesClosed, Fault, TournamentRefusal
from pbem.features.tournaments.scheduling import MOST_PLAYERS
from pbem.features.tournaments.tournaments import UNDER_WAY, Status, Tournament
from pbem.play.accounts import players
from pbem.play.accounts.players import Player
from pbem.play.accounts.refusals import NoSuchPlayer
from pbem.play.actions.signals import AccountClosing
from pbem.play.actions.unit_of_work import UnitOfWork

_MOST_LISTED = 50


def attend(work: UnitOfWork, number: int) -> None:
    """Do what is due in a tournament."""
    work.defer(progress.advance, number)
    work.settle()


def lock(work: UnitOfWork, number: int) -> LockedTournament:
    work.settle()
    return LockedTournament(work.db, number, work.now)


def go_on(work: UnitOfWork, locked: LockedTournament) -> None:
    locked.save()
    attend(work, locked.tournament.id)


def is_operator(work: UnitOfWork) -> bool:
    return work.requester is None and work.known_player is None


def answer(work: UnitOfWork, event: TournamentEvent) -> None:
    work.tell(replace(event, tournament=_as_seen(work, event.tournament)))
    work.answer.notice.topic = event.tournament.topic


def _as_seen(work: UnitOfWork, tournament: Tournament) -> Tournament:
    """A name is anyone's text, so it goes only to people who have an account."""
    return tournament if work.known_player or is_operator(work) else replace(tournament, name="")


def join(work: UnitOfWork, number: int, player: Player) -> None:
    """The operator may enter anyone, and they are told."""
    db, locked = work.db, lock(work, number)
    tournament, organiser = locked.tournament, locked.tournament.organiser
    if not (player.is_program or players.addresses_of(db, player)):  # the operator has removed them
        raise NoSuchPlayer(player.name)
    if player in locked.entrants() and tournament.status in UNDER_WAY:
        raise locked.refusal(Fault.ALREADY_IN)
    if not tournament.takes_entries:
        if tournament.status is Status.CANCELLED:
            raise locked.refusal(Fault.CANCELLED)
        raise EntriesClosed(number, _open_repeat(work, tournament))
    if not (is_operator(work) or player == organiser):
        is_invited = not tournament.is_private or number in tournaments.inviting(db, player)
        if not is_invited or (organiser and players.is_blocked(db, organiser, player)):
            raise locked.refusal(Fault.NOT_INVITED)
    if len(locked.entrants()) >= MOST_PLAYERS:
        raise locked.refusal(Fault.FULL)
    locked.enter(player)
    if tournament.is_private:
        tournaments.invite(db, number, [player])  # and so to the one that repeats it
    _tell(work, locked, player, TournamentJoined(tournament, len(locked.entrants()), player.name))
    if tournament.status is Status.OPEN and len(locked.entrants()) == tournament.starts_with:
        locked.save()
        stages.start(locked)
    go_on(work, locked)


def _open_repeat(work: UnitOfWork, tournament: Tournament) -> int | None:
    found: Tournament | None = tournament
    while found and found.next_id:
        found = tournaments.get(work.db, found.next_id)
    return found.id if found and found.takes_entries else None


def decline(work: UnitOfWork, number: int) -> None:
    """An invitation stays good, in case its reader thinks again."""
    roster = Roster(work.db, number)
    if work.known_player in roster.entrants():
        raise TournamentRefusal(number, Fault.ALREADY_IN)
    answer(work, TournamentDeclined(roster.tournament))


def leave(work: UnitOfWork, number: int, player: Player) -> None:
    locked = lock(work, number)
    locked.require_under_way()
    if player not in locked.entrants():
        raise locked.refusal(Fault.NOT_IN)
    locked.take_out(player)
    _tell(work, locked, player, TournamentLeft(locked.tournament))
    go_on(work, locked)


def _tell(work: UnitOfWork, locked: LockedTournament, player: Player, event: TournamentEvent) -> None:
    if player == work.known_player:
        answer(work, event)
    else:
        locked.tell([player], lambda _: event)


def climb(work: UnitOfWork, number: int, wanted: str | None = None) -> None:
    """Start a game on a ladder, with colours by lot. `wanted` is a name or an address."""
    challenger, locked = work.player, lock(work, number)
    if not locked.tournament.is_ladder:
        raise locked.refusal(Fault.NOT_A_LADDER)
    locked.require_under_way()
    if locked.tournament.status is Status.OPEN:
        raise locked.refusal(Fault.NOT_STARTED)
    defender = ladders.defender_for(locked, challenger, wanted)
    white_id, black_id = work.chance.sample([challenger.id, defender.id], 2)
    pairing = locked.add_pairing(white_id, black_id, challenger_id=challenger.id)
    progress.start_game(work, locked, pairing)
    locked.save()
    work.settle()


def show_standings(work: UnitOfWork, number: int) -> None:
    roster = Roster(work.db, number)
    answer(work, StandingsShown(roster.tournament, roster.standings()))


def list_under_way(work: UnitOfWork) -> None:
    found = tournaments.with_status(work.db, UNDER_WAY, _MOST_LISTED + 1)
    # Without the organisers, whose names could not be found in this mail if they deleted their accounts.
    listed = [(replace(_as_seen(work, each), organiser=None), count) for each, count in found[:_MOST_LISTED]]
    work.tell(TournamentsListed(listed, has_more=len(found) > _MOST_LISTED))


def forget(work: UnitOfWork, closing: AccountClosing) -> None:
    """Before an account is erased. What follows waits for the unit of work to settle, when the name is gone.

    An organiser's tournaments go on by themselves, apart from those that only the organiser could start.
    """
    db, player = work.db, closing.player
    tournaments.lock_all(db)
    tournaments.forget_invitee(db, player)
    tournaments.erase_mail_naming(db, player)
    involved = [*tournaments.entered_by(db, player), *tournaments.organised_by(db, player)]
    for number in {each.id for each in involved if each.status in UNDER_WAY}:
        locked = LockedTournament(db, number, work.now)
        if player in locked.entrants():
            locked.take_out(player)
        if locked.tournament.organiser == player:
            locked.change(organiser=None, repeats=False)
            if locked.tournament.status is Status.OPEN and locked.tournament.starts_with is None:
                stages.cancel(locked)
        locked.save()
        work.defer(progress.advance, number)
