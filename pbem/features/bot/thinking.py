"""Runs the engine in a subprocess of low priority, which holds no lock and leaves no memory behind."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any

from notation.engine import tasks
from pbem.play.jobs import JobError

_LONGEST_ERROR = 4000


class Thinker:
    """Runs one of the engine's tasks at a time, each in a process of its own."""

    def __init__(self, what: str, niceness: int, most_seconds: float) -> None:
        """Takes the work's name for error messages, how far to lower its priority, and its time limit."""
        self._what, self._niceness, self._most_seconds = what, niceness, most_seconds
        self._child: subprocess.Popen[bytes] | None = None
        self._is_stopped = False

    def think(self, task: tasks.TurnTask | tasks.ReviewTask) -> Any:
        """Runs a task in a subprocess, and returns its result.

        Raises `JobError` if the process crashes or takes too long.
        """
        command, pipe = [sys.executable, "-P", "-m", tasks.__name__], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as child:
            self._child = child
            if self._is_stopped:
                child.kill()
            elif hasattr(os, "setpriority"):  # from here, so that its imports yield too
                with suppress(ProcessLookupError):
                    os.setpriority(os.PRIO_PROCESS, child.pid, os.nice(0) + self._niceness)
            try:
                output, errors = child.communicate(pickle.dumps(task), self._most_seconds)
            except subprocess.TimeoutExpired:
                child.kill()
                raise JobError(f"The {self._what} took more than {self._most_seconds} seconds.") from None
        if self._is_stopped:
            raise SystemExit  # ends the thread, and leaves its job for the next start with no failure noted
        if child.returncode:
            trace = errors.decode(errors="replace")[-_LONGEST_ERROR:]
            raise JobError(f"The {self._what} ended with status {child.returncode}.\n{trace}")
        return pickle.loads(output)

    def stop(self) -> None:
        """Kills the present process and any later one, for a server that is stopping."""
        self._is_stopped = True
        if self._child:
            self._child.kill()
