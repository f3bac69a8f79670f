"""Serves files to download, and limits how many are streamed at once.

A stream holds a thread until its client has it all, so there are fewer places for streams than threads.
When all are taken, a client that has stalled loses its place.
"""

import socket
import struct
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from importlib.metadata import version
from typing import Any

from flask import Response, request
from werkzeug.exceptions import ServiceUnavailable
from werkzeug.wrappers import Response as BaseResponse

from notation.messages import msg
from pbem.clock import Clock

PGN = "application/x-chess-pgn; charset=utf-8"
SVG = "image/svg+xml; charset=utf-8"
AT_ONCE, THREADS = 3, 8
_SLOWEST_RATE = 16 * 1024  # bytes a second
_MOST_LAG_SECONDS = 10
_RELEASE = version("pbem")


def download(
    body: str | bytes, content_type: str, name: str, disposition: str = "attachment"
) -> BaseResponse:
    """Returns a response that is saved under a file name, or a 304 if the client has the same content."""
    response = named(Response(body, content_type=content_type), name, disposition)
    response.add_etag()
    return response.make_conditional(request)


def named(response: Response, name: str, disposition: str) -> Response:
    """Gives a response a file name, and tells caches to check it before each use."""
    response.headers["Content-Disposition"] = f'{disposition}; filename="{name}"'
    response.headers["Cache-Control"] = "no-cache"  # a game goes on, and its players may be renamed
    return response


def unless_unchanged(source: str, respond: Callable[[], Response]) -> Response:
    """Answers 304 if the client's ETag matches `source`, and otherwise calls `respond`.

    `source` stands for all that the response is made from, so a costly one need not be made to be compared.
    """
    tag = sha256(f"{_RELEASE} {source}".encode()).hexdigest()[:32]
    response = Response(status=304) if request.if_none_match.contains_weak(tag) else respond()
    response.set_etag(tag, weak=True)
    return response


class Download:
    """One streamed response in progress, with how far its client has fallen behind."""

    def __init__(self, connection: socket.socket | None, clock: Clock) -> None:
        self._connection, self._clock = connection, clock
        self._lag = 0.0
        self._waiting_since: float | None = None

    @contextmanager
    def waiting(self, size: int) -> Iterator[None]:
        """Times the client as it takes `size` bytes, and updates its lag.

        The server's own time does not count.
        """
        self._waiting_since = self._clock().timestamp()
        yield
        self._lag, self._waiting_since = max(0, self.lag() - size / _SLOWEST_RATE), None

    def lag(self) -> float:
        """Returns the seconds by which the client has fallen behind the slowest rate that is allowed."""
        since = self._waiting_since
        return self._lag + (0 if since is None else self._clock().timestamp() - since)

    def cut_off(self) -> bool:
        """Resets the client's connection, which frees its thread.

        Returns False if the socket is out of reach.
        """
        if self._connection is None:
            return False
        with suppress(OSError):  # the client has just gone
            # With a reset, the client cannot take a part for the whole.
            self._connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self._connection.shutdown(socket.SHUT_RDWR)
        return True


class Downloads:
    """The streamed downloads that are running in this process."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._running: set[Download] = set()
        self._lock = threading.Lock()

    @contextmanager
    def place(self, environ: Mapping[str, Any]) -> Iterator[Download]:
        """Holds a place for one download, cutting off a stalled one if all are taken.

        Raises a 503 if every place is taken by a client that keeps up.
        """
        download = Download(_connection(environ), self._clock)
        with self._lock:
            if len(self._running) == AT_ONCE:
                slowest = max(self._running, key=Download.lag)
                if slowest.lag() < _MOST_LAG_SECONDS or not slowest.cut_off():
                    raise ServiceUnavailable(
                        msg("Other large downloads are running. Try again in a minute."), retry_after=60
                    )
                self._running.remove(slowest)
            self._running.add(download)
        try:
            yield download
        finally:
            with self._lock:
                self._running.discard(download)


def _connection(environ: Mapping[str, Any]) -> socket.socket | None:
    """Returns a request's socket under waitress or gunicorn, and otherwise None.

    WSGI cannot end a response from outside, and neither server limits the time that a write may take.
    """
    channel = getattr(environ.get("waitress.client_disconnected"), "__self__", None)
    return environ.get("gunicorn.socket") or getattr(channel, "socket", None)
