"""The whole server in this process, on a real database, with a simulated clock and no worker threads."""

import asyncio
import sys
import threading
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from random import Random
from unittest.mock import patch

from aiosmtpd.smtp import Envelope
from click.testing import CliRunner

from pbem.cli import backups, doctor, main, moderation, queues  # noqa: F401 (loaded late, and their clocks are replaced too)
from pbem.db import Database, columns, savepoint
from pbem.features.bot import actions as bot_actions
from pbem.mail.parse import incoming
from pbem.mail.pipeline import reading, screening
from pbem.mail.pipeline.worker import InboxWorker
from pbem.mail.receive import take_in
from pbem.mail.receive.listener import Listener
from pbem.mail.send.worker import OutboxWorker
from pbem.play.actions import timers
from pbem.play.games import games
from pbem.play.queues import inbox
from pbem.play.queues.inbox import Arrival
from pbem.settings import Settings
from pbem.web import create_app
from tests.support.mailapp import ADA, SERVER, Mail, reply, write
from tests.support.setup import REPERTOIRE, think


@cache
def _listeners_loop():
    """Returns an event loop in a thread of its own, since a test's thread may be running another."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


class Club:
    def __init__(self, folder, snapshots=None, **settings):
        """With `snapshots`, the openings that many tests share are copied instead of being played again."""
        self.now = datetime(2026, 3, 1, 12, tzinfo=UTC)
        self.clock_in_use = self._simulated_clock
        self.random = Random(1)
        self.settings = Settings(
            **{"PBEM_DATA": folder, "PBEM_ADDRESS": SERVER, "PBEM_URL": "https://example.org"} | settings
        )
        self.database = Database(self.settings.database, busy_seconds=0.05)
        if self.database.is_sqlite:
            with self.database.peek() as db:
                db.exec_driver_sql("PRAGMA synchronous=OFF")  # no test cuts the power
        self.site = create_app(self.settings, self.database, clock=self.clock).test_client()
        self.listener = Listener(self.database, self.settings.address, self.clock, lambda: None)
        self.worker = InboxWorker(self.database, self.settings, self.clock, self.random)
        self.outbox_worker = OutboxWorker(self.database, self.settings, self, self.clock)
        self.timers = timers.runner(self.database, self.settings, self.clock)
        self.bot = bot_actions.runner(self.database, self.settings, self.clock, think, Random(1))
        self.sent = []
        self.relay_fault = None
        self._snapshots = snapshots if self.database.is_sqlite and not self.settings.database_url else None
        self._usual_parts = self._parts()

    def _parts(self):
        return self.clock_in_use, self.relay_fault, self.settings, self.worker, self.outbox_worker, self.send

    def opening(self, name, step):
        """Runs `step`, or copies its outcome from a club in the same state that ran the step of that name."""
        if self._snapshots and self._parts() == self._usual_parts:
            return self._snapshots.after(self, name, step)
        return step()

    def pbem(self, *arguments, stdin=None, **settings):
        """Run a command on this club's database."""
        place = {"PBEM_DATA": str(self.settings.data), "DATABASE_URL": self.settings.database_url}
        with ExitStack() as patches:
            for name, module in list(sys.modules.items()):
                if (
                    name.startswith(("pbem.cli.", "pbem.features."))
                    and name != "pbem.cli.server"
                    and hasattr(module, "system_clock")
                ):
                    patches.enter_context(patch.object(module, "system_clock", self.clock))
            return CliRunner().invoke(
                main, list(map(str, arguments)), stdin, place | settings, catch_exceptions=False
            )

    def close(self):
        self.database.close()

    def clock(self):
        return self.clock_in_use()

    def _simulated_clock(self):
        return self.now

    def wait(self, **duration):
        self.now += timedelta(**duration)

    def after(self, **duration):
        """The mail that time alone causes."""
        self.wait(**duration)
        return self.run()

    def send(self, sender, recipient, message):
        if fault := self.relay_fault(recipient) if callable(self.relay_fault) else self.relay_fault:
            raise fault
        self.sent.append(Mail(message))
        self.sent[-1].return_path = sender
        assert recipient == self.sent[-1].to

    def rest(self):
        pass

    def store(self, message, envelope_sender="someone@example.com", recipient=None):
        """Hands a mail to the listener, as an SMTP session does at the end of DATA."""
        envelope = Envelope()
        envelope.mail_from, envelope.rcpt_tos = envelope_sender, [recipient or str(message["To"])]
        envelope.original_content = message if isinstance(message, bytes) else message.as_bytes()
        self.wait(seconds=1)
        storing = self.listener.handle_DATA(None, None, envelope)
        assert asyncio.run_coroutine_threadsafe(storing, _listeners_loop()).result().startswith("250")

    @contextmanager
    def trying(self, raw, recipient):
        """Handles a mail and then undoes it all. Gives the connection, and the note for the operator."""
        with self.database.write() as db, savepoint(db, keep=False):
            yield db, self.handle_within(db, raw, recipient)

    def verbs_in(self, message):
        """The commands that a mail is taken to give for certain. Nothing is carried out."""
        with self.database.write() as db, savepoint(db, keep=False):
            return {
                each.verb.name for each in self._read(db, message.as_bytes(), message["To"]).meaning.commands
            }

    def _read(self, db, raw, recipient):
        take_in(db, [Arrival("someone@example.com", [recipient], raw, self.now)])
        return reading.read(db, incoming.parse(inbox.take_next(db), SERVER), REPERTOIRE)

    def handle_within(self, db, raw, recipient):
        read = self._read(db, raw, recipient)
        return screening.handle(db, read, self.settings, self.now, Random(0))[1]

    def run(self):
        """Handle and send all that waits, and return the mail that went out, by address."""
        already = len(self.sent)
        while self.worker.handle_next() or self.timers.run_next() or self.outbox_worker.send_next():
            pass
        return sorted(self.sent[already:], key=lambda mail: mail.to)

    def deliver(self, message, **envelope):
        self.store(message, **envelope)
        return self.run()

    def reply(self, mail, text, **options):
        return self.deliver(reply(mail, text, **options))

    def invite(self, terms="evoq white", opponent="bo@example.net"):
        return self.opening(("invite", terms, opponent), lambda: self._invite(terms, opponent))

    def _invite(self, terms, opponent):
        (confirm,) = self.deliver(write(ADA, f"challenge {opponent} {terms}"))
        return next(mail for mail in self.reply(confirm, "yes") if mail.kind == "invite")

    def start(self, terms="evoq white"):
        """Ada's and Bo's first mails of a game."""
        return self.opening(("start", terms), lambda: self.reply(self.invite(terms), "accept"))

    def command(self, sender, text):
        """What a new mail causes, once it is confirmed."""
        return self.opening(("command", sender, text), lambda: self._command(sender, text))

    def _command(self, sender, text):
        (confirm,) = self.deliver(write(sender, text))
        assert confirm.kind == "confirm", confirm
        return self.reply(confirm, "yes", From=sender)

    def play(self, mails, *turns):
        """Each turn answers the last `turn` mail."""
        name = ("play", *(mail.key for mail in mails), *turns)
        return self.opening(name, lambda: self._play(mails, turns))

    def _play(self, mails, turns):
        for text in turns:
            mails = self.reply(next(mail for mail in mails if mail.kind == "turn"), text)
            assert len(mails) == 2, mails
        return mails

    def game(self, number=1):
        with self.database.read() as db:
            return games.get(db, number)

    def turns(self, number=1):
        with self.database.read() as db:
            return games.turns_of(db, games.get(db, number))

    def rows(self, table):
        with self.database.read() as db:
            table = columns.metadata.tables[table]
            return db.execute(table.select().order_by(*table.primary_key)).all()

    def state(self):
        """Everything that a refused mail must leave as it was."""
        return [self.rows(table) for table in ("players", "addresses", "games", "turns", "invitations")]


def kinds(mails):
    return [mail.kind for mail in mails]
