"""The SMTP and LMTP listener. It checks the recipient, stores the bytes, and only then says 250."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Callable

from aiosmtpd.smtp import SMTP, Envelope, Session

from pbem.addresses import is_same_mailbox
from pbem.clock import Clock
from pbem.db import Database, StoreError
from pbem.faults import without_secrets
from pbem.mail.receive import take_in
from pbem.mail.receive.sessions import Limits, LmtpSession, SmtpSession
from pbem.play.queues.inbox import Arrival
from pbem.settings import Settings, SettingsError

_TRY_LATER = "451 4.3.0 The mail was not stored. Please try again later"

log = logging.getLogger(__name__)


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    """Returns the context for STARTTLS, or None if no certificate is set.

    Raises `SettingsError` for a bad one.
    """
    if settings.tls_certificate is None:
        if settings.tls_key:
            raise SettingsError("PBEM_TLS_KEY is set, and PBEM_TLS_CERT is not.")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_certificate, settings.tls_key, password="")
    except OSError:
        raise SettingsError(
            "PBEM_TLS_CERT and PBEM_TLS_KEY must be a readable certificate and its key, in PEM."
        ) from None
    return context


class Listener:
    """The aiosmtpd handler that takes mail for our address and stores it in the inbox."""

    def __init__(
        self, database: Database, own_address: str, clock: Clock, on_stored: Callable[[], object]
    ) -> None:
        self._database = database
        self._own_address = own_address
        self._domain = own_address.rpartition("@")[2]
        self._postmaster = ("postmaster", f"postmaster@{self._domain.lower()}")  # RFC 5321, 4.5.1
        self._clock = clock
        self._on_stored = on_stored
        self._unstored: list[tuple[Arrival, asyncio.Future[None]]] = []
        self._storing: asyncio.Task[None] | None = None
        self.limits = Limits()

    async def serve(
        self, listening: socket.socket, *, lmtp: bool = False, tls: ssl.SSLContext | None = None
    ) -> asyncio.Server:
        """Starts to accept SMTP or LMTP connections on a socket, and returns the server."""
        loop, session = asyncio.get_running_loop(), LmtpSession if lmtp else SmtpSession
        hostname = self._domain  # without one, each connection does a blocking look-up
        return await loop.create_server(
            lambda: session(self, self.limits, hostname=hostname, tls_context=tls, loop=loop), sock=listening
        )

    def _commit(self, arrivals: list[Arrival]) -> None:
        with self._database.write() as db:
            take_in(db, arrivals)
        self._on_stored()

    async def _store_all(self) -> None:
        """Commits the waiting mails in batches, and tells each one's session how that went.

        All mail that comes during one commit shares the next. A hang-up does not cancel this task.
        """
        while self._unstored:
            batch, self._unstored, failure = self._unstored, [], None
            try:
                await asyncio.to_thread(self._commit, [arrival for arrival, _ in batch])
            except Exception as error:
                failure = error
            for _, stored in batch:
                if not stored.cancelled():
                    stored.set_exception(failure) if failure else stored.set_result(None)

    async def handle_RCPT(
        self, _smtp: SMTP, _session: Session, envelope: Envelope, address: str, _options: list[str]
    ) -> str:
        if not (is_same_mailbox(address, self._own_address) or address.lower() in self._postmaster):
            return "550 5.1.1 No such mailbox here"
        if len(envelope.rcpt_tos) >= self.limits.recipients:
            return "452 4.5.3 Too many recipients"
        envelope.rcpt_tos.append(_storable(address))
        return "250 2.1.5 OK"

    async def handle_DATA(self, _smtp: SMTP, _session: Session, envelope: Envelope) -> str:
        sender = "" if envelope.mail_from == "<>" else _storable(envelope.mail_from or "")
        stored = asyncio.get_running_loop().create_future()
        self._unstored.append(
            (Arrival(sender, envelope.rcpt_tos, envelope.original_content or b"", self._clock()), stored)
        )
        if self._storing is None or self._storing.done():
            self._storing = asyncio.create_task(self._store_all())
        await stored
        return "250 2.0.0 Stored"

    async def handle_exception(self, error: Exception) -> str:
        """Logs an error and answers with a temporary failure, so that the sender tries again.

        aiosmtpd's own answer would be a permanent 500, and the mail would be lost.
        """
        log.error(
            "A mail was put off: %s", error if isinstance(error, StoreError) else without_secrets(error)
        )
        return _TRY_LATER


def _storable(address: str) -> str:
    """Returns an address with `?` for the bytes that are not UTF-8, or that a database refuses in text."""
    return address.encode("utf-8", "replace").decode().replace("\0", "?")
