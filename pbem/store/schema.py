"""Brings a database up to the present schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from pbem.store import locks
from pbem.store.database import Database, StoreError


def migrate(database: Database) -> None:
    """Safe to call from several processes at once: one does the work, in a single transaction."""
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    scripts = ScriptDirectory.from_config(config)
    with database.read() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
    if current == scripts.get_current_head():
        return
    if current and current not in {script.revision for script in scripts.walk_revisions()}:
        raise StoreError(f"The database is from a newer pbem (schema {current}). Upgrade pbem.")
    with database.write() as connection:
        locks.hold(connection, "migration")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
