"""Screens out what gets no answer: bounces, spam, second deliveries, and keys in the wrong hands."""

from datetime import datetime
from random import Random

from notation.messages import msg
from pbem.addresses import mailbox_of
from pbem.db import Connection
from pbem.mail.blame import Blame
from pbem.mail.parse.incoming import Incoming
from pbem.mail.pipeline import answering, postmaster
from pbem.mail.pipeline.reading import ReadMail
from pbem.play.accounts import accounts, mailboxes, players, quotas
from pbem.play.actions import delivery, following, matchmaking
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Event
from pbem.play.matchmaking import invitations
from pbem.play.notices import post
from pbem.play.notices.notices import Notice
from pbem.play.notices.post import Outgoing
from pbem.play.queues import inbox
from pbem.play.queues.inbox import Identity, State
from pbem.play.queues.keys import Key, Scope
from pbem.play.report import Report
from pbem.settings import Settings


class KeyMisused(Event):
    """A mail was answered from an address that is not its reader's."""

    address: str | None  # None where it may not be told

    def report(self) -> Report:
        paragraphs = [
            msg(
                "A mail that we sent to you was answered from {address}, so nothing was done.",
                address=self.address,
            )
            if self.address
            else msg("A mail that we sent to you was answered from another address, so nothing was done."),
            msg(
                "If that was you, answer it again from this address, or add the other one: "
                'reply with the line "address add {address}" and confirm.',
                address=self.address or msg("ADDRESS"),
            ),
            msg(
                "If it was not you, someone has a copy of that mail. Take care when you forward mail "
                "from this "
                "server, because each one holds a key that lets you play."
            ),
        ]
        return Report(paragraphs, msg("A reply came from another address"))


Outcome = tuple[State, str]  # what `pbem mail list` shows

_USUAL: Outcome = (State.HANDLED, "carried out")
_PASSED_ON: Outcome = (State.HANDLED, "for the postmaster, and passed on")


class ReadTooEarly(Exception):
    """The key lost its owner after the mail was read, so it must be read again."""


def handle(
    db: Connection, read: ReadMail, settings: Settings, now: datetime, chance: Random
) -> Outcome | None:
    """Does all that a mail does, in the caller's transaction. Returns None if another worker was quicker."""
    mail, work = read.mail, UnitOfWork(db, settings, now, chance=chance)
    is_only_for_postmaster = postmaster.is_only_recipient(mail.stored, settings)
    mailboxes.lock(db, read.sender or "")  # one sender's mails never run side by side
    if inbox.claim_first_delivery(db, mail.stored, _identity(read, is_only_for_postmaster), _USUAL[1]):
        is_passed_on = postmaster.pass_on(db, mail, settings, now)
        if is_only_for_postmaster:
            outcome = _PASSED_ON if is_passed_on else (State.SET_ASIDE, inbox.FOR_THE_POSTMASTER)
        elif mail.automatic or read.unsubscribes:
            outcome = State.HANDLED, _from_a_program(work, read)
        else:
            outcome = _from_a_person(work, read, settings)
    elif inbox.claim(db, mail.stored, *_USUAL):
        outcome = State.HANDLED, "second delivery"
    else:
        return None
    if outcome != _USUAL:
        inbox.settle(db, mail.stored, *outcome)
    return outcome


def _identity(read: ReadMail, is_only_for_postmaster: bool) -> Identity:
    """Returns what two deliveries of one mail have in common."""
    mail, about = read.mail, read.key or read.unsubscribes or (read.bounce and read.bounce.key)
    # The postmaster's copy of a move must not make the move itself a second delivery.
    whose = "postmaster" if is_only_for_postmaster else about.secret if about else ""
    return Identity(
        mail.fingerprint(whose), mail.message_id, mailbox_of(mail.address) if mail.address else None
    )


def _from_a_program(work: UnitOfWork, read: ReadMail) -> str:
    """Acts on a bounce or a press of Unsubscribe, and returns the outcome. Neither gets an answer."""
    if read.unsubscribes:
        delivery.unsubscribe(work.db, read.unsubscribes.address, work.now)
        return "unsubscribed"
    if (bounce := read.bounce) is None:
        return f"automatic mail ({read.mail.automatic})"
    if bounce.blame is Blame.RECIPIENT:
        delivery.count_bounce(work.db, bounce.key)
        return "bounce"
    if not bounce.blame.is_final:
        delivery.send_again(work, bounce.key, read.mail.stored.arrived_at, f"it bounced: {bounce.words}")
        work.announce()
    return "bounce, which is not its reader's fault"


def _from_a_person(work: UnitOfWork, read: ReadMail, settings: Settings) -> Outcome:
    """Answers a mail, unless it is a reaction or spam, has someone else's key, or its sender is banned."""
    db, mail, key = work.db, read.mail, read.key
    if mail.is_reaction:
        return State.HANDLED, "reaction"
    if key and read.is_foreign:
        _tell_owner(work, key, mail, settings)
        return State.HANDLED, "key from another address"
    if key is None and mail.spam_sign:
        return State.HANDLED, f"not answered ({mail.spam_sign})"
    if read.sender is None:
        return State.SET_ASIDE, "no usable From address"
    mailbox = mailboxes.get(db, read.sender)
    if key and key.player_id not in (None, mailbox.owner and mailbox.owner.id):
        raise ReadTooEarly
    if mailbox.bounces:
        mailboxes.change(db, mailbox.address, bounces=0)
    if mailbox.is_banned:
        return State.HANDLED, "banned"
    if key and mailbox.owner and not mailbox.is_owners_latest:
        players.mark_used(db, mailbox.address, work.now)
    note = answering.answer(db, read, mailbox, settings, work.now, work.chance)
    if mailbox.is_paused and mailbox.owner:
        following.resend_turns(db, mailbox.owner, work.now)
    return State.HANDLED, note


def _tell_owner(work: UnitOfWork, key: Key, mail: Incoming, settings: Settings) -> None:
    """Tells a key's owner that another address used it.

    For an invitation, asks both about handing it over.
    """
    db = work.db
    owner, other = mailboxes.get(db, key.address), mailboxes.get(db, mail.address) if mail.address else None
    work.act_on(Scope(invitation_id=key.scope.invitation_id))
    may_play = other and (not settings.members_only or accounts.is_member(db, other.address))
    if other and may_play and work.invitation and invitations.is_open(db, work.invitation, work.now):
        shared = quotas.for_strangers(settings.stranger_mails_per_day, has_command=True)
        matchmaking.propose_handover(work, owner, other, mail.display_name, shared)
        return
    # Another player's address is never revealed, and could not be added anyway.
    notice = Notice(events=[KeyMisused(other.address if other and other.owner is None else None)])
    post.queue(db, [Outgoing([owner], notice, quotas.unasked(owner), is_proven=False)], work.now)
