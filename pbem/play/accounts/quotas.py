"""The rate limits. Legal moves and the news of them fall under none."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from notation.messages import Message, msg
from pbem.db import Connection, hold_lock
from pbem.db.columns import Moment, metadata, required, serial_id
from pbem.play.accounts.mailboxes import Mailbox
from pbem.play.accounts.players import Player
from pbem.play.events import Event, Limit, LimitReached, Placement
from pbem.play.report import Report

TALLIES = sa.Table(
    "tallies",
    metadata,
    serial_id(),
    required("quota", sa.Text),
    required("holder", sa.Text),
    required("used_at", Moment),
    sa.Index(None, "quota", "holder", "used_at"),
)


_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)


@dataclass(frozen=True)
class Quota:
    name: str
    most: int
    period: timedelta
    is_shared: bool = False  # by everyone together

    def left(self, db: Connection, holder: str, now: datetime) -> int:
        """It stays so until the transaction ends."""
        hold_lock(db, f"{self.name} {self._holder(holder)}")
        return self.most - count_uses(db, self.name, self._holder(holder), now - self.period)

    def use(self, db: Connection, holder: str, now: datetime) -> None:
        add_use(db, self.name, self._holder(holder), now)

    def take(self, db: Connection, holder: str, now: datetime) -> bool:
        """Use one, if one is left."""
        if is_left := self.left(db, holder, now) > 0:
            self.use(db, holder, now)
        return is_left

    def _holder(self, holder: str) -> str:
        return "" if self.is_shared else holder


# On mail that we send. Mail without a key may be forged, so it never uses up what mail with a key needs.
MAIL_TO_UNCONFIRMED = Quota("mail to unconfirmed", 5, _DAY)
KEYLESS_ANSWERS = Quota("keyless answers", 30, _HOUR)
REFUSALS = Quota("refusals", 30, _HOUR)
ANSWERS = Quota("answers", 120, _HOUR)  # that are neither refusals nor news of a game
# Apart from the others, so that using those up cannot keep anyone from coming back.
MAIL_DESPITE_STOP = Quota("mail despite stop", 10, _DAY)

# On what a player does.
NEW_ADDRESSES = Quota("new addresses", 10, _DAY)
WORDS = Quota("words", 20, _DAY)  # for one player in one game, or with their challenges
TALK_AFTER_GAME = timedelta(days=14)
RENAMINGS = Quota("renamings", 3, _DAY)
RESENDS = Quota("resends", 3, _HOUR)  # of all the games that wait for a player


def unasked(mailbox: Mailbox) -> list[Quota]:
    """On mail to someone who may have asked for none."""
    return [KEYLESS_ANSWERS if mailbox.owner else MAIL_TO_UNCONFIRMED]


def for_strangers(a_day: int, has_command: bool) -> list[Quota]:
    """Spam has no command and gets a fifth, so that newcomers still get through."""
    everyone = Quota("mail to strangers", a_day, _DAY, is_shared=True)
    return [everyone] if has_command else [everyone, Quota("mail without command", a_day // 5, _DAY, True)]


def take_new_address(db: Connection, player: Player, now: datetime) -> None:
    if not NEW_ADDRESSES.take(db, str(player.id), now):
        raise LimitReached(Limit.NEW_ADDRESSES, NEW_ADDRESSES.most)


def count_uses(db: sa.Connection, quota: str, holder: str, since: datetime) -> int:
    used = (TALLIES.c.quota == quota, TALLIES.c.holder == holder, TALLIES.c.used_at > since)
    return db.execute(sa.select(sa.func.count()).where(*used)).scalar_one()


def add_use(db: sa.Connection, quota: str, holder: str, now: datetime) -> None:
    db.execute(TALLIES.insert().values(quota=quota, holder=holder, used_at=now))


class LimitAhead(Event):
    """This mail uses the last of a quota, so silence may follow."""

    quota: str
    most: int
    placement = Placement.ASIDE

    def report(self) -> Report:
        return Report([_limit_ahead(self.quota, self.most)])


def _limit_ahead(quota: str, most: int) -> Message:
    match quota:
        case MAIL_TO_UNCONFIRMED.name:
            return msg(
                "An address with no account gets {most} mails a day, and this is the last. "
                "A reply to it with a command is still answered, but a new mail is not until tomorrow.",
                most=most,
            )
        case KEYLESS_ANSWERS.name:
            return msg(
                "That makes {most} answers to new mails in an hour, so there will be none for a while. "
                "Replies to our mail are still answered.",
                most=most,
            )
        case REFUSALS.name:
            return msg(
                "That makes {most} refusals in an hour, so the next will not be sent for a while. "
                "A legal turn is always played and answered.",
                most=most,
            )
        case MAIL_DESPITE_STOP.name:
            return msg(
                "A stopped address gets {most} mails a day, and this is the last. Reply to it to go on.",
                most=most,
            )
    return msg(
        "That makes {most} answers in an hour, so there will be none for a while. "
        "A legal turn is always played and answered.",
        most=most,
    )
