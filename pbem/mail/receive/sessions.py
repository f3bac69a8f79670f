"""Handles one SMTP or LMTP connection: aiosmtpd's sessions, with limits on connections, size and time."""

import asyncio
import re
import socket
import sys
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, AnyStr

from aiosmtpd.lmtp import LMTP
from aiosmtpd.smtp import SMTP, Envelope, syntax

from pbem.mail.receive import LARGEST_MAIL
from pbem.settings import is_loopback

_TOO_LARGE = "552 5.3.4 A mail may have at most 10 MB"
_MOST_RECEIVED = 4 * LARGEST_MAIL
_END_OF_MAIL = b"\r\n.\r\n"  # never with a bare LF, by which one mail could smuggle in another
_PLAIN_PATH = re.compile(r"<([-+=\w]+(?:\.[-+=\w]+)*@[-\w]+(?:\.[-\w]+)*)>(?: (\w.*))?", re.ASCII)


@dataclass
class Limits:
    """The listener's limits on connections, recipients and time, with the count of open connections."""

    connections: int = 100
    connections_from_one_host: int = 10  # not for loopback, where the operator's own mail server is
    recipients: int = 100
    idle_seconds: float = 300
    session_seconds: float = 900
    open_by_host: Counter[str] = field(default_factory=Counter)

    def has_room_for(self, host: str) -> bool:
        is_greedy = self.open_by_host[host] >= self.connections_from_one_host and not is_loopback(host)
        return self.open_by_host.total() < self.connections and not is_greedy


class SmtpSession(SMTP):
    """One SMTP connection, which is refused or ended if it passes the `Limits`."""

    # This sets how much is read ahead. A mail's own lines may have any length, as real ones do.
    line_length_limit = 64 * 1024

    def __init__(self, handler: Any, limits: Limits, **options: Any) -> None:
        super().__init__(
            handler,
            data_size_limit=LARGEST_MAIL,
            timeout=limits.idle_seconds,
            ident="pbem",
            enable_SMTPUTF8=True,
            **options,
        )
        self._limits = limits
        self._host = ""
        self._deadline: asyncio.TimerHandle | None = None
        self._received = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        if self._deadline is None:  # STARTTLS calls this a second time
            self._host = (transport.get_extra_info("peername") or [""])[0]
            if not self._limits.has_room_for(self._host):
                _hang_up(transport, "421 4.3.2 Too many connections. Please try again later")
                return
            self._limits.open_by_host[self._host] += 1
            # Without this, the answer to EHLO, which is written line by line, stalls for 40 ms.
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._deadline = self.loop.call_later(
                self._limits.session_seconds,
                lambda: _hang_up(self.transport, "421 4.4.2 This session took too long"),
            )
        super().connection_made(transport)

    def connection_lost(self, error: Exception | None) -> None:
        if self._deadline is None:
            return
        self._deadline.cancel()
        self._deadline = None
        self._limits.open_by_host -= Counter([self._host])
        super().connection_lost(error)

    def data_received(self, data: bytes) -> None:
        # A mail that is too large is read to its end for the sake of the answer, but it may have no end.
        self._received += len(data)
        if self._received <= _MOST_RECEIVED:
            super().data_received(data)
        else:
            _hang_up(self.transport, _TOO_LARGE)

    def _getaddr(self, arg: str) -> tuple[str | None, str | None]:
        """Splits the argument of MAIL or RCPT into the address and its options.

        The usual form is matched directly, since the library's parser is slow.
        """
        plain = _PLAIN_PATH.fullmatch(arg)
        return (plain[1], plain[2] or "") if plain else super()._getaddr(arg)

    @syntax("DATA")
    async def smtp_DATA(self, arg: str) -> None:
        """Reads a mail's content in blocks, and hands it to the handler.

        aiosmtpd's own goes line by line, so that 10 MB of empty lines take it 15 s and 1 GB.
        """
        envelope = self.envelope
        if arg or not (envelope and envelope.rcpt_tos):
            await super().smtp_DATA(arg)  # which refuses it
            return
        await self.push("354 End data with <CR><LF>.<CR><LF>")
        try:
            envelope.original_content = await _read_mail(self._reader)
            is_too_large = envelope.original_content is None
            status = _TOO_LARGE if is_too_large else await self._call_handler_hook("DATA")
        finally:
            # After a failure too, or the sender's next MAIL would get a permanent 503.
            self.envelope, self._received = Envelope(), 0
        await self.push(status)

    async def push(self, status: AnyStr) -> None:
        """Sends a reply to the client, in our own words if it says that a mail is too large."""
        is_too_large = isinstance(status, str) and status.startswith("552 ")
        await (super().push(_TOO_LARGE) if is_too_large else super().push(status))


class LmtpSession(SmtpSession, LMTP):
    """One LMTP connection. It answers DATA once for each recipient (RFC 2033), which aiosmtpd does not."""

    _answers_owed = 1

    async def push(self, status: AnyStr) -> None:
        times, self._answers_owed = self._answers_owed, 1
        if isinstance(status, str) and status.startswith("354") and self.envelope:
            self._answers_owed = len(self.envelope.rcpt_tos)
        for _ in range(times):
            await super().push(status)


async def _read_mail(reader: asyncio.StreamReader) -> bytes | None:
    """Reads the mail that follows DATA, and unstuffs its dots (RFC 5321, 4.5.2).

    Returns None if it is too large.
    """
    data = bytearray(b"\r\n")  # so that the first line starts as the others do
    searched, is_too_large = 0, False
    while (end := data.find(_END_OF_MAIL, searched)) < 0:
        searched = max(0, len(data) - len(_END_OF_MAIL) + 1)
        if searched > LARGEST_MAIL:
            del data[:searched]
            searched, is_too_large = 0, True
        # All that the reader holds, so that what is given back below keeps its place.
        if not (block := await reader.read(sys.maxsize)):
            raise ConnectionResetError
        data += block
    if pipelined := data[end + len(_END_OF_MAIL) :]:
        reader.feed_data(pipelined)
    if is_too_large or end > LARGEST_MAIL:
        return None
    del data[end + 2 :]
    data = data.replace(b"\r\n.", b"\r\n")
    return bytes(memoryview(data)[2:])


def _hang_up(transport: asyncio.BaseTransport | None, status: str) -> None:
    """Sends a last reply and closes the connection."""
    if isinstance(transport, asyncio.WriteTransport):
        transport.write(f"{status}\r\n".encode())
        # A plain close would wait for ever on a peer that does not read.
        transport.abort() if transport.get_write_buffer_size() else transport.close()
