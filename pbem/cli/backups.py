"""`pbem backup` and `pbem restore`, which copy the whole database to a file and back."""

import os
import sys
import tempfile
from pathlib import Path

import click

from pbem.cli import streams
from pbem.cli.opening import opened
from pbem.clock import system_clock
from pbem.db import Connection, schema
from pbem.db import backup as backup_format
from pbem.play.actions import moderation
from pbem.play.actions.signals import SchemaUpgraded
from pbem.play.actions.unit_of_work import UnitOfWork


@click.command()
@click.argument("file", default="-")
def backup(file: str) -> None:
    """Write the whole database to a file, or to standard output.

    The server may be running. The file holds every player's keys, so keep it private.

    \b
    Examples:
      pbem backup club.backup
      pbem backup | ssh elsewhere 'cat > club.backup'
    """
    if file == "-" and sys.stdout.isatty():
        raise click.UsageError("Name a file for the backup.")
    # Not migrated, so that a backup can be taken just before an upgrade.
    with opened(must_exist=True, migrates=False) as (settings, database):
        with database.read() as db:
            if schema.revision(db) is None:
                raise click.ClickException("The database holds nothing of pbem's. Check DATABASE_URL.")
        if file == "-":
            with streams.output() as stream:
                backup_format.write(database, stream)
            return
        target = Path(file).resolve()
        if isinstance(settings.database, Path) and str(target).startswith(str(settings.database.resolve())):
            raise click.UsageError("That is the database itself. Name another file.")
        if target.exists() and not target.is_file():
            raise click.UsageError(f"{file} is not a plain file. Name one, or - for standard output.")
        try:
            # An earlier backup of that name stays until this one is whole.
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".pbem-") as folder:
                with tempfile.NamedTemporaryFile(dir=folder, delete=False) as partial:
                    rows = backup_format.write(database, partial)
                    partial.flush()
                    os.fsync(partial.fileno())
                Path(partial.name).replace(target)
        except OSError as error:
            raise click.ClickException(f"{file} cannot be written: {error.strerror}.") from None
    click.echo(f"Backed up {rows:,} rows to {file}.")


@click.command()
@click.argument("file")
def restore(file: str) -> None:
    """Fill a new database from a backup. - is standard input.

    The backup may be from SQLite or PostgreSQL, and so may the database. Stop the
    old server first, since what it takes after the backup is not in the file.

    \b
    Examples:
      PBEM_DATA=new-data pbem restore club.backup
      DATABASE_URL=postgresql://pbem@db/pbem pbem restore club.backup
    """

    def tell_the_players(db: Connection) -> None:
        work = UnitOfWork(db, settings, system_clock())
        work.signal(SchemaUpgraded())
        moderation.announce_restore(work)
        work.announce()

    try:
        with (
            streams.opened_file(file, shows_progress=True) as source,
            opened(migrates=False) as (settings, database),
        ):
            rows = backup_format.restore(database, source, tell_the_players)
    except OSError as error:
        raise click.ClickException(f"{file} cannot be read: {error.strerror}.") from None
    click.echo(f"Restored {rows:,} rows. Keys in mail that was sent before the backup still work.")
    click.echo("The players of every running game will be told where it stands.")
