"""`pbem serve` runs its site in a second process, which lives exactly as long as the first."""

import os
import select
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.process import PATIENCE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It finds the process in /proc.")


def site_of(server):
    """Returns the process id of the server's site."""
    children = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # that process has just ended
            if f"\nPPid:\t{server.process.pid}\n" in status.read_text():
                children.append(int(status.parent.name))
    (child,) = children
    return child


def test_the_site_has_a_lower_priority_and_is_started_again_if_it_ends(launch):
    server = launch("pbem", "serve")
    assert server.get("/healthz") == b"ok\n"
    assert os.getpriority(os.PRIO_PROCESS, site_of(server)) > os.getpriority(
        os.PRIO_PROCESS, server.process.pid
    )
    os.kill(site_of(server), signal.SIGKILL)
    assert server.expect("The site ended with status -9, and starts again.")
    assert server.get("/healthz") == b"ok\n"
    assert (server.stop(), "Traceback" in server.output) == (0, False)


def test_the_site_ends_when_the_server_is_killed(launch):
    server = launch("pbem", "serve")
    server.get("/healthz")
    site = os.pidfd_open(site_of(server))
    server.process.kill()
    assert select.select([site], [], [], PATIENCE)[0] == [site]
    os.close(site)
