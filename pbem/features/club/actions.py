"""The events and refusals of a club, in words."""

from datetime import timedelta

import notation
from notation.messages import Message, all_of, msg, plural, sentences, verbatim
from pbem.mail.commands.verb import Command, Needs, Risk, Trait, Verb
from pbem.mail.parse.quotes import MARGIN
from pbem.play.accounts import accounts, mailboxes, members, players
from pbem.play.accounts.mailboxes import Mailbox
from pbem.play.accounts.players import Player
from pbem.play.accounts.refusals import AddressFault, BadAddress
from pbem.play.actions import account, erasure
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Event
from pbem.play.games import games
from pbem.play.notices import post, requests
from pbem.play.notices.notices import MailKind, Notice, Option, Question
from pbem.play.notices.post import Outgoing
from pbem.play.notices.requests import StoredCommand
from pbem.play.queues.keys import Scope
from pbem.play.report import ReadyReply, Report


class InvitedToClub(Event):
    club: str
    name: str  # that the operator has given the reader, if any

    def report(self) -> Report:
        named = (
            msg("Your games will be public, under the name {name}, which you can change.", name=self.name)
            if self.name
            else msg("Your games will be public, under the name that your mail app sends.")
        )
        paragraphs = [
            msg("You are invited to join {club}, and play {games} by email.", club=self.club, games=_games()),
            msg("There is nothing to install, and each mail shows the board and how to move."),
        ]
        small_print = [
            sentences(named, msg("Your address is never shown.")),
            msg('If you would rather not join, ignore this mail. For no more mail at all, reply "stop".'),
        ]
        subject, button = (
            msg("An invitation to {club}", club=self.club),
            ReadyReply(msg("Join the club"), "yes"),
        )
        return Report(paragraphs, subject, button=button, small_print=small_print)


class BecameMember(Event):
    name: str
    added_to: str | None = None  # the club, if it was the operator's doing

    def report(self) -> Report:
        told = (
            msg(
                "You have been added to {club}, to play {games} by email.", club=self.added_to, games=_games()
            )
            if self.added_to
            else msg("You are now a member.")
        )
        paragraphs = [
            told,
            msg(
                'You play as {name}. To change that, reply "name" and the name that you want.', name=self.name
            ),
            msg(
                'To begin, reply "seek {game}" to play whoever else wants to, or "challenge bot {game}" '
                "to play "
                'the computer at once. For all commands, reply "help". For no more mail, reply "stop".',
                game=next(iter(notation.GAMES)),
            ),
        ]
        return Report(paragraphs, msg("Welcome to the club"))


class RemovedFromClub(Event):
    club: str
    resigned_games: int

    def report(self) -> Report:
        removed = msg(
            "The operator has removed you from {club}, so you will get no more mail.", club=self.club
        )
        resigned = plural(
            "{count} running game was resigned.", "{count} running games were resigned.", self.resigned_games
        )
        return Report(
            [removed, resigned] if self.resigned_games else [removed], msg("Your membership has ended")
        )


class Announced(Event):
    club: str
    subject: str
    lines: list[str]

    def report(self) -> Report:
        headline = msg("News from {club}", club=self.club)
        subject = verbatim(f"{MARGIN} {self.subject}")
        closing = msg(
            'This went to all players, and a reply does not reach its writer. For no more mail, reply "stop".'
        )
        lines = [verbatim(f"{MARGIN} {line}") for line in self.lines]
        return Report(
            lines,
            sentences(headline, subject if self.subject else None),
            headline=headline,
            small_print=[closing],
        )


def _games() -> Message:
    return all_of(game.title for game in notation.GAMES.values())


_TIME_TO_JOIN = timedelta(days=30)


def add(work: UnitOfWork, address: str, name: str, club: str) -> Player:
    """Make an account for an address that has none, and tell it so."""
    player = work.account_for(address, name)
    post.tell(work.db, player, work.now, Notice(events=[BecameMember(player.name, added_to=club)]))
    return player


def invite(work: UnitOfWork, address: str, name: str, club: str) -> str:
    """Ask an address to join. Any confirmed command does as well as a yes. Returns its name-to-be."""
    db, now, to = work.db, work.now, mailboxes.get(work.db, address)
    if not to.takes_mail:
        raise BadAddress(address, AddressFault.TAKES_NO_MAIL)
    former = members.former(db, address)
    name = former.name if former else accounts.tidy_name(name)
    members.invite(db, members.Invited(address, name, now))
    enrolling = [[StoredCommand(ENROL.name)]]
    question = Question([Option([])], prompt=msg('To join the club, reply to this mail with the word "yes".'))
    question = requests.ask(db, enrolling, Scope(), question, now, lifetime=_TIME_TO_JOIN)
    post.queue(
        db, [Outgoing([to], Notice(MailKind.INVITE, [InvitedToClub(club, name)], question=question))], now
    )
    return name


def _enrol(work: UnitOfWork, _: Command) -> str:
    work.tell(BecameMember(work.player.name))
    return ""


# The yes to that invitation.
ENROL = Verb("enrol", None, Needs.FRESH_YES, Risk.HIGH, _enrol, traits=Trait.JOINS, is_typed=False)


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
        work.renamed(player, player.name)
    reachable = [Mailbox(box.address, chosen_language=box.language) for box in boxes if box.takes_mail]
    post.queue(db, [Outgoing(reachable, Notice(events=[RemovedFromClub(club, resigned)]))], work.now)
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
    post.queue(
        work.db, [Outgoing(boxes, Notice(events=[news]), can_wait=True) for boxes in readers], work.now
    )
    return len(readers), len(everyone) - len(readers)
