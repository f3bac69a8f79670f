"""Screens out what gets no answer: bounces, spam, second deliveries, and keys in the wrong hands."""

from dataclasses import dataclass
from datetime import datetime
from random import Random

from pbem.addresses import is_same_mailbox, mailbox_of
from pbem.mail.blame import Blame
from pbem.mail.pipeline import postmaster
from pbem.mail.pipeline.answering import Answering
from pbem.mail.pipeline.reading import Reading
from pbem.play import letters
from pbem.play.actions import delivery, following, matchmaking
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import KeyMisused
from pbem.play.letters import Letter
from pbem.play.matchmaking import terms
from pbem.play.notices import Notice
from pbem.play.people import accounts, quotas, subscriptions
from pbem.settings import Settings
from pbem.store import Connection
from pbem.store.mail import inbox, mailboxes
from pbem.store.mail.inbox import Identity, State
from pbem.store.mail.keys import Key, Scope
from pbem.store.play import players

Outcome = tuple[State, str]  # what `pbem mail list` shows

_USUAL: Outcome = (State.HANDLED, "carried out")
_PASSED_ON: Outcome = (State.HANDLED, "for the postmaster, and passed on")


class ReadTooEarly(Exception):
    """The key lost its owner after the mail was read, so it must be read again."""


@dataclass(frozen=True)
class Screening:
    db: Connection
    reading: Reading
    settings: Settings
    now: datetime
    chance: Random

    def handle(self) -> Outcome | None:
        """Do all that a mail does, in the caller's transaction. None if another worker has been quicker."""
        db, mail, key = self.db, self.reading.mail, self.reading.key
        is_for_us = any(is_same_mailbox(each, self.settings.address) for each in mail.stored.recipients)
        is_for_postmaster = postmaster.is_recipient(mail, self.settings) and not is_for_us
        mailboxes.lock(db, self.reading.sender or "")  # one sender's mails never run side by side
        author = mailbox_of(mail.address) if mail.address else None
        about = key or self.reading.unsubscribes or (self.reading.bounce and self.reading.bounce.key)
        # The postmaster's copy of a move must not make the move itself a second delivery.
        whose = "postmaster" if is_for_postmaster else about.secret if about else ""
        identity = Identity(mail.fingerprint(whose), mail.message_id, author)
        if inbox.claim_first_delivery(db, mail.stored, identity, _USUAL[1]):
            outcome = self._first_delivery(is_for_postmaster)
        elif inbox.claim(db, mail.stored, *_USUAL):
            outcome = State.HANDLED, "second delivery"
        else:
            return None
        if outcome != _USUAL:
            inbox.settle(db, mail.stored, *outcome)
        return outcome

    def _first_delivery(self, is_only_for_postmaster: bool) -> Outcome:
        mail = self.reading.mail
        is_passed_on = postmaster.pass_on(self.db, mail, self.settings, self.now)
        if is_only_for_postmaster:
            return _PASSED_ON if is_passed_on else (State.SET_ASIDE, inbox.FOR_THE_POSTMASTER)
        if mail.automatic or self.reading.unsubscribes:
            return State.HANDLED, self._from_a_program()
        return self._from_a_person()

    def _from_a_program(self) -> str:
        bounce, unsubscribes = self.reading.bounce, self.reading.unsubscribes
        if unsubscribes:
            subscriptions.unsubscribe(self.db, unsubscribes.address, self.now)
            return "unsubscribed"
        if bounce is None:
            return f"automatic mail ({self.reading.mail.automatic})"
        if bounce.blame is Blame.RECIPIENT:
            subscriptions.count_bounce(self.db, bounce.key)
            return "bounce"
        if not bounce.blame.is_final:
            work = UnitOfWork(self.db, self.now)
            delivery.send_again(
                work, bounce.key, self.reading.mail.stored.arrived_at, f"it bounced: {bounce.words}"
            )
            work.announce()
        return "bounce, which is not its reader's fault"

    def _from_a_person(self) -> Outcome:
        db, reading, mail, key = self.db, self.reading, self.reading.mail, self.reading.key
        if mail.is_reaction:
            return State.HANDLED, "reaction"
        if key and reading.is_foreign:
            self._tell_owner(key)
            return State.HANDLED, "key from another address"
        if key is None and mail.spam_sign:
            return State.HANDLED, f"not answered ({mail.spam_sign})"
        if reading.sender is None:
            return State.SET_ASIDE, "no usable From address"
        mailbox = mailboxes.get(db, reading.sender)
        if key and key.player_id not in (None, mailbox.owner and mailbox.owner.id):
            raise ReadTooEarly
        if mailbox.bounces:
            mailboxes.change(db, mailbox.address, bounces=0)
        if mailbox.is_banned:
            return State.HANDLED, "banned"
        if key and mailbox.owner and not mailbox.is_owners_latest:
            players.mark_used(db, mailbox.address, self.now)
        note = Answering(db, reading, self.settings, self.now, self.chance).answer(mailbox)
        if mailbox.is_paused and mailbox.owner:
            following.resend_turns(db, mailbox.owner, self.now)
        return State.HANDLED, note

    def _tell_owner(self, key: Key) -> None:
        db, mail = self.db, self.reading.mail
        owner, other = (
            mailboxes.get(db, key.address),
            mailboxes.get(db, mail.address) if mail.address else None,
        )
        work = UnitOfWork(db, self.now)
        work.act_on(Scope(invitation_id=key.scope.invitation_id))
        may_play = other and (not self.settings.members_only or accounts.is_member(db, other.address))
        if other and may_play and work.invitation and terms.is_open(db, work.invitation, self.now):
            shared = quotas.for_strangers(self.settings.stranger_mails_per_day, has_command=True)
            matchmaking.propose_handover(work, owner, other, mail.display_name, shared)
            return
        # Another player's address is never revealed, and could not be added anyway.
        notice = Notice(events=[KeyMisused(other.address if other and other.owner is None else None)])
        letters.queue(db, [Letter([owner], notice, quotas.unasked(owner), is_proven=False)], self.now)
