"""The operator's actions on a club's members. A member is anyone who has an account."""

from datetime import timedelta

from pbem.play import letters
from pbem.play.actions import account
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.club import Announced, BecameMember, InvitedToClub, RemovedFromClub
from pbem.play.letters import Letter
from pbem.play.notices import Kind, Notice, Option, Question
from pbem.play.people import accounts, confirmations
from pbem.play.refusals import AddressFault, BadAddress
from pbem.store.mail import erasure, mailboxes
from pbem.store.mail.keys import Scope
from pbem.store.mail.mailboxes import Mailbox
from pbem.store.mail.requests import StoredCommand
from pbem.store.play import games, members, players
from pbem.store.play.players import Player

_TIME_TO_JOIN = timedelta(days=30)


def add(work: UnitOfWork, address: str, name: str, club: str) -> Player:
    """Make an account for an address that has none, and tell it so."""
    player = accounts.for_address(work.db, address, name, work.now)
    letters.tell(work.db, player, work.now, Notice(events=[BecameMember(player.name, added_to=club)]))
    return player


def invite(work: UnitOfWork, address: str, name: str, club: str) -> str:
    """Ask an address to join. Any confirmed command does as well as a yes. Returns its name-to-be."""
    db, now, to = work.db, work.now, mailboxes.get(work.db, address)
    if not to.takes_mail:
        raise BadAddress(address, AddressFault.TAKES_NO_MAIL)
    former = members.former(db, address)
    name = former.name if former else accounts.tidy_name(name)
    members.invite(db, members.Invited(address, name, now))
    enrolling = [[StoredCommand(confirmations.ENROL)]]
    question = Question([Option([])], is_for_club=True)
    question = confirmations.ask(db, enrolling, Scope(), question, now, lifetime=_TIME_TO_JOIN)
    letters.queue(
        db, [Letter([to], Notice(Kind.INVITE, [InvitedToClub(club, name)], question=question))], now
    )
    return name


def enrol(work: UnitOfWork) -> None:
    """The yes to that invitation."""
    work.tell(BecameMember(work.player.name))


def remove(work: UnitOfWork, player: Player, club: str, *, keeps_name: bool) -> int:
    """As `delete account`, but the name may stay in the archive. Returns how many games that resigns."""
    db, boxes = work.db, mailboxes.of_player(work.db, player)
    resigned = len(games.running(db, player))
    work.known_player = player
    account.delete(work)
    members.forget_former(db, player)
    for box in boxes:
        if box.is_banned or box.is_stopped:
            mailboxes.change(db, box.address, is_banned=box.is_banned, is_stopped=box.is_stopped)
        if keeps_name:
            members.remember(db, player, box.address)
    if keeps_name:
        players.rename(db, player, player.name)
        work.reload_names()
    reachable = [Mailbox(box.address, chosen_language=box.language) for box in boxes if box.takes_mail]
    letters.queue(db, [Letter(reachable, Notice(events=[RemovedFromClub(club, resigned)]))], work.now)
    return resigned


def uninvite(work: UnitOfWork, address: str) -> bool:
    """False if it was not invited. The invitation's mail can no longer be answered."""
    box = mailboxes.get(work.db, address)
    was_invited = members.uninvite(work.db, address)
    if was_invited and not (box.is_banned or box.is_stopped):
        erasure.erase_address(work.db, address)
    return was_invited


def announce(work: UnitOfWork, news: Announced) -> tuple[int, int]:
    """Write to every player. Returns how many take mail, and how many do not."""
    everyone = mailboxes.of_players(work.db, (each.id for each in members.with_accounts(work.db))).values()
    readers = [boxes for boxes in everyone if any(box.takes_mail for box in boxes)]
    letters.queue(
        work.db, [Letter(boxes, Notice(events=[news]), can_wait=True) for boxes in readers], work.now
    )
    return len(readers), len(everyone) - len(readers)
