"""Puts notices in the outbox, within the limits on the mail that an address may get."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from pbem.addresses import without_suffix
from pbem.play.events import LimitAhead
from pbem.play.notices import NOTICE_JSON, Kind, Notice, in_short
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
    wanted = [
        letter for letter in letters if not (letter.notice.kind is Kind.REMINDER and _for_digest(letter))
    ]
    mails = [_for_digest(letter) or _admitted(db, letter, now) or _held(letter) for letter in wanted]
    outbox.add(db, list(filter(None, mails)), now)
    return all(mail and (mail.state is State.WAITING or mail.to.takes_mail) for mail in mails)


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
    calls = [
        (part.view.game.id, part.view.game.revision)
        for part in notice.parts
        if part.view and part.tells_to_move
    ]
    if notice.is_news and (notice.tells_to_move or calls):
        rank = Rank.TURN
    if any(event.is_bulk for event in notice.events):
        rank = Rank.STRANGER
    stored = NOTICE_JSON.dump_python(_for_reader(db, notice, to), mode="json")
    return NewMail(to, notice.scope, stored, rank, notice.tells_to_move, calls=calls)


def _for_reader(db: Connection, notice: Notice, to: Mailbox) -> Notice:
    """Someone of whom nothing is known is invited in the challenger's language."""
    language = to.language or notice.language
    if language is None and notice.invitation and to.owner is None:
        language = mailboxes.language_of(db, notice.invitation.challenger)
    return replace(notice, language=language, zone=to.zone, is_for_stranger=to.owner is None)


def _for_digest(letter: Letter) -> NewMail | None:
    to = next((box for box in letter.to if box.takes_mail), None)
    return _kept(to, letter.notice) if to and to.wants_digest and letter.can_wait else None


def _held(letter: Letter) -> NewMail | None:
    """News of a player's own game is kept until they take mail again."""
    notice, to = letter.notice, next((box for box in letter.to if not box.is_banned), None)
    if (
        not (to and notice.view and notice.view.reader is not None and notice.is_news)
        or notice.kind is Kind.REMINDER
    ):
        return None
    return _kept(to, notice)


def _kept(to: Mailbox, notice: Notice) -> NewMail:
    bare = in_short(Notice(notice.kind, notice.events, view=notice.view, tournament_id=notice.tournament_id))
    return NewMail(to, bare.scope, NOTICE_JSON.dump_python(bare, mode="json"), Rank.PLAYER, False, State.HELD)
