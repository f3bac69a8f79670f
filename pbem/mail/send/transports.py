"""Delivers finished mail, to an SMTP relay or into a Maildir."""

import asyncio
import mailbox
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote, urlsplit

import aiosmtplib

from pbem.mail.blame import Blame, blame_for, masked, tidied
from pbem.settings import is_loopback

# RFC 5321, 4.5.3.2. A relay that is given up on while it scans a mail delivers it all the same, and twice.
_REPLY_SECONDS = 5 * 60
_DATA_SECONDS = 10 * 60


class DeliveryError(Exception):
    """The relay or the Maildir did not take a mail.

    `str()` is fit for the log. `words` are the provider's own, and may name addresses.
    """

    def __init__(
        self,
        reason: str,
        blame: Blame = Blame.RELAY,
        words: str = "",
        *,
        is_permanent: bool = False,
        answers_recipient: bool = False,
    ) -> None:
        super().__init__(f"{reason}: {masked(words)}" if words else reason)
        self.blame = blame
        self.words = words
        self.is_permanent = is_permanent  # the reply was a 5xx, whoever is to blame
        # It was the reply to RCPT TO, in which a relay may pass on any words of the recipient's own server.
        self.answers_recipient = answers_recipient


class Transport(Protocol):
    """A way to deliver mail. `send` raises `DeliveryError` if a mail is not taken."""

    def send(self, sender: str, recipient: str, message: bytes) -> None: ...

    def rest(self) -> None:
        """Closes any open connection. The next `send` opens another."""


class MaildirTransport:
    """Writes each mail into a local Maildir, for a server that has no relay."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def send(self, sender: str, recipient: str, message: bytes) -> None:
        try:
            for name in ("tmp", "new", "cur"):
                (self._folder / name).mkdir(mode=0o700, parents=True, exist_ok=True)
            mailbox.Maildir(self._folder).add(message.replace(b"\r\n", b"\n"))
        except OSError as error:
            raise DeliveryError(f"the Maildir cannot be written: {error.strerror}") from None

    def rest(self) -> None:
        pass


class RelayTransport:
    """Sends mail to an SMTP relay, over one connection for as long as there is mail to send."""

    def __init__(
        self,
        url: str,
        own_hostname: str,
        access_token: Callable[[], str] | None = None,
        timeout_seconds: float | None = None,
    ) -> None:
        """Makes the transport without connecting.

        With `access_token`, a URL that has a user and no password logs in by XOAUTH2.
        `timeout_seconds` replaces the standard's long timeouts, for when a person is waiting.
        """
        self._url = urlsplit(url)
        self._own_hostname = own_hostname
        self._access_token = access_token if self._url.username and not self._url.password else None
        self._timeout_seconds = timeout_seconds
        self._runner: asyncio.Runner | None = None
        self._client: aiosmtplib.SMTP | None = None

    def send(self, sender: str, recipient: str, message: bytes) -> None:
        self._run(self._send(sender, recipient, message))

    def log_in(self) -> None:
        """Connects and logs in without sending anything. Raises `DeliveryError` if that fails."""
        self._run(self._connected())

    def _run(self, work: Coroutine[None, None, object]) -> None:
        """Runs a coroutine to its end, and raises any SMTP or network error as a `DeliveryError`."""
        self._runner = self._runner or asyncio.Runner()
        try:
            self._runner.run(work)
        except (aiosmtplib.SMTPException, OSError) as error:
            failure = self._failure(error)
            if failure.blame is Blame.RELAY:
                self.rest()
            raise failure from None

    def _failure(self, error: Exception) -> DeliveryError:
        """Returns an error as a `DeliveryError` that says who or what is to blame."""
        if not isinstance(error, aiosmtplib.SMTPResponseException):
            return DeliveryError("the relay failed", words=self._tidied(str(error) or type(error).__name__))
        words = f"{error.code} {error.message}"
        blame = blame_for(words)
        is_about_the_mail = isinstance(error, aiosmtplib.SMTPRecipientRefused | aiosmtplib.SMTPDataError)
        # MAIL FROM announces the size, so that alone can be refused before the recipient is named.
        is_too_large = isinstance(error, aiosmtplib.SMTPSenderRefused) and blame is Blame.SIZE
        return DeliveryError(
            "the relay answered",
            blame if is_about_the_mail or is_too_large else Blame.RELAY,
            self._tidied(words),
            is_permanent=error.code >= 500,
            answers_recipient=isinstance(error, aiosmtplib.SMTPRecipientRefused),
        )

    def _tidied(self, words: str) -> str:
        """Returns the relay's words fit to be stored, without our password."""
        return tidied(words, unquote(self._url.password or ""))

    def rest(self) -> None:
        if self._runner:
            self._runner.run(self._hang_up())
            self._runner.close()
        self._runner = self._client = None

    async def _send(self, sender: str, recipient: str, message: bytes) -> None:
        """Sends one mail, command by command, as the library's `sendmail` has one timeout for them all."""
        client = await self._connected()
        if client.is_ehlo_or_helo_needed:
            with suppress(aiosmtplib.SMTPHeloError):  # `mail` falls back on HELO
                await client.ehlo()
        try:
            await client.mail(
                sender, options=[f"SIZE={len(message)}"] if client.supports_extension("size") else []
            )
            await client.rcpt(recipient)
            await client.data(message, timeout=self._timeout_seconds or _DATA_SECONDS)
        except aiosmtplib.SMTPResponseException:
            try:
                await client.rset()
            except (aiosmtplib.SMTPException, OSError):
                client.close()
            raise

    async def _connected(self) -> aiosmtplib.SMTP:
        """Returns the SMTP client, and connects first if it has to."""
        if self._client is None or not self._client.is_connected:
            self._client = self._new_client()
            await self._client.connect()
        return self._client

    def _new_client(self) -> aiosmtplib.SMTP:
        url, host = self._url, self._url.hostname or ""
        is_tls = url.scheme == "smtps"
        # A local relay seldom has a valid certificate. To any other, a password never travels in the clear.
        is_local = is_loopback(host)
        start_tls = False if is_tls else True if url.username and not is_local else None
        return aiosmtplib.SMTP(
            hostname=host,
            port=url.port or (465 if is_tls else 25),
            username=unquote(url.username) if url.username else None,
            password=unquote(url.password or "") if url.username and not self._access_token else None,
            oauth_token_generator=partial(asyncio.to_thread, self._access_token)
            if self._access_token
            else None,
            local_hostname=self._own_hostname,
            use_tls=is_tls,
            start_tls=start_tls,
            validate_certs=is_tls or not is_local,
            timeout=self._timeout_seconds or _REPLY_SECONDS,
        )

    async def _hang_up(self) -> None:
        if self._client and self._client.is_connected:
            try:
                await self._client.quit(timeout=2)
            except (aiosmtplib.SMTPException, OSError):
                self._client.close()
