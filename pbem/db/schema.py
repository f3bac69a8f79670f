"""Brings a database up to the present schema."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from pbem.db.connection import Database, StoreError
from pbem.db.dialects import hold_lock

VERSION_TABLE = "alembic_version"


def migrate(database: Database, then: Callable[[sa.Connection], object] = lambda db: None) -> None:
    """Runs the migrations that a database lacks.

    If there were any, `then` runs in the same transaction. Several processes may call this at once.
    """
    with database.read() as db:
        current = revision(db)
    if current == _revisions()[0]:
        return
    if current:
        require_known(current, "database")
    with database.write() as db:
        run_migrations(db, "head")
        then(db)


def revision(db: sa.Connection) -> str | None:
    return MigrationContext.configure(db).get_current_revision()


def require_known(wanted: str, what: str) -> None:
    """Raises `StoreError` if a schema revision is from a newer release.

    `what` names its source for the error.
    """
    if wanted not in _revisions():
        raise StoreError(f"The {what} is from a newer pbem (schema {wanted}). Upgrade pbem.")


def run_migrations(db: sa.Connection, to: str) -> None:
    hold_lock(db, "migration")
    config = _config()
    config.attributes["connection"] = db
    command.upgrade(config, to)


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


@cache
def _revisions() -> list[str]:
    """Returns the ids of all migrations, newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()]
