"""What players and organisers do in tournaments. The operator may act as the organiser of any."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from pbem.features.tournaments import progress, stages, store
from pbem.features.tournaments.events import (
    InvitedToTournament,
    OrganiserSaid,
    SaidToEntrants,
    StandingsShown,
    TournamentCancelled,
    TournamentDeclined,
    TournamentEvent,
    TournamentInvitationsSent,
    TournamentJoined,
    TournamentLeft,
    TournamentMade,
    TournamentScored,
    TournamentsListed,
    TournamentStarted,
)
from pbem.features.tournaments.game_events import EndedByTournament, OrganiserCorrected, WhyEnded
from pbem.features.tournaments.locked import LockedTournament, Roster
from pbem.features.tournaments.refusals import (
    BadEndDate,
    EntriesClosed,
    Fault,
    Hindrance,
    NobodyToChallenge,
    NotTournamentsGame,
    NoUndoInTournament,
    TooManyTournaments,
    TournamentRefusal,
)
from pbem.features.tournaments.store import MOST_PLAYERS, UNDER_WAY, Status, Tournament
from pbem.play.accounts import accounts, mailboxes, players, quotas
from pbem.play.accounts.mailboxes import Mailbox
from pbem.play.accounts.players import Player
from pbem.play.accounts.refusals import NoSuchPlayer
from pbem.play.actions import matchmaking
from pbem.play.actions.signals import AccountClosing, UndoAsked
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.clocks import vacations
from pbem.play.events import Limit, LimitReached
from pbem.play.games import games
from pbem.play.games.events import GameCorrected
from pbem.play.notices import post
from pbem.play.notices.notices import MailKind, Notice
from pbem.play.notices.post import Outgoing
from pbem.play.referee import corrections

_MOST_LISTED = 50

_REACH = 3  # how many places up a challenge may go
_PAUSE = timedelta(days=7)  # between two games of the same players

MOST_UNDER_WAY = 20  # for one organiser
MOST_YEARS = 10


def join(work: UnitOfWork, number: int, player: Player) -> None:
    """Enters a player in a tournament, which starts if they are the last that it waited for.

    The operator may enter anyone, and they are told.
    """
    db, locked = work.db, _lock(work, number)
    tournament, organiser = locked.tournament, locked.tournament.organiser
    if not (player.is_program or players.addresses_of(db, player)):  # the operator has removed them
        raise NoSuchPlayer(player.name)
    if player in locked.entrants() and tournament.status in UNDER_WAY:
        raise locked.refusal(Fault.ALREADY_IN)
    if not tournament.takes_entries:
        if tournament.status is Status.CANCELLED:
            raise locked.refusal(Fault.CANCELLED)
        raise EntriesClosed(number, _open_repeat(work, tournament))
    if not (_is_operator(work) or player == organiser):
        is_invited = not tournament.is_private or number in store.inviting(db, player)
        if not is_invited or (organiser and players.is_blocked(db, organiser, player)):
            raise locked.refusal(Fault.NOT_INVITED)
    if len(locked.entrants()) >= MOST_PLAYERS:
        raise locked.refusal(Fault.FULL)
    locked.enter(player)
    if tournament.is_private:
        store.invite(db, number, [player])  # and so to the one that repeats it
    _tell(work, locked, player, TournamentJoined(tournament, len(locked.entrants()), player.name))
    if tournament.status is Status.OPEN and len(locked.entrants()) == tournament.starts_with:
        locked.save()
        stages.start(locked)
    _save_and_advance(work, locked)


def _open_repeat(work: UnitOfWork, tournament: Tournament) -> int | None:
    """Returns the number of the latest repeat of a tournament, if that one can be joined."""
    found: Tournament | None = tournament
    while found and found.next_id:
        found = store.get(work.db, found.next_id)
    return found.id if found and found.takes_entries else None


def decline(work: UnitOfWork, number: int) -> None:
    """Answers someone who declines an invitation. It stays valid, in case they think again."""
    roster = Roster(work.db, number)
    if work.known_player in roster.entrants():
        raise TournamentRefusal(number, Fault.ALREADY_IN)
    _answer(work, TournamentDeclined(roster.tournament))


def leave(work: UnitOfWork, number: int, player: Player) -> None:
    """Withdraws a player from a tournament. They lose their remaining games."""
    locked = _lock(work, number)
    locked.require_under_way()
    if player not in locked.entrants():
        raise locked.refusal(Fault.NOT_IN)
    locked.take_out(player)
    _tell(work, locked, player, TournamentLeft(locked.tournament))
    _save_and_advance(work, locked)


def climb(work: UnitOfWork, number: int, wanted: str | None = None) -> None:
    """Starts a ladder game against someone above the player, with colours by lot.

    `wanted` is that opponent's name or address.
    """
    challenger, locked = work.player, _lock(work, number)
    if not locked.tournament.is_ladder:
        raise locked.refusal(Fault.NOT_A_LADDER)
    locked.require_under_way()
    if locked.tournament.status is Status.OPEN:
        raise locked.refusal(Fault.NOT_STARTED)
    defender = _defender_for(locked, challenger, wanted)
    white_id, black_id = work.chance.sample([challenger.id, defender.id], 2)
    pairing = locked.add_pairing(white_id, black_id, challenger_id=challenger.id)
    progress.start_game(work, locked, pairing)
    locked.save()
    work.settle()


def show_standings(work: UnitOfWork, number: int) -> None:
    """Answers with a tournament's standings."""
    roster = Roster(work.db, number)
    _answer(work, StandingsShown(roster.tournament, roster.standings()))


def list_under_way(work: UnitOfWork) -> None:
    """Answers with a list of the open and running tournaments."""
    found = store.with_status(work.db, UNDER_WAY, _MOST_LISTED + 1)
    # Without the organisers, whose names could not be found in this mail if they deleted their accounts.
    listed = [(replace(_as_seen(work, each), organiser=None), count) for each, count in found[:_MOST_LISTED]]
    work.tell(TournamentsListed(listed, has_more=len(found) > _MOST_LISTED))


def forget_player(work: UnitOfWork, closing: AccountClosing) -> None:
    """Takes a player whose account is about to be erased out of all tournaments.

    Those that they organise go on by themselves, apart from any that only the organiser could start. What
    follows is deferred until the name is gone.
    """
    db, player = work.db, closing.player
    store.lock_all(db)
    store.forget_invitee(db, player)
    store.erase_mail_naming(db, player)
    involved = [*store.entered_by(db, player), *store.organised_by(db, player)]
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


def _defender_for(locked: LockedTournament, challenger: Player, wanted: str | None) -> Player:
    """Returns whom a ladder player challenges: the one named, or else the highest free one in reach.

    Raises `Refusal` if there is none.
    """
    locked.work_out_places()
    entries = locked.by_player()
    order = sorted(locked.entrants(), key=lambda each: entries[each.id].place or 0)
    if challenger not in order:
        raise locked.refusal(Fault.NOT_IN)
    within_reach = order[: order.index(challenger)][-_REACH:]
    if not within_reach:
        raise locked.refusal(Fault.AT_THE_TOP)
    if wanted:
        # A refusal repeats what was typed, so it tells neither whose an address is nor that it is anyone's.
        found = (players.by_address if "@" in wanted else players.by_name)(locked.db, wanted)
        within_reach = [each for each in within_reach if each == found]
        if not within_reach:
            raise NobodyToChallenge([(wanted, Hindrance.OUT_OF_REACH, None)])
    hindered = []
    for each in within_reach:
        if hindrance := _hindrance(locked, challenger, each):
            hindered.append((wanted or each.name, *hindrance))
        elif locked.running_games()[challenger.id] >= locked.tournament.at_once:
            raise locked.refusal(Fault.NO_ROOM)
        else:
            return each
    raise NobodyToChallenge(hindered)


def _hindrance(
    locked: LockedTournament, challenger: Player, defender: Player
) -> tuple[Hindrance, datetime | None] | None:
    """Returns why a ladder player cannot be challenged and until when, or None if they can be."""
    db, now = locked.db, locked.now
    met = [each for each in locked.pairings_of(defender) if challenger.id in each.players]
    if any(each.is_running for each in met):
        return Hindrance.PLAYING_YOU, None
    # Whoever has just lost their place may try to win it back at once.
    last = max((each.ended_at for each in met if each.ended_at), default=None)
    if last and now < last + _PAUSE and any(each.challenger_id == challenger.id for each in met):
        return Hindrance.MET_LATELY, last + _PAUSE
    if away := vacations.current(db, defender, now):
        return Hindrance.ON_VACATION, away.end
    if locked.running_games()[defender.id] >= locked.tournament.at_once:
        return Hindrance.BUSY, None
    takes_mail = defender.is_program or any(box.takes_mail for box in mailboxes.of_player(db, defender))
    if not takes_mail or players.is_blocked(db, defender, challenger):
        return Hindrance.NOT_REACHABLE, None
    return None


def make(work: UnitOfWork, wanted: Tournament) -> Tournament:
    """Opens a new tournament, with whoever acts as its organiser, and returns it.

    A ladder starts at once, unless it waits for a number of players or repeats.
    """
    db, organiser = work.db, _actor(work)
    if wanted.ends_at and not work.now < wanted.ends_at < work.now + timedelta(days=366 * MOST_YEARS):
        raise BadEndDate(MOST_YEARS)
    if organiser and len(store.organised_by(db, organiser)) >= MOST_UNDER_WAY:
        raise TooManyTournaments(MOST_UNDER_WAY)
    locked = _lock(work, store.add(db, replace(wanted, organiser=organiser, created_at=work.now)).id)
    if wanted.is_ladder and not (wanted.starts_with or wanted.repeats):
        stages.start(locked, by=organiser)
    _answer(work, TournamentMade(locked.tournament))
    work.answer.has_new_topic = True
    _save_and_advance(work, locked)
    return locked.tournament


def start(work: UnitOfWork, number: int) -> None:
    """Starts a tournament with those who have joined, for its organiser."""
    actor, locked = _lock_as_organiser(work, number)
    locked.require_under_way()
    if locked.tournament.status is Status.RUNNING:
        if not locked.tournament.is_ladder:
            raise locked.refusal(Fault.ALREADY_STARTED)
        _answer(work, StandingsShown(locked.tournament, locked.standings()))
        return
    if len(locked.entrants()) < 2 and not locked.tournament.is_ladder:
        raise locked.refusal(Fault.TOO_FEW_PLAYERS)
    stages.start(locked, by=actor)
    _answer(work, TournamentStarted(locked.tournament, locked.standings()))
    _save_and_advance(work, locked)


def cancel(work: UnitOfWork, number: int) -> None:
    """Cancels a tournament and its running games, for its organiser."""
    actor, locked = _lock_as_organiser(work, number)
    locked.require_under_way()
    stages.cancel(locked, by=actor)
    _answer(work, TournamentCancelled(locked.tournament))
    _save_and_advance(work, locked)


def invite(work: UnitOfWork, number: int, invited: Sequence[str]) -> None:
    """Mails invitations to a tournament to players and addresses. Nobody gets a second one.

    Of a list with more new addresses than a day allows, the first are invited, so it can be sent again.
    """
    db, (actor, locked) = work.db, _lock_as_organiser(work, number)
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
        is_new = to.owner not in locked.entrants() and number not in store.inviting(db, to.address)
        try:
            is_sent = is_new and _send_invitation(work, actor, locked.tournament, to)
        except LimitReached:
            past_the_limit.append(who)
        else:
            (sent if is_sent else not_sent).append(who)
    if past_the_limit and not sent:
        raise LimitReached(Limit.NEW_ADDRESSES, quotas.NEW_ADDRESSES.most)
    _answer(work, TournamentInvitationsSent(locked.tournament, sent, not_sent, past_the_limit))


def _send_invitation(work: UnitOfWork, actor: Player | None, tournament: Tournament, to: Mailbox) -> bool:
    """Queues and records one invitation to a tournament. Returns whether it was queued."""
    if actor and to.owner and players.is_blocked(work.db, to.owner, actor):
        return False
    is_limited = actor is not None and to.owner is None
    if actor and is_limited:
        quotas.NEW_ADDRESSES.take_or_refuse(work.db, str(actor.id), work.now)
    event = InvitedToTournament(tournament if to.owner else replace(tournament, name=""))
    notice = Notice(MailKind.INVITE, [event], topic=tournament.topic)
    mail = Outgoing([to], notice, [quotas.MAIL_TO_UNCONFIRMED] if is_limited else [])
    if is_sent := post.queue(work.db, [mail], work.now):
        store.invite(work.db, tournament.id, [to.owner or to.address])
    return is_sent


def say(work: UnitOfWork, number: int, pieces: list[str]) -> None:
    """Mails the organiser's words to a tournament's players, apart from those who block the organiser."""
    actor, locked = _lock_as_organiser(work, number)
    if actor:
        quotas.WORDS.take_or_refuse(work.db, f"{actor.id} tournaments", work.now)
    others = [each for each in locked.entrants() if each != actor]
    readers = [each for each in others if not (actor and players.is_blocked(work.db, each, actor))]
    locked.tell(readers, lambda _: OrganiserSaid(locked.tournament, actor.name if actor else None, pieces))
    _answer(work, SaidToEntrants(locked.tournament, has_readers=bool(others)))


def score(work: UnitOfWork, number: int, game_id: int, result: str) -> None:
    """Decides one of a tournament's games, or corrects its result, for an organiser who is not playing it."""
    actor = _actor(work)
    tournament, game = _organised(work, actor, number), games.get(work.db, game_id)
    if game is None or game.topic != tournament.topic:
        raise NotTournamentsGame(number, game_id)
    if actor in (game.white, game.black):
        raise TournamentRefusal(number, Fault.OWN_GAME)
    held = work.lock(game_id)  # before the tournament, as for any game that ends
    work.settle()
    if actor and held.game.is_running:
        progress.end_game(held, result, EndedByTournament(WhyEnded.SCORED))
    else:
        corrections.decide(held, result, OrganiserCorrected if actor else GameCorrected)
    work.settle()
    _answer(work, TournamentScored(tournament, game_id, result))


def _actor(work: UnitOfWork) -> Player | None:
    """Returns the player who acts, or None for the operator."""
    return None if _is_operator(work) else work.player


def _organised(work: UnitOfWork, actor: Player | None, number: int) -> Tournament:
    """Returns a tournament, or raises `Refusal` unless `actor` is its organiser or the operator."""
    tournament = store.get(work.db, number)
    if tournament is None:
        raise TournamentRefusal(number, Fault.NO_SUCH_TOURNAMENT)
    if actor and actor != tournament.organiser:
        raise TournamentRefusal(number, Fault.NOT_ORGANISER)
    return tournament


def _lock_as_organiser(work: UnitOfWork, number: int) -> tuple[Player | None, LockedTournament]:
    """Returns who acts and the locked tournament. Raises `Refusal` unless they may run it."""
    actor = _actor(work)
    return actor, _lock(work, _organised(work, actor, number).id)


def forbid_undo(work: UnitOfWork, asked: UndoAsked) -> None:
    """Raises `Refusal` if a player asks to take a turn back in a rated tournament game."""
    if store.number_in(asked.game.topic) and asked.game.rated:
        raise NoUndoInTournament


def _lock(work: UnitOfWork, number: int) -> LockedTournament:
    """Locks and loads a tournament, once the games that this transaction has locked have settled."""
    work.settle()
    return LockedTournament(work.db, number, work.now)


def _save_and_advance(work: UnitOfWork, locked: LockedTournament) -> None:
    """Saves a tournament, and then does what has become due in it, such as starting games."""
    locked.save()
    progress.attend(work, locked.tournament.id)


def _is_operator(work: UnitOfWork) -> bool:
    """Returns whether the operator is acting, and not someone who wrote a mail."""
    return work.requester is None and work.known_player is None


def _answer(work: UnitOfWork, event: TournamentEvent) -> None:
    """Adds an event to the requester's answer, and makes its tournament the topic of that mail."""
    work.tell(replace(event, tournament=_as_seen(work, event.tournament)))
    work.answer.notice.topic = event.tournament.topic


def _as_seen(work: UnitOfWork, tournament: Tournament) -> Tournament:
    """Returns a tournament with its name blanked if the requester has no account.

    The name is anyone's text, so it is never sent to an address that has no account.
    """
    return tournament if work.known_player or _is_operator(work) else replace(tournament, name="")


def _tell(work: UnitOfWork, locked: LockedTournament, player: Player, event: TournamentEvent) -> None:
    """Tells a player of an event: in the answer if they asked, and otherwise in a mail of its own."""
    if player == work.known_player:
        _answer(work, event)
    else:
        locked.tell([player], lambda _: event)
