"""Readers that stall hold up neither other downloads nor the rest of the site."""

import socket
from contextlib import ExitStack
from http.client import HTTPConnection, IncompleteRead
from itertools import repeat
from urllib.parse import urlsplit

import pytest

from pbem.web.downloads import AT_ONCE
from tests.support.process import PATIENCE, ROOT

pytestmark = pytest.mark.sqlite_only

SERVERS = {
    "waitress": ["waitress", "--listen=127.0.0.1:0", "--call", "tests.web.endless_site:app"],
    "gunicorn": ["gunicorn", "--config", "python:pbem.cli.gunicorn", "tests.web.endless_site:app()"],
}


@pytest.mark.parametrize("name", SERVERS)
def test_more_stalled_sockets_than_threads_block_nothing(launch, name):
    server = launch(*SERVERS[name], PYTHONPATH=str(ROOT), PBEM_HOST="127.0.0.1")
    address = urlsplit(server.expect(r"http://127\.0\.0\.1:\d+")).netloc
    with ExitStack() as opened:

        def get(path):
            connection = HTTPConnection(address, timeout=PATIENCE)
            opened.callback(connection.close)
            connection.request("GET", path)
            return opened.enter_context(connection.getresponse())

        stalled = [get("/games.pgn") for _ in range(4 * AT_ONCE)]
        assert {response.status for response in stalled} == {200}
        assert (get("/games.ndjson").status, get("/healthz").read()) == (200, b"ok\n")
        with pytest.raises((ConnectionResetError, IncompleteRead)):
            for _ in range(100):
                stalled[0].read(1_000_000)


@pytest.fixture
def download(club, monkeypatch):
    """Starts one that comes in chunks of 32 KB, and gives it with the reader's end of its connection."""
    monkeypatch.setattr("pbem.features.archive.exporting.export_text", lambda *_: repeat("x" * 32 * 1024))
    with ExitStack() as opened:

        def download():
            ours, theirs = map(opened.enter_context, socket.socketpair())
            theirs.setblocking(False)
            response = club.site.get("/games.pgn", environ_overrides={"gunicorn.socket": ours})
            return opened.enter_context(response), theirs

        yield download


def is_cut_off(connection):
    try:
        return connection.recv(1) == b""
    except BlockingIOError:
        return False


@pytest.mark.parametrize(("seconds_a_chunk", "status"), [(1, 503), (5, 200)])
def test_only_a_reader_that_falls_behind_loses_its_place(club, download, seconds_a_chunk, status):
    running = [download() for _ in range(AT_ONCE)]
    for second in range(1, 61):
        club.wait(seconds=1)
        for number, (response, _) in enumerate(running):
            if number != 1 or second % seconds_a_chunk == 0:
                next(response.response)
    assert not any(is_cut_off(connection) for _, connection in running)
    assert download()[0].status_code == status
    assert [is_cut_off(connection) for _, connection in running] == [False, status == 200, False]
    assert download()[0].status_code == 503


@pytest.mark.parametrize("path", ["/games.pgn", "/games.ndjson"])
def test_stalled_downloads_that_cannot_be_cut_off_keep_their_places_and_hold_up_no_play(club, path):
    mails = club.start()
    stalled = [club.site.get(path) for _ in range(AT_ONCE)]
    club.wait(hours=1)
    refused = club.site.get(path)
    assert [response.status_code for response in [*stalled, refused]] == [200, 200, 200, 503]
    assert refused.headers["Retry-After"]
    club.play(mails, "C@e3")
    assert "C@e3" in club.site.get("/games/1").text
    stalled.pop().close()
    assert "C@e3" in club.site.get(path).text
    for response in stalled:
        response.close()
