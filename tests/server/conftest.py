from contextlib import ExitStack, closing

import pytest

from tests.server.club import Club
from tests.server.process import Process, Relay


@pytest.fixture
def club(tmp_path):
    club = Club(tmp_path / "data")
    yield club
    club.database.close()


@pytest.fixture
def relay():
    with closing(Relay()) as relay:
        yield relay


@pytest.fixture
def launch(tmp_path):
    """Starts processes in an empty folder, and stops them afterwards."""
    with ExitStack() as running:

        def launch(*command, **settings):
            process = Process(command, tmp_path, **settings)
            running.callback(process.stop)
            return process

        yield launch
