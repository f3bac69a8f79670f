"""Several workers in one tournament, on PostgreSQL."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import copy
from threading import Barrier

import pytest

from pbem.db import Database
from pbem.play.games import games
from tests.support.club import Club
from tests.support.tournaments import Members


@pytest.fixture
def club(tmp_path, new_postgres_url):
    with closing(Club(tmp_path, DATABASE_URL=new_postgres_url(like="migrated"))) as club:
        yield club


def test_games_that_end_side_by_side_start_each_next_game_once(club):
    members = Members(club, 6)
    members.start("round-robin evoq at-once 2")
    patient = copy(members)  # a club's own connections give up on a lock at once
    patient.club = copy(club)
    with closing(Database(club.settings.database)) as patient.club.database, ThreadPoolExecutor(6) as workers:
        while running := members.running():
            together = Barrier(len(running))

            def end(game, together=together):
                together.wait()
                patient.end(game, game.white.name)

            list(workers.map(end, running))
            while club.timers.run_next():
                pass
    met = Counter(frozenset((row.white_id, row.black_id)) for row in club.rows("games"))
    assert (list(met.values()), members.json()["status"]) == ([1] * 15, "finished")


def test_a_game_that_another_worker_holds_is_ended_later_and_not_waited_for(club):
    members = Members(club, 3)
    members.start()
    held = members.game_of("Ada", "Bo")
    with club.database.write() as other_worker:
        games.get(other_worker, held.id, lock=True)
        members.send("Ada", "leave 1")
        assert members.running("Ada") == [held]
    club.after(seconds=10)
    assert (members.running("Ada"), club.game(held.id).termination) == ([], "forfeit")
