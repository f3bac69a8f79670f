"""Several workers on one PostgreSQL."""

import os
import queue
import re
import shutil
import signal
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta
from io import BytesIO

import psycopg
import pytest

import notation
from pbem.clock import system_clock
from pbem.db import Database, StoreError
from pbem.play.games import ratings
from pbem.play.queues import inbox, outbox
from tests.support.club import Club, kinds
from tests.support.mailapp import ADA, Mail, reply, write
from tests.support.process import PATIENCE, ROOT, free_port


@pytest.fixture
def club(tmp_path, new_postgres_url):
    with closing(Club(tmp_path, DATABASE_URL=new_postgres_url())) as club:
        yield club


def test_a_held_mail_holds_up_its_own_game_and_no_other(club):
    (ada, bo), (_, other_bo) = club.start(), club.start("evoq black")
    for mail, text in [(ada, "C@e3"), (bo, "resign"), (other_bo, "C@e3")]:
        club.store(reply(mail, text))
    club.store(write(ADA, "help"))
    with club.database.write() as other_worker:
        assert inbox.take_next(other_worker).raw.count(b"C@e3\r\n") == 1
        assert [mail.message["X-PBEM-Game"] for mail in club.run()] == ["2", "2"]
    club.run()
    assert (club.turns(), club.game().is_running) == (["C@e3"], True)


def test_a_held_outgoing_mail_holds_up_its_own_reader_and_no_other(club):
    ada, bo = club.start()
    for mail in (ada, ada, bo):
        club.store(reply(mail, "status"))
        club.worker.handle_next()
    with club.database.write() as other_worker:
        outbox.take_next(other_worker, club.now)
        assert kinds(club.run()) == ["receipt"]
    assert kinds(club.run()) == ["turn", "turn"]


def test_a_commit_wakes_other_processes_and_a_lost_connection_is_an_outage(club):
    heard, stop = queue.Queue(), threading.Event()
    with closing(Database(club.settings.database)) as elsewhere, ThreadPoolExecutor() as pool:
        listening = pool.submit(elsewhere.listen, heard.put, stop)
        try:
            while not (listening.done() or heard.qsize()):
                club.deliver(write(ADA, "help"))
            with psycopg.connect(club.settings.database) as admin:
                admin.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'LISTEN%'"
                )
            assert isinstance(listening.exception(PATIENCE), StoreError)
        finally:
            stop.set()
    assert heard.get() in (inbox.SIGNAL, outbox.SIGNAL)


def test_races_under_the_procfile_with_a_worker_killed(club, launch, relay, tmp_path):
    """In each game a move, two resignations and sometimes a timeout race. Six games share each player."""
    games = 24
    club.now, races = system_clock() - timedelta(days=30), []
    for number in range(games):
        pair = (f"p{number % 8}@example.com", f"p{(number + 1 + number // 8) % 8}@example.com")
        club.wait(days=1)
        sent = club.command(pair[0], f"challenge {pair[1]} evoq white clock 60d+0d/60d")
        started = club.reply(next(mail for mail in sent if mail.kind == "invite"), "accept")
        black, white = sorted(club.play(started, "C@e3", "C@e7"), key=lambda mail: mail.kind)
        texts = [(white, "Ud1-d3"), (black, "resign"), (white, "resign\nvacation 1")]
        races += [reply(mail, text) for mail, text in texts[number % 3 :] + texts[: number % 3]]

    shutil.copy(ROOT / "Procfile", tmp_path)
    settings = {"DATABASE_URL": club.settings.database, "PBEM_RELAY": relay.url, "PORT": str(free_port())}
    # honcho stops everything when one of its processes dies, so the worker to be killed has its own.
    server, doomed = launch("honcho", "start", **settings), launch("honcho", "start", "worker", **settings)
    for process in (server, doomed):
        process.expect("Mail out")
    with psycopg.connect(club.settings.database, autocommit=True) as db, ThreadPoolExecutor(6) as senders:
        server.expect("SMTP on")
        db.execute("UPDATE games SET white_seconds = 1 WHERE id % 2 = 0")
        db.execute("UPDATE jobs SET due_at = '2000-01-01' WHERE kind = 'clock' AND subject_id % 2 = 0")
        sending = senders.map(server.send, races * 2)
        worker = int(doomed.expect(r"worker.1 started \(pid=(\d+)\)"))
        doomed.expect(r"(?s)Inbox \d+ handled.*Inbox \d+ handled")
        os.killpg(worker, signal.SIGKILL)
        list(sending)

        received = {}
        busy = "SELECT 1 FROM inbox WHERE state <> 'handled' UNION SELECT 1 FROM outbox WHERE state <> 'sent'"
        for _ in range(20 * PATIENCE):
            with suppress(queue.Empty):
                while mail := Mail(relay.received.get(timeout=0.1)):
                    received[mail.key] = mail
            if not db.execute(busy).fetchall() and relay.received.empty():
                break
        assert (db.execute(busy).fetchall(), len(received) + len(club.sent)) == ([], len(club.rows("outbox")))

    told = defaultdict(list)
    for mail in received.values():
        if mail.kind == "finished":
            told[int(mail.message["X-PBEM-Game"])].append(mail.record())
    changes = Counter(row.game_id for row in club.rows("rating_changes"))
    for number, record in enumerate(notation.read(BytesIO(server.get("/games.pgn"))), 1):
        game = club.game(number)
        assert (record.end.fen(), record.result, len(record.turns)) == (game.fen, game.result, game.ply)
        assert (told[number], changes[number]) == (
            ([], 0) if game.is_running else ([str(record).encode()] * 2, 2)
        )
    assert {"resignation", "time forfeit"} <= {row.termination for row in club.rows("games")}
    counted = club.rows("ratings")
    with club.database.write() as db:
        ratings.rebuild(db)
    assert club.rows("ratings") == counted
    assert (server.stop(), re.findall("Traceback|set aside", server.output)) in [
        (status, []) for status in (0, 143)
    ]
