"""Opens the database or a port for a command, or ends the command with one line that says why not."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from pbem.clock import system_clock
from pbem.db import Database, StoreError
from pbem.play.actions import moderation
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Refusal
from pbem.settings import Settings, SettingsError, load_settings

_DEMO_DATA = Path("demo-data")


class DemoStarted:
    """The signal that the server is starting with `--demo`."""


@contextmanager
def opened(
    demo: bool = False, must_exist: bool = False, migrates: bool = True
) -> Iterator[tuple[Settings, Database]]:
    """Yields the settings and the open database, which is first migrated unless `migrates` is false.

    A bad setting, a database error or a refusal ends the command with one line.
    """
    try:
        settings = load_settings()
        if demo and "data" not in settings.model_fields_set:
            settings = settings.model_copy(update={"data": _DEMO_DATA})
        if must_exist and isinstance(settings.database, Path) and not settings.database.exists():
            raise SettingsError(f"There is no database at {settings.database}. Check PBEM_DATA.")
        with closing(Database(settings.database)) as database:
            if migrates:
                moderation.upgrade(database, settings, system_clock())
            yield settings, database
    except Refusal as refusal:
        raise click.ClickException(refusal.explain()) from None
    except (SettingsError, StoreError) as error:
        raise click.ClickException(str(error)) from None


@contextmanager
def working() -> Iterator[UnitOfWork]:
    """Yields a unit of work for the operator. When the block ends, it tells the players and commits."""
    with opened(must_exist=True) as (settings, database), database.write() as db:
        work = UnitOfWork(db, settings, system_clock())
        yield work
        work.announce()


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("pbem").setLevel(logging.INFO)
    logging.getLogger("mail.log").disabled = True  # aiosmtpd logs commands, with their keys and addresses
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)


def bound(host: str, port: int, setting: str) -> socket.socket:
    """Returns a socket that listens on a port, or ends the command with an error that names `setting`."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise click.ClickException(
            f"Cannot listen on {host}:{port}. {reason}. Check {setting} and PBEM_HOST."
        ) from None
