"""The SMTP listener. It checks the recipient, stores the bytes, and only then says 250."""

import asyncio
import logging
import socket
from collections.abc import Callable
from typing import AnyStr

from aiosmtpd.smtp import SMTP, Envelope, Session

from pbem.addresses import is_same_mailbox
from pbem.clock import Clock
from pbem.faults import without_secrets
from pbem.mail import keys
from pbem.mail.headers import Headers
from pbem.store import Database, StoreError, inbox

LARGEST_MAIL = 10 * 1024 * 1024
_MOST_RECIPIENTS = 100
_TOO_LARGE = "552 5.3.4 A mail may have at most 10 MB"
_TRY_LATER = "451 4.3.0 The mail was not stored. Please try again later"

log = logging.getLogger(__name__)


class Listener:
    def __init__(
        self, database: Database, own_address: str, clock: Clock, on_stored: Callable[[], object]
    ) -> None:
        self._database = database
        self._own_address = own_address
        self._clock = clock
        self._on_stored = on_stored

    async def serve(self, listening: socket.socket) -> asyncio.Server:
        loop = asyncio.get_running_loop()
        hostname = self._own_address.rpartition("@")[
            2
        ]  # without one, each connection does a blocking look-up
        return await loop.create_server(
            lambda: _Session(self, data_size_limit=LARGEST_MAIL, hostname=hostname, ident="pbem", loop=loop),
            sock=listening,
        )

    def store(self, sender: str, recipients: list[str], raw: bytes) -> None:
        arrived, headers = self._clock(), Headers(raw)
        with self._database.write() as db:
            key = keys.in_envelope_or_headers(db, recipients, headers)
            inbox.add(db, sender, recipients, raw, key.scope.game_id if key else None, arrived)
        self._on_stored()

    async def handle_RCPT(
        self, _smtp: SMTP, _session: Session, envelope: Envelope, address: str, _options: list[str]
    ) -> str:
        if not is_same_mailbox(address, self._own_address):
            return "550 5.1.1 No such mailbox here"
        if len(envelope.rcpt_tos) >= _MOST_RECIPIENTS:
            return "452 4.5.3 Too many recipients"
        envelope.rcpt_tos.append(address)
        return "250 2.1.5 OK"

    async def handle_DATA(self, _smtp: SMTP, _session: Session, envelope: Envelope) -> str:
        sender = "" if envelope.mail_from == "<>" else envelope.mail_from or ""
        # A hang-up cancels this coroutine, but not the thread, so a transaction is never cut short.
        await asyncio.to_thread(self.store, sender, envelope.rcpt_tos, envelope.original_content or b"")
        return "250 2.0.0 Stored"

    async def handle_exception(self, error: Exception) -> str:
        """aiosmtpd's own answer would be a permanent 500, and the mail would be lost."""
        log.error(
            "A mail was put off: %s", error if isinstance(error, StoreError) else without_secrets(error)
        )
        return _TRY_LATER


class _Session(SMTP):
    # Real mail has lines far over the RFC's 1,000 characters.
    line_length_limit = LARGEST_MAIL
    _received = 0

    def data_received(self, data: bytes) -> None:
        # aiosmtpd keeps the whole of an endless line, whatever its size limit.
        self._received += len(data)
        if self._received <= 4 * LARGEST_MAIL:
            super().data_received(data)
        elif isinstance(self.transport, asyncio.WriteTransport):
            self.transport.write(f"{_TOO_LARGE}\r\n".encode())
            self.transport.close()

    async def smtp_DATA(self, arg: str) -> None:
        try:
            await super().smtp_DATA(arg)
        except Exception:
            self.envelope = Envelope()  # or the sender's next MAIL would get a permanent 503
            raise
        finally:
            self._received = 0

    async def push(self, status: AnyStr) -> None:
        is_too_large = isinstance(status, str) and status.startswith(("500 Line too long", "552 "))
        await (super().push(_TOO_LARGE) if is_too_large else super().push(status))
