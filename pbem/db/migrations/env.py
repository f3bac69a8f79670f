"""Alembic's entry point. `schema.migrate` hands it a connection that is already in a transaction.

A migration imports nothing of `pbem` or `notation`, because their code fits only the newest schema.
"""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
