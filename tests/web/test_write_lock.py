"""Visitors cannot keep the write lock from the players' mail."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from pbem.db import connection
from pbem.web import create_app
from tests.support.locking import locked

pytestmark = pytest.mark.sqlite_only


@pytest.mark.parametrize("path", ["/games/1/move", "/games/1/answer?choice=1"])
def test_a_post_without_a_valid_token_does_not_take_the_write_lock(club, path):
    club.start()
    with locked(club):
        page = club.site.post(path, data={"token": "p1-1-" + "a" * 25, "turn": "C@e3"})
    assert page.status_code == 403


def test_the_site_leaves_the_write_lock_free_for_as_long_as_it_held_it(club, monkeypatch):
    rests, time = [], SimpleNamespace(now=100.0)
    time.monotonic, time.sleep = lambda: time.now, rests.append
    monkeypatch.setattr(connection, "time", time)
    with closing(create_app(club.settings).extensions["pbem"].database) as of_the_site:
        for database in (club.database, club.database, of_the_site, of_the_site):
            with database.write():
                time.now += 3
            time.now += 1
    assert rests == [2]
