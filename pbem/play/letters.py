"""Puts notices in the outbox, within the limits on the mail that an address may get."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from pbem.addresses import without_suffix
from pbem.play.events import LimitAhead
from pbem.play.notices import NOTICE_JSON, Kind, Notice
from pbem.play.people.quotas import MAIL_DESPITE_STOP, Quota
from pbem.store import Connection
from pbem.store.mail import mailboxes, outbox
from pbem.store.mail.mailboxes import Mailbox
from pbem.store.mail.outbox import NewMail, Rank, State
from pbem.store.play.players import Player


class Letter(NamedTuple):
    to: Sequence[Mailbox]  # it goes to the first that takes it
    notice: Notice
    quotas: Sequence[Quota] = ()
    is_proven: bool = True  # it was not caused by mail that anyone could have forged
    despite_stop: bool = False
    can_wait: bool = False  # for the digest, if its reader gets one


def queue(db: Connection, letters: Sequence[Letter], now: datetime) -> bool:
    """Give each a fresh key. False if one of them may not be sent."""
    mails = [_admitted(db, letter, now) or _held(letter) for letter in letters]
    outbox.add(db, list(filter(None, mails)), now)
    return all(mail and mail.state is State.WAITING for mail in mails)


def tell(db: Connection, player: Player, now: datetime, *notices: Notice) -> None:
    to = mailboxes.of_player(db, player)
    queue(db, [Letter(to, notice) for notice in notices], now)


def _admitted(db: Connection, letter: Letter, now: datetime) -> NewMail | None:
    """Whoever gets the last mail that a quota allows is told so."""
    open_to = (box for box in letter.to if not (box.is_banned or box.is_paused))
    to = next((box for box in open_to if letter.despite_stop or not box.is_stopped), None)
    if to is None:
        return None
    notice, quotas = letter.notice, letter.quotas
    if to.is_stopped and not letter.is_proven:
        quotas = [MAIL_DESPITE_STOP]
    holder = str(to.owner.id) if to.owner else without_suffix(to.address)
    left = {quota: quota.left(db, holder, now) for quota in quotas}
    if min(left.values(), default=1) < 1:
        return None
    for quota, count in left.items():
        quota.use(db, holder, now)
        if count == 1 and not quota.is_shared:
            notice = replace(notice, events=[*notice.events, LimitAhead(quota.name, quota.most)])
    rank = Rank.PLAYER if to.owner and letter.is_proven else Rank.STRANGER
    if notice.is_news and notice.tells_to_move:
        rank = Rank.TURN
    return NewMail(to, notice.scope, NOTICE_JSON.dump_python(notice, mode="json"), rank, notice.tells_to_move)


def _held(letter: Letter) -> NewMail | None:
    """News of a player's own game is kept until they take mail again."""
    notice, to = letter.notice, next((box for box in letter.to if not box.is_banned), None)
    if (
        not (to and notice.view and notice.view.reader is not None and notice.is_news)
        or notice.kind is Kind.REMINDER
    ):
        return None
    bare = Notice(notice.kind, notice.events, view=replace(notice.view, turns=notice.view.turns[-1:]))
    return NewMail(to, bare.scope, NOTICE_JSON.dump_python(bare, mode="json"), Rank.PLAYER, False, State.HELD)
