"""The pauses between attempts to reach a failing server."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise

from pbem.clock import Backoff

START = datetime(2026, 1, 1, tzinfo=UTC)


def attempts_within(seconds):
    now, attempts = START, []
    backoff = Backoff(lambda: now)
    for second in range(seconds):
        now = START + timedelta(seconds=second)
        if backoff.is_due:
            attempts.append(second)
            backoff.failed()
    return attempts


def test_a_wrong_password_is_tried_less_than_ten_times_in_ten_minutes():
    assert len(attempts_within(601)) < 10


def test_the_end_of_an_outage_is_noticed_in_seconds_if_it_was_short_and_else_in_minutes():
    pauses = [later - earlier for earlier, later in pairwise(attempts_within(7200))]
    assert (pauses[0], max(pauses)) == (2, 240)


def test_a_success_or_a_clock_that_is_set_back_ends_the_pause():
    now = START
    backoff = Backoff(lambda: now)
    backoff.failed()
    assert not backoff.is_due
    now -= timedelta(days=30)
    assert backoff.is_due
    backoff.failed()
    backoff.succeeded()
    assert backoff.is_due
