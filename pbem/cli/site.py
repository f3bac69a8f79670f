"""Runs the site of `pbem serve` in a process of its own.

Python runs one thread at a time, so in the same process a few busy visitors would starve the mail threads.
"""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from multiprocessing.process import BaseProcess
from typing import Any

from waitress.server import create_server

from pbem.cli import opening
from pbem.settings import Settings
from pbem.web import create_app
from pbem.web.downloads import THREADS

_NICENESS = 5  # where processors are short, mail comes first
_SWITCH_SECONDS = 0.001  # a thread with the write lock waits this long for each busy one, after every query

log = logging.getLogger(__name__)


class SiteProcess:
    def __init__(self, settings: Settings, listening: socket.socket, demo: bool) -> None:
        """Starts the process. It may be forked, so the caller must have no other thread and no connection."""
        # Without its cached features, which cannot be passed to a process.
        values = {name: getattr(settings, name) for name in Settings.model_fields}
        self._arguments = (Settings.model_construct(settings.model_fields_set, **values), listening, demo)
        self._process = self._start("fork" if sys.platform == "linux" else "spawn")

    def restart_if_ended(self) -> None:
        if not self._process.is_alive():
            log.error("The site ended with status %s, and starts again.", self._process.exitcode)
            self._process = self._start("spawn")

    def stop(self) -> None:
        self._process.kill()
        self._process.join()

    def _start(self, method: str) -> BaseProcess:
        context: Any = multiprocessing.get_context(method)
        process: BaseProcess = context.Process(target=_serve, args=self._arguments, name="site", daemon=True)
        process.start()
        return process


def _serve(settings: Settings, listening: socket.socket, demo: bool) -> None:
    """Serves the site until the process that started this one ends, however that happens."""
    for number in (signal.SIGINT, signal.SIGTERM):  # Ctrl+C and systemd send them to both processes
        signal.signal(number, lambda *_: None)  # not SIG_IGN, which a subprocess would inherit
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    sys.setswitchinterval(_SWITCH_SECONDS)
    opening.start_logging()
    app = create_app(settings, demo=demo)
    # The practice mailbox must see a proxy's headers in order to refuse it.
    create_server(
        app, sockets=[listening], threads=THREADS, ident="pbem", clear_untrusted_proxy_headers=not demo
    ).run()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
