"""What a tournament's organiser does. The operator may do the same in any tournament."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from pbem.features.tournaments import progress, stages, tournaments
from pbem.features.tournaments.entering import answer, go_on, is_operator, lock
from pbem.features.tournaments.events import (
    Cause,
    EndedByTournament,
    InvitedToTournament,
    OrganiserCorrected,
    OrganiserSaid,
    SaidToEntrants,
    StandingsShown,
    TournamentCancelled,
    TournamentInvitationsSent,
    TournamentMade,
    TournamentScored,
    TournamentStarted,
)
from pbem.features.tournaments.locked import LockedTournament
from pbem.features.tournaments.refusals import (
    BadEndDate,
    EntriesClosed,
    Fault,
    NotTournamentsGame,
    TooManyTournaments,
    TournamentRefusal,
)
from pbem.features.tournaments.tournaments import Status, Tournament
from pbem.play.accounts import accounts, players, quotas
from pbem.play.accounts.mailboxes import Mailbox
from pbem.play.accounts.players import Player
from pbem.play.accounts.refusals import NoSuchPlayer
from pbem.play.actions import matchmaking
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Limit, LimitReached
from pbem.play.games import games
from pbem.play.games.events import GameCorrected
from pbem.play.notices import post
from pbem.play.notices.notices import MailKind, Notice
from pbem.play.notices.post import Outgoing
from pbem.play.referee import corrections

MOST_UNDER_WAY = 20  # for one organiser
MOST_YEARS = 10


def make(work: UnitOfWork, wanted: Tournament) -> Tournament:
    """A ladder starts at once, unless it waits for a number of players or repeats."""
    db, organiser = work.db, _actor(work)
    if wanted.ends_at and not work.now < wanted.ends_at < work.now + timedelta(days=366 * MOST_YEARS):
        raise BadEndDate(MOST_YEARS)
    if organiser and len(tournaments.organised_by(db, organiser)) >= MOST_UNDER_WAY:
        raise TooManyTournaments(MOST_UNDER_WAY)
    locked = lock(work, tournaments.add(db, replace(wanted, organiser=organiser, created_at=work.now)).id)
    if wanted.is_ladder and not (wanted.starts_with or wanted.repeats):
        stages.start(locked, by=organiser)
    answer(work, TournamentMade(locked.tournament))
    work.answer.has_new_topic = True
    go_on(work, locked)
    return locked.tournament


def start(work: UnitOfWork, number: int) -> None:
    actor, locked = _own(work, number)
    locked.require_under_way()
    if locked.tournament.status is Status.RUNNING:
        if not locked.tournament.is_ladder:
            raise locked.refusal(Fault.ALREADY_STARTED)
        answer(work, StandingsShown(locked.tournament, locked.standings()))
        return
    if len(locked.entrants()) < 2 and not locked.tournament.is_ladder:
        raise locked.refusal(Fault.TOO_FEW_PLAYERS)
    stages.start(locked, by=actor)
    answer(work, TournamentStarted(locked.tournament, locked.standings()))
    go_on(work, locked)


def cancel(work: UnitOfWork, number: int) -> None:
    actor, locked = _own(work, number)
    locked.require_under_way()
    stages.cancel(locked, by=actor)
    answer(work, TournamentCancelled(locked.tournament))
    go_on(work, locked)


def invite(work: UnitOfWork, number: int, invited: Sequence[str]) -> None:
    """Names or addresses. Nobody gets a second invitation to the same tournament.

    Of a list with more new addresses than a day allows, the first are invited, so it can be sent again.
    """
    db, (actor, locked) = work.db, _own(work, number)
    locked.require_under_way()
    if not locked.tournament.takes_entries:
        raise EntriesClosed(number, None)
    sent: list[str] = []
    not_sent: list[str] = []
    past_the_limit: list[str] = []
    for who in invited:
        if "@" in who:
            accounts.require_mailable(db, who, work.setup.address)
            matchmaking.require_member(work, who) if actor else accounts.admit(db, who, work.now)
        if (to := accounts.mailbox_for(db, who)) is None:
            raise NoSuchPlayer(who)
        is_new = to.owner not in locked.entrants() and number not in tournaments.inviting(db, to.address)
        try:
            is_sent = is_new and _send_invitation(work, actor, locked.tournament, to)
        except LimitReached:
            past_the_limit.append(who)
        else:
            (sent if is_sent else not_sent).append(who)
    if past_the_limit and not sent:
        raise LimitReached(Limit.NEW_ADDRESSES, quotas.NEW_ADDRESSES.most)
    answer(work, TournamentInvitationsSent(locked.tournament, sent, not_sent, past_the_limit))


def _send_invitation(work: UnitOfWork, actor: Player | None, tournament: Tournament, to: Mailbox) -> bool:
    if actor and to.owner and players.is_blocked(work.db, to.owner, actor):
        return False
    is_limited = actor is not None and to.owner is None
    if actor and is_limited:
        quotas.NEW_ADDRESSES.take_or_refuse(work.db, str(actor.id), work.now)
    event = InvitedToTournament(tournament if to.owner else replace(tournament, name=""))
    notice = Notice(MailKind.INVITE, [event], topic=tournament.topic)
    mail = Outgoing([to], notice, [quotas.MAIL_TO_UNCONFIRMED] if is_limited else [])
    if is_sent := post.queue(work.db, [mail], work.now):
        tournaments.invite(work.db, tournament.id, [to.owner or to.address])
    return is_sent


def say(work: UnitOfWork, number: int, pieces: list[str]) -> None:
    """To the entrants, apart from those who block the organiser."""
    actor, locked = _own(work, number)
    if actor and not quotas.WORDS.take(work.db, f"{actor.id} tournaments", work.now):
        raise LimitReached(Limit.WORDS, quotas.WORDS.most)
    others = [each for each in locked.entrants() if each != actor]
    readers = [each for each in others if not (actor and players.is_blocked(work.db, each, actor))]
    locked.tell(readers, lambda _: OrganiserSaid(locked.tournament, actor.name if actor else None, pieces))
    answer(work, SaidToEntrants(locked.tournament, has_readers=bool(others)))


def score(work: UnitOfWork, number: int, game_id: int, result: str) -> None:
    """Decide one of its games, or correct its result."""
    actor = _actor(work)
    tournament, game = _organised(work, actor, number), games.get(work.db, game_id)
    if game is None or game.topic != tournament.topic:
        raise NotTournamentsGame(number, game_id)
    if actor in (game.white, game.black):
        raise TournamentRefusal(number, Fault.OWN_GAME)
    held = work.lock(game_id)  # before the tournament, as for any game that ends
    work.settle()
    if actor and held.game.is_running:
        progress.end_game(held, result, EndedByTournament(Cause.SCORED))
    else:
        corrections.decide(held, result, OrganiserCorrected if actor else GameCorrected)
    work.settle()
    answer(work, TournamentScored(tournament, game_id, result))


def _actor(work: UnitOfWork) -> Player | None:
    return None if is_operator(work) else work.player


def _organised(work: UnitOfWork, actor: Player | None, number: int) -> Tournament:
    tournament = tournaments.get(work.db, number)
    if tournament is None:
        raise TournamentRefusal(number, Fault.NO_SUCH_TOURNAMENT)
    if actor and actor != tournament.organiser:
        raise TournamentRefusal(number, Fault.NOT_ORGANISER)
    return tournament


def _own(work: UnitOfWork, number: int) -> tuple[Player | None, LockedTournament]:
    actor = _actor(work)
    return actor, lock(work, _organised(work, actor, number).id)
