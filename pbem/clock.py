"""The time, and the pauses between retries. Code is handed a clock, so tests can simulate one."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

Clock = Callable[[], datetime]

_FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=2), timedelta(minutes=4)


def system_clock() -> datetime:
    return datetime.now(UTC)


class ForwardClock:
    """Follows a clock, and stands still when that is set back, until it is told to follow again.

    So nothing is stamped with the earlier time before the stamps of the later one have been mended.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._latest = clock()

    def __call__(self) -> datetime:
        self._latest = latest = max(self._latest, self._clock())
        return latest

    def follow(self) -> datetime:
        self._latest = self._clock()
        return self._latest


def retry_pause(
    failures: int, first: timedelta = _FIRST_PAUSE, longest: timedelta = LONGEST_PAUSE
) -> timedelta:
    """Returns the wait after so many failures in a row. It doubles with each, up to `longest`."""
    return min(first * (1 << min(failures - 1, 20)), longest)


class Backoff:
    """Spaces out the attempts to reach a server that keeps failing: nine in the first ten minutes."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._failed_at: datetime | None = None
        self._failures = 0

    @property
    def is_due(self) -> bool:
        """Whether to try now. A system clock that was set back ends the pause, and does not prolong it."""
        if self._failed_at is None:
            return True
        return not timedelta() <= self._clock() - self._failed_at < retry_pause(self._failures)

    def failed(self) -> None:
        self._failed_at, self._failures = self._clock(), self._failures + 1

    def succeeded(self) -> None:
        self._failed_at, self._failures = None, 0
