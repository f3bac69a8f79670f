"""A review in a subprocess of low priority: a game goes in as JSON, and its review comes out."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Self

import notation
from notation import Line
from notation.engine.review import Review, review

_NICENESS = 15  # added to our own. The bot adds 10, so its turns come first too.
_LONGEST_ERROR = 4000


@dataclass(frozen=True)
class Played:
    variant: str
    start: str
    turns: tuple[str, ...]

    @classmethod
    def of(cls, game: Line) -> Self:
        return cls(game.start.variant, game.start.fen(), tuple(map(str, game.turns)))

    def replay(self) -> Line:
        game = Line(notation.position(self.variant, self.start))
        for turn in self.turns:
            game.play(turn)
        return game


class ReviewError(Exception):
    """The subprocess crashed or took too long."""


class ReviewProcess:
    """Reviews one game at a time."""

    def __init__(self, most_seconds: float) -> None:
        self._most_seconds = most_seconds
        self._child: subprocess.Popen[str] | None = None
        self._is_stopped = False

    def review(self, game: Played) -> Review:
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as child:
            self._child = child
            if self._is_stopped:
                child.kill()
            elif hasattr(os, "setpriority"):  # from here, so that its imports yield too
                with suppress(ProcessLookupError):
                    os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + _NICENESS)
            try:
                output, errors = child.communicate(json.dumps(asdict(game)), self._most_seconds)
            except subprocess.TimeoutExpired:
                child.kill()
                raise ReviewError(f"The review took more than {self._most_seconds} seconds.") from None
        if self._is_stopped:
            raise SystemExit  # ends the thread, and leaves its job for the next start with no failure noted
        if child.returncode:
            raise ReviewError(f"The review ended with status {child.returncode}.\n{errors[-_LONGEST_ERROR:]}")
        return Review.from_dict(json.loads(output))

    def stop(self) -> None:
        """For a server that is stopping, and should not wait for a review."""
        self._is_stopped = True
        if self._child:
            self._child.kill()


def _main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which then stops us
    server = os.getppid()

    def exit_if_orphaned() -> None:
        if os.getppid() != server:
            sys.exit()

    print(json.dumps(review(Played(**json.load(sys.stdin)).replay(), exit_if_orphaned).to_dict()))


if __name__ == "__main__":
    _main()
