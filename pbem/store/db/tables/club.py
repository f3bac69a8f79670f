"""The tables of a club."""

import sqlalchemy as sa

from pbem.store.db.tables.base import Moment, metadata, required

# Addresses that the operator has invited, until they have an account.
invited_members = sa.Table(
    "invited_members",
    metadata,
    sa.Column("mailbox", sa.Text, primary_key=True),
    required("address", sa.Text),
    required("name", sa.Text),
    required("invited_at", Moment),
)

former_members = sa.Table(
    "former_members",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),  # of the mailbox, which is itself erased
    required("player_id", sa.ForeignKey("players.id")),
)

alarms = sa.Table(
    "alarms",
    metadata,
    sa.Column("cause", sa.Text, primary_key=True),
    required("items", sa.JSON),
    required("sent_at", Moment),
)
