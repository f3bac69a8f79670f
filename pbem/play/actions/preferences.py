"""Actions on how a reader gets their mail."""

from pbem.play.actions import digests
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import (
    ChatChanged,
    DigestChanged,
    LanguageChanged,
    LinksChanged,
    ReceiptsChanged,
    ZoneChanged,
)
from pbem.store.mail import keys, mailboxes
from pbem.store.mail.mailboxes import Mailbox
from pbem.store.play import preferences


def set_receipts(work: UnitOfWork, is_on: bool) -> None:
    preferences.change(work.db, work.player, wants_receipts=is_on)
    work.tell(ReceiptsChanged(is_on))


def set_chat(work: UnitOfWork, is_on: bool) -> None:
    preferences.change(work.db, work.player, wants_chat=is_on)
    work.tell(ChatChanged(is_on))


def set_links(work: UnitOfWork, is_on: bool) -> None:
    """Links that were turned off stay so, as the reason may be that a mail got into other hands."""
    preferences.change(work.db, work.player, wants_links=is_on)
    if not is_on:
        keys.end_links(work.db, work.player.id)
    work.tell(LinksChanged(is_on))


def set_digest(work: UnitOfWork, is_on: bool) -> None:
    preferences.change(work.db, work.player, wants_digest=is_on)
    if not is_on:
        digests.send(work, work.player.id, only_with_news=True)
    work.tell(DigestChanged(digests.schedule(work, work.player)))


def set_language(work: UnitOfWork, address: str, language: str) -> None:
    """This makes no account, so that an invitation can be read before it is answered."""
    if work.known_player:
        preferences.change(work.db, work.known_player, language=language)
    else:
        mailboxes.change(work.db, address, guessed_language=language, counted_at=work.now)
    work.tell(LanguageChanged())


def set_zone(work: UnitOfWork, address: str, zone: str) -> None:
    if work.known_player:
        preferences.change(work.db, work.known_player, zone=zone)
        digests.schedule(work, work.known_player)
    else:
        mailboxes.change(work.db, address, guessed_zone=zone, counted_at=work.now)
    work.tell(ZoneChanged(zone, work.now))


def learn(work: UnitOfWork, mailbox: Mailbox, language: str | None, zone: str | None) -> None:
    """Keep what an address's first mail shows. A later word in another language changes nothing."""
    has_key = work.requester is not None and work.requester.has_key
    if mailbox.owner and not has_key and mailbox.guessed_language is not None:
        return
    if language is None and work.invitation and not mailbox.owner:
        language = mailboxes.language_of(work.db, work.invitation.challenger)  # as the invitation was written
    learnt: dict[str, object] = {}
    is_settled = mailbox.guessed_language is not None if mailbox.owner else bool(mailbox.guessed_language)
    if language and not is_settled:
        learnt["guessed_language"] = language
    elif has_key and mailbox.guessed_language is None:
        learnt["guessed_language"] = ""
    if zone and mailbox.guessed_zone is None:
        learnt["guessed_zone"] = zone
    if learnt:
        mailboxes.change(work.db, mailbox.address, counted_at=work.now, **learnt)
