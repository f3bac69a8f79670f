"""When mail counts as stuck."""

from datetime import UTC, datetime, timedelta

import pytest

from pbem.mail.send.transports import DeliveryError
from pbem.play.clocks.pauses import PauseCause
from pbem.play.queues import backlog
from pbem.play.uptime import Pulse
from tests.support.mailapp import ADA, SERVER, write


def stuck_since(club, **later):
    with club.database.read() as db:
        return backlog.stuck_since(db, club.now + timedelta(**later))


@pytest.mark.parametrize("place", ["mailbox", "inbox", "outbox"])
def test_mail_is_stuck_once_it_has_waited_for_an_hour(club, place):
    if place == "mailbox":
        Pulse(club.database, PauseCause.IMAP, club.clock).miss()
    else:
        club.store(write(ADA, "help"))
    if place == "outbox":
        club.relay_fault = DeliveryError("down")
        club.run()
    assert (stuck_since(club, minutes=59), stuck_since(club, minutes=60)) == (None, club.now)


def test_mail_that_went_out_or_is_set_aside_is_not_stuck(club):
    club.deliver(write(ADA, "help"))
    club.deliver(b"no sender", recipient=SERVER)
    assert stuck_since(club, days=1) is None


@pytest.mark.sqlite_only
def test_the_log_says_so_even_when_no_worker_runs(club, launch):
    club.now = datetime.now(UTC) - timedelta(hours=2)
    club.store(write(ADA, "help"))
    listener = launch("pbem", "listen", PBEM_DATA=str(club.settings.data))
    assert listener.expect("ERROR Mail has been stuck since (.*) UTC") == f"{club.now:%Y-%m-%d %H:%M}"
