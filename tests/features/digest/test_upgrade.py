"""A digest that was turned on before its time could be chosen."""

from contextlib import closing
from datetime import time

from pbem.db import Database, schema
from pbem.features.digest import store
from pbem.play.accounts import players


def test_an_earlier_database_gets_the_table_of_times(tmp_path, backend, new_postgres_url):
    location = new_postgres_url() if backend == "postgresql" else tmp_path / "old.sqlite3"
    with closing(Database(location)) as database, database.write() as db:
        schema.run_migrations(db, "0013")
        db.exec_driver_sql(
            "INSERT INTO players (id, name, folded_name, is_program, wants_receipts, wants_news_held,"
            " created_at) VALUES (1, 'Ada', 'ada', false, true, true, '2026-03-01 12:00:00')"
        )
        schema.run_migrations(db, "head")
        ada = players.get(db, 1)
        assert store.chosen_time(db, ada) is None
        store.choose_time(db, ada, time(19))
        assert store.chosen_time(db, ada) == time(19)
