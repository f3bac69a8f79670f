"""Runs the `pbem` command, and logs how long each write transaction holds the lock, for `fairness.py`.

A line of the log has the time at which it ended, its seconds, and the name of its thread.
"""

import os
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from pbem.cli import main
from pbem.db import Database

LOG = "transactions.log"


def time_transactions(log: Path) -> None:
    write, lines = Database.write, log.open("a", buffering=1)

    @contextmanager
    def timed_write(database: Database):
        started = None
        try:
            with write(database) as db:
                started = time.monotonic()
                yield db
        finally:
            if started:
                ended = time.monotonic()
                lines.write(f"{ended} {ended - started} {threading.current_thread().name}\n")

    Database.write = timed_write


if __name__ == "__main__":
    time_transactions(Path(os.environ["PBEM_DATA"]) / LOG)
    main()
