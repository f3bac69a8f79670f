"""Answers a person's mail, within the limits that keep us out of a loop with a program."""

from datetime import datetime
from hashlib import sha256
from random import Random

from notation.messages import Message, msg
from pbem.db import Connection
from pbem.mail.feature import repertoire_of
from pbem.mail.pipeline.reading import ReadMail
from pbem.mail.pipeline.response import Response
from pbem.mail.understanding import Asked
from pbem.play.accounts import mailboxes, quotas
from pbem.play.accounts.mailboxes import Mailbox
from pbem.play.accounts.quotas import Quota
from pbem.play.actions import announcing, preferences
from pbem.play.actions.announcing import Requester
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Remark
from pbem.play.queues.keys import Scope
from pbem.settings import Settings

_MOST_WITHOUT_COMMAND = 5
_MOST_ALIKE = 50
_NO_COMMAND, _FAULTY = "?", "!"


def answer(
    db: Connection, read: ReadMail, mailbox: Mailbox, settings: Settings, now: datetime, chance: Random
) -> str:
    """Responds to a person's mail, and returns the outcome that `pbem mail list` shows.

    Repeats are counted, because an auto-responder may say "Help" too slowly for any hourly limit.
    """
    mail, key = read.mail, read.key
    has_command = bool(read.meaning.commands or (key and read.meaning.fault))
    counters = ("last_verbs", "repeats") if key else ("keyless_verbs", "keyless_repeats")
    before = tuple(getattr(mailbox, name) for name in counters)
    asks_something = not has_command and _asks_something(db, read, mailbox, now)
    wish, in_a_row = (
        _count_commands(read, *before) if has_command else _count_others(read, asks_something, *before)
    )
    most = _MOST_ALIKE if has_command else _MOST_WITHOUT_COMMAND
    requester = Requester(
        mailbox.address,
        mail.display_name,
        mail.stored.arrived_at,
        mail.message_id,
        has_key=key is not None,
        quotas=_quotas(read, mailbox, settings, is_new=has_command or (in_a_row == 1 and asks_something)),
        is_muted=in_a_row > most,
        asks_anew=in_a_row == 1 and (has_command or asks_something),
        receipts=[] if read.parts else None,
    )
    notes, is_news = list[str](), False
    for part in read.parts or [read]:
        work = UnitOfWork(db, settings, now, player=mailbox.owner, requester=requester, chance=chance)
        work.act_on(part.key.scope if part.key else Scope(), key.id if key else None)
        if not notes:
            preferences.learn(work, mailbox, read.language, mail.zone)
        if requester.is_muted and not has_command:
            notes.append("no command, not answered")
        else:
            notes.append(Response(work, part, mailbox, repertoire_of(settings.features)).give())
        if in_a_row == most:
            # News of a game starts the count again only after a command.
            told = work.answer.unless_news if has_command else work.answer.notice.events
            told.append(Remark(_last_answer(in_a_row, has_command)))
        is_news |= work.announce()
    announcing.send_receipts(db, requester, now)
    after = ("", 0) if is_news and has_command else (wish, in_a_row)
    if after != before:
        mailboxes.change(db, mailbox.address, counted_at=now, **dict(zip(counters, after, strict=True)))
    return ", ".join(dict.fromkeys(notes))


def _count_commands(read: ReadMail, last: str, repeats: int) -> tuple[str, int]:
    """Returns what a mail's commands ask for, and how many mails in a row have asked for the same."""
    verbs = " ".join(sorted({command.verb.name for command in read.meaning.commands})) or _FAULTY
    if read.is_practice:  # where a turn changes no game
        verbs += _fingerprint(read.lines)
    elif read.key:  # other arguments ask for something new, but a program may number its mails
        asked = "".join(map(str, read.meaning.commands or read.lines))
        verbs += _fingerprint([*filter(str.isalpha, asked)])
    return verbs, repeats + 1 if verbs == last else 1


def _count_others(read: ReadMail, asks_something: bool, last: str, repeats: int) -> tuple[str, int]:
    """Returns a fingerprint of a mail with no command, and how many in a row have asked for nothing new."""
    wish = _NO_COMMAND + _fingerprint([list(map(str, each)) for each in read.meaning.readings] or read.lines)
    is_new = wish != last and read.key is not None and asks_something
    return wish, 1 if is_new or last[:1] not in ("", _NO_COMMAND) else repeats + 1


def _asks_something(db: Connection, read: ReadMail, mailbox: Mailbox, now: datetime) -> bool:
    """Whether a mail with no command still wants something: an answer, or its words passed on."""
    meaning, game_id = read.meaning, read.key.scope.game_id if read.key else None
    if meaning.readings or meaning.fault or (read.asked is not Asked.NOTHING and not game_id):
        return True
    if not (meaning.words and mailbox.wants_chat and mailbox.owner and game_id):
        return False
    return quotas.WORDS.left(db, f"{mailbox.owner.id} {game_id}", now) > 0


def _quotas(read: ReadMail, mailbox: Mailbox, settings: Settings, is_new: bool) -> list[Quota]:
    """Returns the quotas that the answer counts against, unless it is news of a game."""
    if read.key:
        return [] if mailbox.owner or is_new else [quotas.MAIL_TO_UNCONFIRMED]
    shared = quotas.for_strangers(settings.stranger_mails_per_day, bool(read.meaning.every_command))
    return quotas.unasked(mailbox) + ([] if mailbox.owner else shared)


def _fingerprint(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:16]


def _last_answer(count: int, has_command: bool) -> Message:
    """Returns the warning that the next such mail will get no answer."""
    if has_command:
        return msg(
            "That makes {count} mails in a row with the same commands, so the next is answered only if it "
            "has another.",
            count=count,
        )
    return msg(
        "That makes {count} in a row, so the next mail is answered only if it has a command.", count=count
    )
