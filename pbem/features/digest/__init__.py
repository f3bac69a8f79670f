"""The daily digest: one mail a day, with each board that waits for its reader and the news held for it."""

from datetime import datetime, time, timedelta
from functools import partial
from pathlib import Path

from notation.messages import Message, msg
from pbem.features import Feature
from pbem.mail.commands.account import STOP
from pbem.mail.commands.preferences import read_switch, switch
from pbem.mail.commands.verb import Needs, Purpose, Risk, Tip, Trait, Verb
from pbem.play import jobs, times
from pbem.play.accounts import mailboxes, players, zones
from pbem.play.accounts.players import Player
from pbem.play.actions.signals import ZoneChosen
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Event
from pbem.play.notices import notices, post
from pbem.play.notices.game_status import by_urgency
from pbem.play.notices.notices import Notice
from pbem.play.notices.post import Outgoing
from pbem.play.report import Report

_MORNING = time(7)
DIGEST = "digest"  # the kind of its mail, and of its job


class DigestChanged(Event):
    """Confirms to a player that their daily digest is now on or off."""

    first_at: datetime | None  # None if it is off

    def report(self) -> Report:
        if self.first_at:
            told = msg(
                "You now get one mail each morning, with every board that waits for you. The first is due on "
                "{moment}. A result, and the last warning before a deadline, still come at once.",
                moment=times.moment(self.first_at),
            )
            return Report([told], msg("The daily digest is on"))
        return Report([msg("You get each turn as soon as it is played.")], msg("The daily digest is off"))

    def foretell(self) -> Message:
        if self.first_at:
            return msg("Get one mail each morning, with every board that waits for you.")
        return msg("Get each turn as soon as it is played, and no daily mail.")


def schedule(work: UnitOfWork, player: Player) -> datetime | None:
    """Schedules a player's digest for their next morning, and returns that time.

    If their digest is off, it cancels the job and returns None.
    """
    mailbox, due_at = next(iter(mailboxes.of_player(work.db, player)), None), None
    if mailbox and mailbox.wants_news_held:
        now = work.now.astimezone(zones.load(mailbox.zone))
        due_at = datetime.combine(now.date() + timedelta(days=now.time() >= _MORNING), _MORNING, now.tzinfo)
    jobs.schedule(work.db, DIGEST, player.id, due_at)
    return due_at


def send_daily(work: UnitOfWork, player_id: int) -> None:
    """Sends a player's digest for this morning, and schedules the next, unless they have turned it off."""
    if schedule(work, players.get(work.db, player_id)):
        send(work, player_id)


def send(work: UnitOfWork, player_id: int, only_with_news: bool = False) -> None:
    """Queues a player's digest, unless it would be empty.

    If it has only boards and no news, it is left out during a vacation or with `only_with_news`.
    """
    db, player = work.db, players.get(work.db, player_id)
    to = mailboxes.of_player(db, player)
    if not any(mailbox.takes_mail for mailbox in to):
        return
    parts = post.take_held_news(db, player, work.now)
    parts.sort(key=lambda part: (0, by_urgency(part.view)) if part.view else (1,))
    has_news = any(part.events or not part.tells_to_move for part in parts)
    is_away = all(part.view and part.view.clock and part.view.clock.vacation_end for part in parts)
    if has_news or not (is_away or only_with_news):
        post.queue(db, [Outgoing(to, notices.together(DIGEST, parts))], work.now)


def set_digest(work: UnitOfWork, is_on: bool) -> None:
    """Turns the player's daily digest on or off. Turning it off sends the news that was held for it."""
    players.set_preferences(work.db, work.player, wants_news_held=is_on)
    if not is_on:
        send(work, work.player.id, only_with_news=True)
    work.tell(DigestChanged(schedule(work, work.player)))


def _follow_zone(work: UnitOfWork, chosen: ZoneChosen) -> None:
    """Moves a player's next digest to the morning of the time zone that they have just chosen."""
    schedule(work, chosen.player)


def _how_to_turn_off(notice: Notice) -> Report | None:
    """Returns the small print for a digest, which says how to turn it off. None for any other mail."""
    how = msg('To get each turn as it is played, reply "digest off".')
    return Report([], small_print=[how]) if notice.kind == DIGEST else None


VERB = Verb(
    "digest",
    msg("Whether one mail a day brings all your boards."),
    Needs.KEY,
    Risk.LOW,
    switch(set_digest),
    msg("digest on|off"),
    partial(read_switch, "digest"),
    Trait.LABEL,
    outranks=[STOP],  # "Stop sending so many. One a day."
)

FEATURE = Feature(
    reactions={ZoneChosen: _follow_zone},
    timers={DIGEST: send_daily},
    verbs=[VERB],
    words=Path(__file__).with_name("words"),
    tips=[Tip(Purpose.REST, msg('"digest on" makes it one mail a day.'))],
    addition=_how_to_turn_off,
)
