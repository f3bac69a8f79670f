"""Actions on a player's own account: its name, its addresses, and the mail that it gets."""

from dataclasses import replace

from pbem.play import letters
from pbem.play.actions import following, matchmaking, tournaments
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import (
    AccountDeleted,
    AddressAdded,
    AddressInvited,
    AddressRemoved,
    BlockChanged,
    MailStarted,
    MailStopped,
    Renamed,
)
from pbem.play.game_status import running_games
from pbem.play.games import endings
from pbem.play.letters import Letter
from pbem.play.notices import Kind, Notice, Option, Question
from pbem.play.people import accounts, confirmations, quotas, subscriptions
from pbem.play.refusals import (
    AccountIsDeleted,
    AddressFault,
    BadAddress,
    Limit,
    LimitReached,
    NoAccount,
    NoSuchPlayer,
    NotBlocked,
)
from pbem.store.mail import erasure, mailboxes
from pbem.store.mail.keys import Scope
from pbem.store.mail.requests import StoredCommand
from pbem.store.play import limits, players
from pbem.store.play.players import Player


def rename(work: UnitOfWork, wanted: str) -> str:
    if not quotas.RENAMINGS.take(work.db, str(work.player.id), work.now):
        raise LimitReached(Limit.RENAMINGS, quotas.RENAMINGS.most)
    name = accounts.rename(work.db, work.player, wanted)
    work.known_player = replace(work.player, name=name)
    work.reload_names()
    work.tell(Renamed(name))
    return name


def invite_address(work: UnitOfWork, address: str) -> None:
    """Ask another address to confirm that it is the player's too."""
    db, player, to = work.db, work.player, mailboxes.get(work.db, address)
    if to.owner == player:
        raise BadAddress(address, AddressFault.ALREADY_YOURS)
    quotas.take_new_address(db, player, work.now)
    question = Question([Option([f"address add {address}"])], joining=player.name)
    question = confirmations.ask(
        db, [[StoredCommand(confirmations.JOIN_ACCOUNT, str(player.id))]], Scope(), question, work.now
    )
    if not letters.queue(
        db,
        [
            Letter(
                [to],
                Notice(Kind.CONFIRM, question=question, language=mailboxes.language_of(db, player)),
                quotas.unasked(to),
            )
        ],
        work.now,
    ):
        raise BadAddress(address, AddressFault.TAKES_NO_MAIL)
    work.tell(AddressInvited(address))


def join(work: UnitOfWork, address: str, player_id: int) -> None:
    player = players.get(work.db, player_id)
    if not players.addresses_of(work.db, player):
        raise AccountIsDeleted
    first = mailboxes.of_player(work.db, player)[0]
    accounts.add_address(work.db, player, address, work.now)
    mailboxes.change(
        work.db, address, guessed_language=first.guessed_language, guessed_zone=first.guessed_zone
    )
    work.tell(AddressAdded(player.name))


def remove_address(work: UnitOfWork, address: str) -> None:
    accounts.remove_address(work.db, work.player, address)
    work.tell(AddressRemoved(address))


def block(work: UnitOfWork, who: str) -> str:
    """A name or an address. Returns it as it is spelt."""
    blocked, name = _named(work, who)
    limits.block(work.db, work.player, blocked)
    if work.invitation and blocked == work.invitation.challenger:
        work.invitation = None  # so that the answer does not offer it again
    work.tell(BlockChanged(name, is_on=True))
    return name


def unblock(work: UnitOfWork, who: str) -> str:
    blocked, name = _named(work, who)
    if not limits.unblock(work.db, work.player, blocked):
        raise NotBlocked(name)
    work.tell(BlockChanged(name, is_on=False))
    return name


def stop_mail(work: UnitOfWork, address: str) -> None:
    work.settle()
    work.answer.despite_stop = not mailboxes.get(work.db, address).is_stopped
    work.tell(MailStopped(running_games(work.db, work.known_player, work.now)))
    subscriptions.set_stopped(work.db, address, True)


def start_mail(work: UnitOfWork, address: str) -> None:
    work.settle()
    subscriptions.set_stopped(work.db, address, False)
    work.tell(MailStarted(running_games(work.db, work.known_player, work.now)))
    if work.known_player and not work.is_muted:
        following.resend_turns(work.db, work.known_player, work.now)


def delete(work: UnitOfWork) -> None:
    """Resign the player's games, withdraw their invitations and seeks, and erase their name and addresses."""
    player = work.known_player
    if player is None:
        raise NoAccount
    running = work.lock_running(player)  # first, so that none of them sends the player a new key meanwhile
    tournaments.forget(work, player)
    erasure.erase_account(work.db, player)
    work.reload_names()
    matchmaking.withdraw_all(work.db, player)
    for locked in running:
        endings.resign(locked, locked.game.side_of(player))
    work.known_player = work.invitation = None
    work.answer.notice.is_last = work.answer.despite_stop = True
    work.tell(AccountDeleted())


def _named(work: UnitOfWork, who: str) -> tuple[Player | str, str]:
    if "@" in who:
        return who, who
    player = players.by_name(work.db, who)
    if player is None:
        raise NoSuchPlayer(who)
    return player, player.name
