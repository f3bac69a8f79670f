"""A thread that repeats a step for as long as there is work."""

import logging
import threading
import time
from collections.abc import Callable

from pbem.db import StoreError
from pbem.faults import without_secrets

# Work from this process wakes a loop at once. This is how soon it sees work from another, or a retry.
_POLL_SECONDS = 0.25
_PAUSE_AFTER_TROUBLE_SECONDS = 1

log = logging.getLogger(__name__)


class Loop:
    """A thread that calls `step` until that returns no true value, and then waits to be woken or to poll."""

    def __init__(
        self,
        name: str,
        step: Callable[[], bool | None],
        poll_seconds: float = _POLL_SECONDS,
        *,
        follows_mail: bool = False,
        rests: bool = False,
        interrupt: Callable[[], None] = lambda: None,
    ) -> None:
        """Makes the thread without starting it.

        With `follows_mail` it is woken after each mail that is handled. With `rests` it pauses after each
        step for as long as that took, which leaves the write lock to others during a long run of steps.
        `interrupt` is called when it is stopped, to cut a long step short.
        """
        self.follows_mail = follows_mail
        self.on_progress: Callable[[], None] = lambda: None
        self._step, self._interrupt = step, interrupt
        self._poll_seconds, self._rests = poll_seconds, rests
        self._woken = threading.Event()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Stops the thread after its present step. A step that hangs is abandoned, which loses nothing."""
        self._stopped.set()
        self._woken.set()
        self._interrupt()
        self._thread.join(timeout=5)

    def _run(self) -> None:
        while not self._stopped.is_set():
            self._woken.clear()
            started = time.monotonic()
            try:
                if self._step():
                    self.on_progress()
                    if self._rests:
                        self._stopped.wait(time.monotonic() - started)
                else:
                    self._woken.wait(self._poll_seconds)
            except Exception as error:
                reason = error if isinstance(error, StoreError) else without_secrets(error)
                log.error("The %s will try again: %s", self._thread.name, reason)
                self._stopped.wait(_PAUSE_AFTER_TROUBLE_SECONDS)
