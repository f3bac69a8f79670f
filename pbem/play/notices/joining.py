"""Makes one mail of a player's turn and a program's answer to it.

The receipt is queued with a delay, and the answer's mail takes it in. With no answer, it simply falls due.
"""

from dataclasses import replace
from datetime import datetime, timedelta

from pbem.db import Connection
from pbem.play.games.events import GameStarted, TurnPlayed
from pbem.play.notices import notices
from pbem.play.notices.notices import MailKind
from pbem.play.notices.post import Outgoing
from pbem.play.queues import outbox

WAIT_FOR_PROGRAM = timedelta(seconds=30)


def delayed(mail: Outgoing) -> Outgoing:
    """Returns a mail with a delay if it hands the turn to a program, and any other as it is.

    A question, a preview and a list of turns are about the present position, so they go at once.
    """
    notice, view = mail.notice, mail.notice.view
    if notice.kind != MailKind.RECEIPT or view is None or not view.game.to_move.is_program:
        return mail
    hands_over = any(isinstance(event, TurnPlayed | GameStarted) for event in notice.events)
    must_go = notice.question or view.preview or view.listed_tiles or mail.despite_stop
    return mail._replace(delay=WAIT_FOR_PROGRAM) if hands_over and not must_go else mail


def joined(db: Connection, news: Outgoing, now: datetime) -> Outgoing:
    """Returns a player's news of a game against a program, with their delayed receipt taken into it.

    It then answers their own mail, and so is never held.
    """
    notice, view = news.notice, news.notice.view
    if not (view and view.game.level and view.reader is not None and any(box.takes_mail for box in news.to)):
        return news
    for receipt in map(notices.load, reversed(outbox.take_delayed(db, view.game.id, now))):
        notice = replace(receipt, kind=notice.kind, events=receipt.events + notice.events, view=view)
    return news if notice is news.notice else news._replace(notice=notice, can_wait=False)
