"""The processor time of a move and the idle memory of `pbem serve`, as ratios to another checkout's.

Both servers run at once on SQLite, and take turns to play the same moves in the same games, of both kinds.
A move is a reply that quotes its `turn` mail, from the listener until both answers are at the relay. Only the
server's own process is counted. Linux only.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from server import HERE, SPAWN, Sink, answer, megabytes, pbem, report, send, send_in_parallel, smtp_process

# Run in each checkout, since their tables and modules differ.
START_GAMES = """
import pathlib, random, sys, server
server.start_games(pathlib.Path(sys.argv[1]), [10] * int(sys.argv[2]), random.Random(1))
"""


class Contender:
    """One checkout's running server, with a relay and games of its own."""

    def __init__(self, checkout: Path, games: int, running: ExitStack) -> None:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        subprocess.run(
            [sys.executable, "-c", START_GAMES, folder, str(games)],
            cwd=checkout / "benchmarks",
            env=os.environ | {"PYTHONPATH": str(checkout)},
            check=True,
        )
        self.received, self.dice = SPAWN.Queue(), random.Random(1)
        relay_port = running.enter_context(smtp_process(Sink(self.received)))
        self.port, self.process = running.enter_context(pbem("serve", folder, relay_port, checkout))
        self.mails = self.take(2 * games)

    def take(self, count: int) -> list[bytes]:
        return [self.received.get(timeout=60)[1] for _ in range(count)]

    def all_at_once(self, replies: list) -> list[bytes]:
        send_in_parallel(self.port, replies)
        return self.take(2 * len(replies))

    def one_at_a_time(self, replies: list) -> list[bytes]:
        mails = []
        for reply in replies:
            send(self.port, [reply])
            mails += self.take(2)
            time.sleep(0.02)  # so that the server hangs up on the relay, and is idle
        return mails

    def play_round(self, play: Callable[["Contender", list], list[bytes]]) -> float:
        """Moves once in each game, and returns the server's processor time for one move, in ms."""
        replies = list(answer(self.mails, self.dice).values())
        before = processor_seconds(self.process)
        self.mails = play(self, replies)
        time.sleep(0.1)  # it has yet to record the last mail as sent
        return 1000 * (processor_seconds(self.process) - before) / len(replies)

    def positions(self) -> list[bytes]:
        return sorted(raw.partition(b"X-PBEM-FEN:")[2].partition(b"\r\n")[0] for raw in self.mails)


def processor_seconds(process: int) -> float:
    """Returns the user and system time of all the threads of a process."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def compare(what: str, play: Callable, ours: Contender, theirs: Contender, rounds: int) -> None:
    """Prints the median times of the rounds, and the range of their ratios."""
    times = {ours: [], theirs: []}
    for number in range(rounds):
        for server in (ours, theirs) if number % 2 else (theirs, ours):
            times[server].append(server.play_round(play))
        assert ours.positions() == theirs.positions(), "The servers have played different moves."
    report(f"Processor time of a move, {what}, in ms", times[ours], times[theirs])
    ratios = [one / other for one, other in zip(times[ours], times[theirs], strict=True)]
    print(
        f"  round by round: {min(ratios):.2f}x to {max(ratios):.2f}x, median {statistics.median(ratios):.2f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the folder of the other checkout")
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()
    os.environ.pop("DATABASE_URL", None)
    with ExitStack() as running:
        ours, theirs = (
            Contender(each, options.games, running) for each in (HERE, options.checkout.resolve())
        )
        for server in (ours, theirs):
            server.play_round(Contender.all_at_once)  # to warm it up
        compare("all at once", Contender.all_at_once, ours, theirs, options.rounds)
        compare("one at a time", Contender.one_at_a_time, ours, theirs, options.rounds)
        report("A mail's size, in KB", *([statistics.mean(map(len, s.mails)) / 1000] for s in (ours, theirs)))
        time.sleep(2)
        report(
            "The first process's idle memory, in MB",
            *([megabytes(each.process, "VmRSS")] for each in (ours, theirs)),
        )


if __name__ == "__main__":
    main()
