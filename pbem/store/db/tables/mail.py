"""The tables of mail: what comes in, what goes out, and what a reply may act on."""

import sqlalchemy as sa

from pbem.store.db.tables.base import Moment, metadata, required, serial_id

requests = sa.Table(
    "requests",
    metadata,
    serial_id(),
    required("readings", sa.JSON),
    required("question", sa.JSON),
    required("scope", sa.JSON),
    required("display_name", sa.Text),
    required("is_open", sa.Boolean),
    required("created_at", Moment),
)

_UNOWNED = sa.text("player_id IS NULL")
keys = sa.Table(
    "keys",
    metadata,
    serial_id(),
    required("secret", sa.Text, unique=True),
    required("address", sa.Text),
    sa.Column("player_id", sa.ForeignKey("players.id")),
    sa.Column("game_id", sa.ForeignKey("games.id")),
    sa.Column("revision", sa.Integer),
    sa.Column("offer_number", sa.Integer),
    sa.Column("invitation_id", sa.ForeignKey("invitations.id")),
    sa.Column("request_id", sa.ForeignKey("requests.id")),
    sa.Column("tournament_id", sa.Integer),
    sa.Column("exercise_id", sa.Integer),
    sa.Column("boards", sa.JSON(none_as_null=True)),  # of a mail that shows several games
    sa.Column("link_secret", sa.Text),  # none where the mail's links cannot play
    required("has_bounced", sa.Boolean, default=False),
    required("created_at", Moment),
    sa.Index(None, "game_id", "player_id", "id"),
    sa.Index(None, "created_at", sqlite_where=_UNOWNED, postgresql_where=_UNOWNED),
)

inbox = sa.Table(
    "inbox",
    metadata,
    serial_id(),
    required("arrived_at", Moment),
    required("sender", sa.Text),
    required("recipients", sa.JSON),
    required("raw", sa.LargeBinary),
    sa.Column("game_id", sa.Integer),  # the ordering key
    required("state", sa.Text),
    sa.Column("note", sa.Text),
    sa.Column("author", sa.Text),  # the folded From, so that an account's mail can be erased with it
    sa.Column("message_id", sa.Text, index=True),
    sa.Column("fingerprint", sa.Text, unique=True),
    sa.Index(None, "state", "id"),
    sqlite_autoincrement=True,
)

outbox = sa.Table(
    "outbox",
    metadata,
    serial_id(),
    required("key_id", sa.ForeignKey("keys.id")),
    required("folded_address", sa.Text),
    required("notice", sa.JSON),
    required("state", sa.Text),
    sa.Column("note", sa.Text),
    required("attempts", sa.Integer),
    required("queued_at", Moment),
    required("due_at", Moment),
    required("give_up_at", Moment),
    sa.Index(None, "state", "folded_address", "id"),
    required("rank", sa.Integer),
    sa.Column("game_id", sa.Integer),  # that it shows
    sa.Column("turn_revision", sa.Integer),  # at which it tells its reader to move
    sa.Column("left_at", Moment),  # when it ceased to be with us
    sa.Index(None, "state", "rank", "attempts", "id"),
    sa.Index(None, "game_id", "turn_revision"),
    sqlite_autoincrement=True,
)

# The outbox's `game_id` and `turn_revision`, for a mail that tells its reader to move in several games.
turn_calls = sa.Table(
    "turn_calls",
    metadata,
    sa.Column("mail_id", sa.ForeignKey("outbox.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("game_id", sa.Integer, primary_key=True, autoincrement=False),
    required("revision", sa.Integer),
    sa.Index(None, "game_id", "revision"),
)

# Any address that we know something about, with or without an account.
mailboxes = sa.Table(
    "mailboxes",
    metadata,
    sa.Column("folded", sa.Text, primary_key=True),
    required("is_stopped", sa.Boolean),
    required("is_banned", sa.Boolean),
    required("bounces", sa.Integer),
    required("last_verbs", sa.Text),
    required("repeats", sa.Integer),
    required("keyless_verbs", sa.Text),
    required("keyless_repeats", sa.Integer),
    sa.Column("counted_at", Moment),
    sa.Column("guessed_language", sa.Text),  # empty if its first mail showed none
    sa.Column("guessed_zone", sa.Text),
)
