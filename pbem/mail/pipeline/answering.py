"""Answers a person's mail, within the limits that keep us out of a loop with a program."""

from dataclasses import dataclass, replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from hashlib import sha256
from random import Random

from notation.messages import Message, msg
from pbem.mail.parse.incoming import Incoming
from pbem.mail.pipeline.reading import Reading
from pbem.mail.pipeline.response import Response
from pbem.mail.understanding import Asked
from pbem.play.actions import announcing, preferences
from pbem.play.actions.announcing import Requester
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Remark
from pbem.play.people import quotas
from pbem.play.people.quotas import Quota
from pbem.play.time import zones
from pbem.settings import Settings
from pbem.store import Connection
from pbem.store.mail import mailboxes
from pbem.store.mail.keys import Scope
from pbem.store.mail.mailboxes import Mailbox

_MOST_WITHOUT_COMMAND = 5
_MOST_ALIKE = 50
_NO_COMMAND, _FAULTY = "?", "!"


@dataclass(frozen=True)
class Answering:
    db: Connection
    reading: Reading
    settings: Settings
    now: datetime
    chance: Random

    def answer(self, mailbox: Mailbox) -> str:
        """Repeats are counted, because an auto-responder may say "Help" too slowly for any hourly limit."""
        reading, mail, key = self.reading, self.reading.mail, self.reading.key
        has_command = bool(reading.meaning.commands or (key and reading.meaning.fault))
        before = (
            (mailbox.last_verbs, mailbox.repeats) if key else (mailbox.keyless_verbs, mailbox.keyless_repeats)
        )
        wish, in_a_row = self._counted(mailbox, has_command, *before)
        most = _MOST_ALIKE if has_command else _MOST_WITHOUT_COMMAND
        limits = self._quotas(
            mailbox, is_new=has_command or (in_a_row == 1 and self._asks_something(mailbox))
        )
        requester = Requester(
            mailbox.address,
            mail.display_name,
            mail.stored.arrived_at,
            mail.message_id,
            key is not None,
            limits,
            in_a_row > most,
        )
        requester = replace(requester, receipts=[]) if reading.parts else requester
        notes, is_news = list[str](), False
        for part in reading.parts or [reading]:
            work = UnitOfWork(
                self.db,
                self.now,
                player=mailbox.owner,
                requester=requester,
                chance=self.chance,
                members_only=self.settings.members_only,
            )
            work.act_on(part.key.scope if part.key else Scope(), key.id if key else None)
            if not notes:
                preferences.learn(work, mailbox, reading.language, _zone_of(mail))
            if requester.is_muted and not has_command:
                notes.append("no command, not answered")
            else:
                notes.append(Response(work, requester, mailbox, part, self.settings.address).give())
            if in_a_row == most:
                work.answer.unless_news.append(Remark(_last_answer(in_a_row, has_command)))
            is_news |= work.announce()
        announcing.send_receipts(self.db, requester, self.now)
        after = ("", 0) if is_news and has_command else (wish, in_a_row)
        if after != before:
            names = ("last_verbs", "repeats") if key else ("keyless_verbs", "keyless_repeats")
            mailboxes.change(
                self.db, mailbox.address, counted_at=self.now, **dict(zip(names, after, strict=True))
            )
        return ", ".join(dict.fromkeys(notes))

    def _counted(self, mailbox: Mailbox, has_command: bool, last: str, repeats: int) -> tuple[str, int]:
        """What the mail asks for, and how many in a row have asked for the same, or for nothing new."""
        meaning = self.reading.meaning
        if has_command:
            verbs = " ".join(sorted({command.verb.name for command in meaning.commands})) or _FAULTY
            if self.reading.key and self.reading.key.scope.exercise_id:  # where a turn changes no game
                verbs += _fingerprint(self.reading.lines)
            return verbs, repeats + 1 if verbs == last else 1
        asked_for = [list(map(str, each)) for each in meaning.readings] or self.reading.lines
        wish = _NO_COMMAND + _fingerprint(asked_for)
        is_new = wish != last and self.reading.key is not None and self._asks_something(mailbox)
        return wish, 1 if is_new or last[:1] not in ("", _NO_COMMAND) else repeats + 1

    def _asks_something(self, mailbox: Mailbox) -> bool:
        meaning, key = self.reading.meaning, self.reading.key
        game_id = key.scope.game_id if key else None
        if meaning.readings or meaning.fault or (self.reading.asked is not Asked.NOTHING and not game_id):
            return True
        if not (meaning.words and mailbox.wants_chat and mailbox.owner and game_id):
            return False
        return quotas.WORDS.left(self.db, f"{mailbox.owner.id} {game_id}", self.now) > 0

    def _quotas(self, mailbox: Mailbox, is_new: bool) -> list[Quota]:
        if self.reading.key:
            return [] if mailbox.owner or is_new else [quotas.MAIL_TO_UNCONFIRMED]
        meaning = self.reading.meaning
        shared = quotas.for_strangers(
            self.settings.stranger_mails_per_day, bool(meaning.commands or meaning.readings)
        )
        return quotas.unasked(mailbox) + ([] if mailbox.owner else shared)


def _fingerprint(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:16]


def _zone_of(mail: Incoming) -> str | None:
    try:
        offset = parsedate_to_datetime(mail.headers["date"][:100]).utcoffset()
    except (ValueError, OverflowError):
        return None
    return zones.of_offset(offset) if offset else None


def _last_answer(count: int, has_command: bool) -> Message:
    if has_command:
        return msg(
            "That makes {count} mails in a row with the same commands, so the next is answered only if it "
            "has another.",
            count=count,
        )
    return msg(
        "That makes {count} in a row, so the next mail is answered only if it has a command.", count=count
    )
