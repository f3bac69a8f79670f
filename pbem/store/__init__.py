"""Tables, migrations and queries: all the SQL."""

from sqlalchemy import Connection

from pbem.store.database import Database, StoreError, savepoint

__all__ = ["Connection", "Database", "StoreError", "savepoint"]
