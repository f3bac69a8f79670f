"""Actions that find a game: challenges, invitations and seeks."""

from dataclasses import replace
from datetime import datetime

from notation.registry import STRATEGIES
from pbem.play import letters
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.club import NotAMember
from pbem.play.events import (
    ChallengeDeclined,
    ChallengeSent,
    HandedOver,
    Introduced,
    InvitationDeclined,
    Lapsed,
    SeekMatched,
    SeekOpened,
    Withdrawn,
)
from pbem.play.games.alarms import LOOK_AGAIN
from pbem.play.letters import Letter
from pbem.play.matchmaking import seeking
from pbem.play.matchmaking.terms import LIFETIME, require_open
from pbem.play.notices import Handover, Kind, Notice, Option, Question
from pbem.play.people import accounts, confirmations, quotas
from pbem.play.people.accounts import BOT_NAME
from pbem.play.people.quotas import Quota
from pbem.play.refusals import (
    BotDoesNotPlay,
    Limit,
    LimitReached,
    NoInvitationShown,
    NoSuchPlayer,
    NothingToCancel,
    NotReachable,
    OwnChallenge,
    SeekGone,
)
from pbem.play.time import clocks
from pbem.store import Connection, hold_lock
from pbem.store.mail import mailboxes
from pbem.store.mail.keys import Scope
from pbem.store.mail.mailboxes import Mailbox
from pbem.store.mail.requests import StoredCommand
from pbem.store.play import games, invitations, jobs, limits, players, seeks
from pbem.store.play.invitations import Invitation, Status, Terms
from pbem.store.play.players import Player

DEFAULT_LEVEL = 2
MOST_BOT_GAMES = 10  # running, for one player


def challenge(work: UnitOfWork, who: str, terms: Terms, pieces: list[str] | None = None) -> None:
    """Invite an address, or a player by name. Any words go only to someone who has an account."""
    db, challenger, to = work.db, work.player, _mailbox_of(work.db, who)
    if to.owner == challenger:
        raise OwnChallenge(is_accepting=False)
    require_member(work, to.address)
    if to.owner and limits.is_blocked(db, to.owner, challenger):
        raise NotReachable
    if to.owner is None and not invitations.was_invited_by(db, to.address, challenger):
        quotas.take_new_address(db, challenger, work.now)
    invitation = invitations.add(db, challenger, to.address, terms, work.now)
    jobs.schedule(db, jobs.Kind.INVITATION, invitation.id, work.now + LIFETIME)
    notice = Notice(Kind.INVITE, invitation=invitation)
    if pieces and not quotas.WORDS.take(db, f"{challenger.id} challenges", work.now):
        raise LimitReached(Limit.WORDS, quotas.WORDS.most)
    if pieces and to.owner:
        notice.events.append(Introduced(challenger.name, pieces))
    if not letters.queue(
        db, [Letter([to], notice, [] if to.owner else [quotas.MAIL_TO_UNCONFIRMED])], work.now
    ):
        raise NotReachable
    # It does not say which, or anyone could find out who plays here.
    work.tell(ChallengeSent(terms.variant, who, challenger.name, may_lack_words=bool(pieces) and "@" in who))


def require_member(work: UnitOfWork, address: str) -> None:
    """Where only members play, nobody but the operator can invite a stranger."""
    if work.members_only and not accounts.is_member(work.db, address):
        raise NotAMember(address)


def challenge_bot(work: UnitOfWork, terms: Terms) -> None:
    db, player = work.db, work.player
    if terms.variant not in STRATEGIES:
        raise BotDoesNotPlay
    if sum(game.level is not None for game in games.running(db, player)) >= MOST_BOT_GAMES:
        raise LimitReached(Limit.BOT_GAMES, MOST_BOT_GAMES)
    hold_lock(db, "names")
    bot = players.by_name(db, BOT_NAME) or players.add(db, BOT_NAME, work.now, is_program=True)
    work.start_game(player, bot, replace(terms, level=terms.level or DEFAULT_LEVEL))


def accept_invitation(work: UnitOfWork) -> None:
    _accept(work, _open_invitation(work), work.player)


def _accept(work: UnitOfWork, invitation: Invitation, player: Player) -> None:
    if player == invitation.challenger:
        raise OwnChallenge(is_accepting=True)
    game = work.start_game(invitation.challenger, player, invitation.terms, is_accepted=True)
    invitations.close(work.db, invitation, Status.ACCEPTED, game.id)


def propose_handover(
    work: UnitOfWork, invited: Mailbox, taker: Mailbox, display_name: str, for_strangers: list[Quota]
) -> None:
    """An invitation was answered from another address. Ask both whether that one is to take it over."""
    invitation = _open_invitation(work)
    halves = [
        # Another player's address is never revealed.
        (
            invited,
            StoredCommand(confirmations.HAND_OVER, taker.address),
            Handover(False, None if taker.owner else taker.address),
            [],
        ),
        (
            taker,
            StoredCommand(confirmations.TAKE_OVER),
            Handover(True, None),
            [] if taker.owner else for_strangers,
        ),
    ]
    for to, command, handover, shared in halves:
        question = Question([Option([])], challenger=invitation.challenger.name, handover=handover)
        question = confirmations.ask(
            work.db,
            [[command]],
            Scope(invitation_id=invitation.id),
            question,
            work.now,
            display_name if to is taker else "",
        )
        letter = Letter(
            [to], Notice(Kind.CONFIRM, question=question), [*quotas.unasked(to), *shared], is_proven=False
        )
        if not letters.queue(work.db, [letter], work.now):
            return


def hand_over(work: UnitOfWork, address: str) -> None:
    """The invited address lets another take the invitation."""
    invitation, taker = _open_invitation(work), players.by_address(work.db, address)
    invitations.readdress(work.db, invitation, address)
    is_complete = taker is not None and taker.id == invitation.taker_id
    if taker and is_complete:
        _accept(work, invitation, taker)
    work.tell(HandedOver(is_taker=False, is_complete=is_complete))


def take_over(work: UnitOfWork, address: str) -> None:
    """Accept an invitation that went to another address, as soon as that one has agreed."""
    invitation = _open_invitation(work)
    if invitation.id in invitations.open_ids(work.db, address):
        _accept(work, invitation, work.player)
    elif work.player == invitation.challenger:
        raise OwnChallenge(is_accepting=True)
    else:
        invitations.set_taker(work.db, invitation, work.player)
        work.tell(HandedOver(is_taker=True, is_complete=False))


def decline_invitation(work: UnitOfWork) -> None:
    invitation, decliner = _open_invitation(work), work.known_player
    invitations.close(work.db, invitation, Status.DECLINED)
    work.invitation = None
    declined = ChallengeDeclined(invitation.terms.variant, decliner.name if decliner else None)
    letters.tell(work.db, invitation.challenger, work.now, Notice(events=[declined]))
    work.tell(InvitationDeclined(invitation.challenger.name))


def seek(work: UnitOfWork, terms: Terms, name: str | None = None) -> None:
    """Start a game with someone who seeks the same, or wait for one. With a name, no other will do."""
    wanted = accounts.find(work.db, name) if name else None
    if other := seeking.take_match(work.db, work.player, terms, work.arrived, wanted):
        colour = terms.colour or other.terms.other_colour
        work.start_game(work.player, other.player, replace(terms, colour=colour), SeekMatched())
    elif wanted:
        raise SeekGone(wanted.name)
    else:
        seeking.add(work.db, work.player, terms, work.now)
        work.tell(SeekOpened(terms.variant, work.player.name))


def cancel(work: UnitOfWork) -> None:
    withdrawn = withdraw_all(work.db, work.player)
    if not (withdrawn.invitations or withdrawn.seeks):
        raise NothingToCancel
    work.tell(withdrawn)


def withdraw_all(db: Connection, player: Player) -> Withdrawn:
    sent = invitations.sent_by(db, player)
    for invitation in sent:
        invitations.close(db, invitation, Status.WITHDRAWN)
    return Withdrawn(len(sent), sum(seeks.remove(db, each) for each in seeks.waiting(db, player)))


def lapse_invitation(work: UnitOfWork, number: int) -> None:
    invitation = invitations.get(work.db, number, lock=True)
    if invitation.status is Status.OPEN and _has_lapsed(
        work, jobs.Kind.INVITATION, number, invitation.created_at
    ):
        invitations.close(work.db, invitation, Status.LAPSED)
        lapsed = Lapsed(invitation.terms.variant, invitation.created_at, is_seek=False)
        letters.tell(work.db, invitation.challenger, work.now, Notice(events=[lapsed]))


def lapse_seek(work: UnitOfWork, number: int) -> None:
    found = seeks.get(work.db, number)
    if found and _has_lapsed(work, jobs.Kind.SEEK, number, found.created_at) and seeks.remove(work.db, found):
        lapsed = Lapsed(found.terms.variant, found.created_at, is_seek=True)
        letters.tell(work.db, found.player, work.now, Notice(events=[lapsed]))


def _has_lapsed(work: UnitOfWork, kind: jobs.Kind, number: int, made_at: datetime) -> bool:
    """An answer that came in time still counts, so the job is put off while one may be waiting."""
    end = clocks.expiry(work.db, made_at, LIFETIME, work.now)
    if clocks.is_all_mail_handled(work.db, end, work.now):
        return True
    jobs.schedule(work.db, kind, number, max(end, work.now + LOOK_AGAIN))
    return False


def _mailbox_of(db: Connection, who: str) -> Mailbox:
    if "@" in who:
        return mailboxes.get(db, who)
    player = players.by_name(db, who)
    owned = mailboxes.of_player(db, player) if player else []
    if not owned:
        raise NoSuchPlayer(who, is_for_challenge=True)
    return next((mailbox for mailbox in owned if mailbox.takes_mail), owned[0])


def _open_invitation(work: UnitOfWork) -> Invitation:
    if work.invitation is None:
        raise NoInvitationShown
    require_open(work.db, work.invitation, work.arrived)
    return work.invitation
