"""Actions on whether mail reaches an address: stopping it, starting it again, and dealing with bounces."""

from dataclasses import replace
from datetime import datetime, timedelta

from notation.messages import Message, msg, sentences
from pbem.clock import retry_pause
from pbem.db import Connection, server
from pbem.play.accounts import mailboxes, players
from pbem.play.actions import following
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Event
from pbem.play.games.events import Said
from pbem.play.notices import notices, post, status_words
from pbem.play.notices.game_status import GameSummary, running_games
from pbem.play.notices.notices import Notice
from pbem.play.notices.post import Outgoing
from pbem.play.queues import keys, outbox
from pbem.play.queues.keys import Key
from pbem.play.queues.outbox import QueuedMail, State
from pbem.play.referee import timeouts
from pbem.play.report import Report

# A mail server gives up within five days. Later, a player who has lost on time may have made the bounce up.
_LATEST_BOUNCE = timedelta(days=7)
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(minutes=5), timedelta(hours=12)


class MailStopped(Event):
    games: list[GameSummary]

    def report(self) -> Report:
        last = msg(
            'This is the last mail that you will get. To get mail again, send us just the word "start".'
        )
        warning = [msg("Your games go on, and so do their clocks.")] if self.games else []
        return Report([last, *warning], msg("No more mail"), status_words.running_games(self.games))

    def foretell(self) -> Message:
        warning = msg("Your games go on, and so do their clocks.") if self.games else None
        return sentences(msg("Get no more mail from this server."), warning)


class MailStarted(Event):
    games: list[GameSummary]

    def report(self) -> Report:
        told = msg("You get mail again, beginning with each game that waits for your turn.")
        return Report([told], msg("You get mail again"), status_words.running_games(self.games))

    def foretell(self) -> Message:
        return msg("Get mail from this server again.")


def send_again(work: UnitOfWork, key: Key, bounced_at: datetime, reason: str) -> None:
    """Puts a sent mail back in the outbox after a bounce that was not its reader's fault.

    It counts as never sent, so its reader's clock gets that time back, and a game lost on time meanwhile is
    reopened. A mail whose games have all moved on is not sent again.
    """
    db, now, scope = work.db, work.now, key.scope
    shown = {board.game_id: board.revision for board in scope.boards or ()}
    locked = [work.lock(number) for number in sorted([scope.game_id] if scope.game_id else shown)]
    mail = outbox.with_key(db, key)
    if mail is None or mail.state is not State.SENT:
        return
    server.count_one(db, server.BOUNCES)
    moved_on = [
        each for each in locked if shown.get(each.game.id, scope.revision) not in (None, each.game.revision)
    ]
    calls = outbox.calls_of(db, mail) if mail.left_at and bounced_at - mail.left_at <= _LATEST_BOUNCE else {}
    for each in moved_on:
        if each.game.id in calls:
            timeouts.reopen_if_timed_out(each, calls[each.game.id], mail.queued_at)
    if locked and moved_on == locked:  # a newer mail has taken its place
        return
    gives_up = now >= mail.give_up_at and not mail.stops_a_clock
    due_at = now + retry_pause(mail.attempts, _FIRST_PAUSE, _LONGEST_PAUSE)
    outbox.record_attempt(db, mail, State.FAILED if gives_up else State.WAITING, due_at, reason, None)


def follow_with_plain_turn(db: Connection, refused: QueuedMail, now: datetime) -> None:
    """Queues a copy of a turn's mail without the opponent's words, if the original keeps being rejected.

    A spam filter may be objecting to those words.
    """
    notice, to = notices.load(refused.notice), mailboxes.get(db, refused.key.address)
    plain = _without_talk(notice)
    if refused.stops_a_clock and refused.attempts == outbox.PATIENCE and plain != notice:
        post.queue(db, [Outgoing([to], replace(plain, commands=[]), [])], now)


def _without_talk(notice: Notice) -> Notice:
    events = [event for event in notice.events if not isinstance(event, Said)]
    return replace(notice, events=events, parts=list(map(_without_talk, notice.parts)))


def stop_mail(work: UnitOfWork, address: str) -> None:
    work.settle()
    work.answer.despite_stop = not mailboxes.get(work.db, address).is_stopped
    work.tell(MailStopped(running_games(work.db, work.known_player, work.now)))
    _set_stopped(work.db, address, True)


def start_mail(work: UnitOfWork, address: str) -> None:
    work.settle()
    _set_stopped(work.db, address, False)
    work.tell(MailStarted(running_games(work.db, work.known_player, work.now)))
    if work.known_player and not work.is_muted:
        following.resend_turns(work.db, work.known_player, work.now)


def _set_stopped(db: Connection, address: str, is_stopped: bool) -> None:
    """Stops or restarts mail to an address, and to all others of the same player."""
    player = players.by_address(db, address)
    for each in players.addresses_of(db, player) if player else [address]:
        mailboxes.change(db, each, is_stopped=is_stopped)


def unsubscribe(db: Connection, address: str, now: datetime) -> None:
    """Stops mail to an address whose reader pressed Unsubscribe.

    If they have running games, a last mail says so.
    """
    mailbox = mailboxes.get(db, address)
    if games := running_games(db, mailbox.owner, now):
        post.queue(db, [Outgoing([mailbox], Notice(events=[MailStopped(games)]))], now)
    _set_stopped(db, address, True)


def count_bounce(db: Connection, key: Key) -> None:
    """Counts a bounce against the address of the mail with this key, once however often it is reported."""
    if keys.mark_bounced(db, key):
        mailboxes.count_bounce(db, key.address)
        server.count_one(db, server.BOUNCES)
