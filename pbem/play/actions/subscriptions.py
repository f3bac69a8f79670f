"""When an address gets no mail: its owner said stop, or it keeps bouncing."""

from datetime import datetime

from notation.messages import msg
from pbem.db import Connection, server
from pbem.play.accounts import mailboxes, players
from pbem.play.actions import following
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Event
from pbem.play.notices import post, status_words
from pbem.play.notices.game_status import GameSummary, running_games
from pbem.play.notices.notices import Notice
from pbem.play.notices.post import Outgoing
from pbem.play.queues import keys
from pbem.play.queues.keys import Key
from pbem.play.report import Report


class MailStopped(Event):
    games: list[GameSummary]

    def report(self) -> Report:
        last = msg(
            'This is the last mail that you will get. To get mail again, send us just the word "start".'
        )
        warning = [msg("Your games go on, and so do their clocks.")] if self.games else []
        return Report([last, *warning], msg("No more mail"), status_words.running_games(self.games))


class MailStarted(Event):
    games: list[GameSummary]

    def report(self) -> Report:
        told = msg("You get mail again, beginning with each game that waits for your turn.")
        return Report([told], msg("You get mail again"), status_words.running_games(self.games))


def stop_mail(work: UnitOfWork, address: str) -> None:
    work.settle()
    work.answer.despite_stop = not mailboxes.get(work.db, address).is_stopped
    work.tell(MailStopped(running_games(work.db, work.known_player, work.now)))
    set_stopped(work.db, address, True)


def start_mail(work: UnitOfWork, address: str) -> None:
    work.settle()
    set_stopped(work.db, address, False)
    work.tell(MailStarted(running_games(work.db, work.known_player, work.now)))
    if work.known_player and not work.is_muted:
        following.resend_turns(work.db, work.known_player, work.now)


def set_stopped(db: Connection, address: str, is_stopped: bool) -> None:
    """For this address, and the player's others."""
    player = players.by_address(db, address)
    for each in players.addresses_of(db, player) if player else [address]:
        mailboxes.change(db, each, is_stopped=is_stopped)


def unsubscribe(db: Connection, address: str, now: datetime) -> None:
    """Stop at a click. A last mail goes only to someone who has running games to know of."""
    mailbox = mailboxes.get(db, address)
    if games := running_games(db, mailbox.owner, now):
        post.queue(db, [Outgoing([mailbox], Notice(events=[MailStopped(games)]))], now)
    set_stopped(db, address, True)


def count_bounce(db: Connection, key: Key) -> None:
    """Each mail counts once, however often its bounce comes."""
    if keys.mark_bounced(db, key):
        mailboxes.count_bounce(db, key.address)
        server.count_one(db, server.BOUNCES)
