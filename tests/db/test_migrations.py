"""Migrations stand by themselves, so that an old one still runs when the code has moved on."""

import ast
import shutil
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from pbem.clock import system_clock
from pbem.db import Database, schema
from pbem.features.archive import tables
from pbem.play.actions import moderation
from tests.support.setup import SETUP

MIGRATIONS = Path(schema.__file__).with_name("migrations")
OLD_GAME = """
INSERT INTO games (id, variant, white_id, black_id, rated, start_fen, fen, ply, revision, revertible, barred,
    status, result, started_at, updated_at, subject, is_soft, white_seconds, black_seconds, reminded,
    offer_number, offers_made)
VALUES (1, 'evoq', 1, 1, false, :fen, :fen, 0, 1, false, '[]', 'finished',
    '1-0', '2026-03-01 12:00:00', '2026-03-01 12:00:00', '', false, 0, 0, 0, 0, '[]')
"""
LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "later", {!r}
def upgrade():
    op.add_column("listings", sa.Column("added_later", sa.Integer))
"""


def test_no_migration_imports_live_code():
    imported = {
        name.partition(".")[0]
        for path in MIGRATIONS.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in [getattr(node, "module", None) or node.names[0].name]
    }
    assert ("alembic" in imported, imported & {"pbem", "notation"}) == (True, set())


def test_the_first_schema_upgrades_past_a_later_change_to_the_archive(
    tmp_path, backend, new_postgres_url, monkeypatch
):
    shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    (tmp_path / "migrations/versions/later.py").write_text(LATER_MIGRATION.format(schema._revisions()[0]))
    monkeypatch.setattr(schema, "__file__", str(tmp_path / "schema.py"))
    listings = tables.listings.to_metadata(sa.MetaData())
    listings.append_column(sa.Column("added_later", sa.Integer, default=7))
    monkeypatch.setattr("pbem.features.archive.indexing.listings", listings)

    with closing(
        Database(new_postgres_url() if backend == "postgresql" else tmp_path / "old.sqlite3")
    ) as database:
        with database.write() as db:
            schema.run_migrations(db, "0001")
            db.exec_driver_sql(
                "INSERT INTO players VALUES (1, 'Ada', 'ada', false, true, '2026-03-01 12:00:00')"
            )
            db.execute(sa.text(OLD_GAME), {"fen": "5/6/7/U6s/1E5e1/S6u/7/6/5 w CCUSGPDccusgpd - - 1"})
        moderation.upgrade(database, SETUP, system_clock())
        with database.read() as db:
            assert set(db.scalars(sa.select(listings.c.added_later))) == {7}
