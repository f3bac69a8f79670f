"""The database itself: connections, the two dialects, migrations and backups.

Tables live with their users.
"""

from sqlalchemy import Connection

from pbem.db.connection import Database, Steps, StoreError, savepoint
from pbem.db.dialects import hold_lock

__all__ = ["Connection", "Database", "Steps", "StoreError", "hold_lock", "savepoint"]
