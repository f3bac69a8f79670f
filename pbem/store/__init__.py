"""Tables, migrations and queries: all the SQL."""

from sqlalchemy import Connection

from pbem.store.database import Database, Job, StoreError, savepoint

__all__ = ["Connection", "Database", "Job", "StoreError", "savepoint"]
