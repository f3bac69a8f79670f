"""The current time, and the back-off between retries. Code is handed a clock, so tests can simulate one."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

Clock = Callable[[], datetime]

_FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=2), timedelta(minutes=4)


def system_clock() -> datetime:
    return datetime.now(UTC)


class ForwardClock:
    """A clock that never runs backwards.

    If the one that it wraps is set back, it stands still until `follow` is called. So `uptime` can mend the
    stored timestamps before anything gets an earlier one.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._latest = clock()

    def __call__(self) -> datetime:
        self._latest = latest = max(self._latest, self._clock())
        return latest

    def follow(self) -> datetime:
        """Takes on the wrapped clock's time, even if that is earlier, and returns it."""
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
        """Whether it is time for another attempt. Setting the system clock back ends the wait."""
        if self._failed_at is None:
            return True
        return not timedelta() <= self._clock() - self._failed_at < retry_pause(self._failures)

    @property
    def is_failing(self) -> bool:
        return self._failed_at is not None

    def failed(self) -> None:
        self._failed_at, self._failures = self._clock(), self._failures + 1

    def succeeded(self) -> None:
        self._failed_at, self._failures = None, 0
