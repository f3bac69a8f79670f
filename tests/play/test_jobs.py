"""A job that crashes is retried, fails where the operator sees it, and holds up no other."""

import sys
import threading
from contextlib import closing

import pytest

from pbem.db import Database
from pbem.features.bot import actions as bot_actions
from pbem.play import jobs
from pbem.play.games.games import GAMES
from tests.support.club import kinds
from tests.support.mailapp import ADA, CY
from tests.support.process import PATIENCE
from tests.support.setup import SETUP

TOKEN = "a token for the metrics"


def set_fen(club, number, fen):
    with club.database.write() as db:
        db.execute(GAMES.update().filter_by(id=number).values(fen=fen))


def test_a_game_that_crashes_stops_no_other_timer(new_club, caplog):
    club = new_club(PBEM_METRICS_TOKEN=TOKEN)
    club.start(), club.start(), club.command(CY, "seek vocare")
    fen = club.game().fen
    set_fen(club, 1, "damaged")
    assert kinds(club.after(days=15)) == ["finished", "finished", "info"]
    assert "clock-1: tried again at" in club.pbem("jobs", "list").output

    for _ in range(2 * jobs.MOST_ATTEMPTS):
        club.after(hours=3)
    listed = club.pbem("jobs", "list").output
    assert f"clock-1: failed, after attempt {jobs.MOST_ATTEMPTS}\nPositionError" in listed
    assert caplog.text.count("Job clock-1") == jobs.MOST_ATTEMPTS
    metrics = club.site.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    assert 'pbem_crashed_jobs{state="failed"} 1.0' in metrics

    set_fen(club, 1, fen)
    assert "No job 'bot-1'" in club.pbem("jobs", "retry", "clock-1", "bot-1").output
    assert club.run() == []
    club.pbem("jobs", "retry", "--all")
    assert (kinds(club.run()), club.pbem("jobs", "list").output) == (
        ["finished"] * 2,
        "No job has crashed.\n",
    )


def test_a_failing_search_leaves_its_error_and_is_tried_again(club, tmp_path, monkeypatch):
    (broken := tmp_path / "python").write_text("#!/bin/sh\necho MemoryError >&2\nexit 3\n")
    broken.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(broken))
    club.command(ADA, "challenge bot evoq black level 1")
    assert bot_actions.loops(club.database, SETUP, club.clock)[0]._step()
    assert "status 3.\nMemoryError" in club.pbem("jobs", "list").output
    assert not club.bot.run_next()
    assert kinds(club.after(days=100)) == ["receipt"]
    assert club.bot.run_next()
    assert kinds(club.run()) == ["turn"]


def test_a_job_that_kills_its_worker_each_time_fails_too(club):
    def die(_):
        raise SystemExit

    club.command(ADA, "challenge bot evoq black level 1")
    dying = bot_actions.runner(club.database, SETUP, club.clock, think=die)
    for _ in range(jobs.MOST_ATTEMPTS):
        with pytest.raises(SystemExit):
            dying.run_next()
        club.wait(hours=3)
    assert (dying.run_next(), dying.run_next()) == (True, False)
    assert "bot-1: failed" in club.pbem("jobs", "list").output


def schedule_slow_job(club):
    with club.database.write() as db:
        jobs.schedule(db, "slow", 1, club.now)


@pytest.mark.parametrize("is_asked_for_again", [False, True])
def test_no_other_worker_takes_a_job_while_its_worker_works(club, monkeypatch, is_asked_for_again):
    monkeypatch.setattr(jobs, "RENEWAL_SECONDS", 0.001)
    done_twice, has_looked = [], threading.Semaphore(0)
    other = jobs.JobRunner(club.database, club.clock, {"slow": done_twice.append})

    def clock():
        has_looked.release()
        return club.now

    def work_for_an_hour(_):
        club.wait(hours=1)
        while not club.rows("jobs")[0].leased_until > club.now:
            assert has_looked.acquire(timeout=PATIENCE)
        if is_asked_for_again:
            schedule_slow_job(club)
        other.run_next()

    schedule_slow_job(club)
    with closing(Database(club.settings.database)) as database:
        assert jobs.JobRunner(database, clock, {"slow": work_for_an_hour}).run_next()
    assert (done_twice, club.pbem("jobs", "list").output) == ([], "No job has crashed.\n")
    assert other.run_next() == is_asked_for_again


def test_a_dead_workers_job_is_taken_when_its_lease_runs_out(club):
    def die(_):
        schedule_slow_job(club)
        raise SystemExit

    done = []
    other = jobs.JobRunner(club.database, club.clock, {"slow": done.append})
    schedule_slow_job(club)
    with pytest.raises(SystemExit):
        jobs.JobRunner(club.database, club.clock, {"slow": die}).run_next()
    assert not other.run_next()
    club.now += jobs.LEASE
    assert (other.run_next(), done, club.rows("jobs")) == (True, [1], [])
