"""A tournament of 200 players: what its start does to other players' moves, and what its page costs.

The delay of a move during the start is held against that on the same server when it is idle, and the page
against that of a game. The server and the relay are processes of their own.
"""

import argparse
import os
import queue
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from email import message_from_bytes
from pathlib import Path

from private_postgresql import postgresql
from server import OWN, SPAWN, Sink, answer, pbem, quiet_turn, report, send, smtp_process, start_games

from pbem.clock import system_clock
from pbem.db import Database
from pbem.features.tournaments import actions, pairings, progress
from pbem.features.tournaments.syntax import read_plan
from pbem.play.actions import moderation, playing
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.games import games
from pbem.play.queues.outbox import OUTBOX
from pbem.settings import Settings
from pbem.web import create_app
from tests.support.setup import SETUP, account

ORGANISER = "organiser@example.com"
OTHER_GAMES = 8
PLIES = 40  # of the game whose page is the baseline
QUIET_SECONDS = 2  # with no mail for so long, the start is over


def open_tournament(database: Database, kind: str, size: int) -> None:
    """On a ladder, every second player challenges someone."""
    with database.write() as db:
        now = system_clock()
        work = UnitOfWork(db, SETUP, now, player=account(db, ORGANISER, "Olga", now))
        made = actions.make(work, read_plan(f"{kind} evoq named The Open"))
        for at in range(size):
            player = account(db, f"entrant{at}@example.com", f"Entrant {at}", now)
            actions.join(work := UnitOfWork(db, SETUP, now, player=player), made.id, player)
            if made.is_ladder and at % 2:
                actions.climb(work, made.id)


class Moves:
    """Players outside the tournament, who move one after the other."""

    def __init__(self, port: int, received, dice: random.Random) -> None:
        self.port, self.received, self.dice = port, received, dice
        self.waiting = answer([received.get(timeout=60)[1] for _ in range(2 * OTHER_GAMES)], dice)
        self.others: list[float] = []  # when each mail of the tournament reached the relay

    def delay(self) -> float:
        """In ms, from sending a move until both players' mails have reached the relay."""
        time.sleep(self.dice.uniform(0.05, 0.1))
        letter, started, mails = self.dice.choice(list(self.waiting.values())), time.monotonic(), []
        send(self.port, [letter])
        while len(mails) < 2:
            ended, raw = self.received.get(timeout=120)
            self.others.append(ended) if b"X-PBEM-Tournament" in raw else mails.append(raw)
        self.waiting |= answer(mails, self.dice)
        return 1000 * (ended - started)

    def start_tournament(self) -> None:
        head = f"From: {ORGANISER}\r\nSubject: Spring\r\n\r\n"
        send(self.port, [(OWN, f"{head}tournament start 1\r\n".encode())])
        confirm = message_from_bytes(self.received.get(timeout=60)[1])
        send(self.port, [(confirm["Reply-To"], f"{head}yes\r\n".encode())])

    def during_the_start(self) -> None:
        idle = [self.delay() for _ in range(100)]
        self.start_tournament()
        started, busy = time.monotonic(), []
        while not self.others or time.monotonic() - self.others[-1] < QUIET_SECONDS:
            busy.append((time.monotonic(), self.delay()))
        with suppress(queue.Empty):
            self.others.append(self.received.get(timeout=QUIET_SECONDS)[0])
        delays = [delay for at, delay in busy if at < self.others[-1]]
        print(f"The start sent {len(self.others):,} mails in {self.others[-1] - started:.1f} s.")
        report("A move's delay meanwhile, in ms", delays, idle)
        report("  the 95th percentile", [_high(delays)], [_high(idle)])
        report(f"  and the worst of {len(delays)}", [max(delays)], [max(idle)])


def _high(delays: list[float]) -> float:
    return statistics.quantiles(delays, n=20, method="inclusive")[-1]


def decide_a_game(database: Database, number: int, dice: random.Random) -> None:
    """In the group that the page shows."""
    with database.write() as db:
        game_id = next(each.game_id for each in pairings.of_group(db, number, 1) if each.is_running)
        work = UnitOfWork(db, SETUP, system_clock())
        moderation.end_game(work, game_id, dice.choice(["1-0", "0-1", "1/2-1/2"]))
        work.settle()
        progress.attend(work, number)  # as its job would, to start the next game
        work.settle()


def milliseconds(get: Callable[[str], object], path: str) -> float:
    started = time.perf_counter()
    assert get(path).status_code == 200
    return 1000 * (time.perf_counter() - started)


def pages(settings: Settings, database: Database, size: int, dice: random.Random) -> None:
    """Without a web server, whose time would be added to both sides.

    A cross-table is kept until its group changes, so only the time just after a result includes making it.
    """
    with database.write() as db:
        game = games.get(db, 1)
        while game.ply < PLIES:
            game = playing.play_for_side_to_move(
                db, SETUP, game, quiet_turn(game.position, dice), system_clock()
            )
        db.execute(OUTBOX.delete())
        in_the_group = len(pairings.of_group(db, 1, 1))
        started = sum(each.is_running for each in pairings.of(db, 1))
    print(f"It has started {started} games.")
    site = create_app(settings, database).test_client()

    def compare(what: str, number: int, times: int, before: Callable[[], object] = lambda: None) -> None:
        ours, baseline = [], []
        for _ in range(times):
            before()
            milliseconds(site.get, "/games/2")  # so that neither is the first to read what was written
            ours.append(milliseconds(site.get, f"/tournaments/{number}"))
            baseline.append(milliseconds(site.get, "/games/1"))
        report(f"The page {what}, against a game's, in ms", ours, baseline)

    compare("at the start", 1, 300)
    compare("just after a result", 1, in_the_group * 3 // 4, lambda: decide_a_game(database, 1, dice))
    compare("late in the season", 1, 300)
    open_tournament(database, "ladder", size)
    compare("of a ladder, just after a result", 2, size // 4, lambda: decide_a_game(database, 2, dice))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=200)
    parser.add_argument("--postgresql", action="store_true", help="start a private one, with fsync on")
    options, received, dice = parser.parse_args(), SPAWN.Queue(), random.Random(1)
    with ExitStack() as running:
        if options.postgresql:
            os.environ["DATABASE_URL"] = running.enter_context(postgresql())
        folder = Path(running.enter_context(tempfile.TemporaryDirectory(dir=".")))
        start_games(folder, [10] * OTHER_GAMES, dice)
        settings = Settings(PBEM_DATA=folder)
        database = running.enter_context(closing(Database(settings.database)))
        open_tournament(database, "round-robin", options.players)
        with smtp_process(Sink(received)) as relay, pbem("serve", folder, relay) as (port, _):
            Moves(port, received, dice).during_the_start()
        pages(settings, database, options.players, dice)


if __name__ == "__main__":
    main()
