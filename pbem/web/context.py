"""What every view can reach: the settings, the database, the clock, and the limits on slow requests."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import BoundedSemaphore

from flask import current_app
from werkzeug.exceptions import ServiceUnavailable

from notation.messages import msg
from pbem.clock import Clock
from pbem.db import Database
from pbem.settings import Settings
from pbem.web.downloads import Downloads
from pbem.web.pages import Pages

_HEAVY_AT_ONCE = 2


@dataclass(frozen=True)
class Site:
    """What all the requests of one running site share."""

    settings: Settings
    database: Database
    clock: Clock
    pages: Sequence[Pages]  # the core's, then each feature's
    downloads: Downloads
    heavy_slots: BoundedSemaphore = field(default_factory=lambda: BoundedSemaphore(_HEAVY_AT_ONCE))


def site() -> Site:
    """Returns the `Site` that is serving the present request."""
    running: Site = current_app.extensions["pbem"]
    return running


@contextmanager
def heavy_work() -> Iterator[None]:
    """Holds one of the few slots for slow requests, or raises a 503 if none is free.

    Work that may take a second goes inside, so that it cannot take every thread.
    """
    slots = site().heavy_slots
    if not slots.acquire(blocking=False):
        raise ServiceUnavailable(
            msg("The site is busy with other large requests. Try again shortly."), retry_after=5
        )
    try:
        yield
    finally:
        slots.release()
