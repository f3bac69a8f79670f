"""The tables of players, games and what happens around them."""

import sqlalchemy as sa

from pbem.store.db.tables.base import Moment, metadata, required, serial_id

server = sa.Table(
    "server",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    required("value", sa.Text),
)

counters = sa.Table(
    "counters",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    required("value", sa.BigInteger),
)

players = sa.Table(
    "players",
    metadata,
    serial_id(),
    required("name", sa.Text),
    required("folded_name", sa.Text, unique=True),
    required("is_program", sa.Boolean),
    required("wants_receipts", sa.Boolean, default=True),
    required("wants_chat", sa.Boolean, default=False),
    required("wants_digest", sa.Boolean, default=False),
    required("wants_links", sa.Boolean, default=True),
    sa.Column("language", sa.Text),  # these two as the player chose them; see also `mailboxes`
    sa.Column("zone", sa.Text),
    required("created_at", Moment),
)

addresses = sa.Table(
    "addresses",
    metadata,
    sa.Column("folded", sa.Text, primary_key=True),  # in lower case
    required("mailbox", sa.Text, index=True),  # see `mailbox_of`. Other tables' folded addresses are these
    required("address", sa.Text),
    required("player_id", sa.ForeignKey("players.id"), index=True),
    required("used_at", Moment),
)

games = sa.Table(
    "games",
    metadata,
    serial_id(),
    required("variant", sa.Text),
    sa.Column("white_id", sa.ForeignKey("players.id"), index=True),  # an imported game has no players
    sa.Column("black_id", sa.ForeignKey("players.id"), index=True),
    required("rated", sa.Boolean),
    sa.Column("dice", sa.Text),
    required("start_fen", sa.Text),
    sa.Column("previous_fen", sa.Text),
    required("fen", sa.Text),
    required("ply", sa.Integer),
    required("revision", sa.Integer),
    sa.Column("last_turn_key", sa.Integer),
    required("revertible", sa.Boolean),
    required("barred", sa.JSON),
    required("status", sa.Text, index=True),
    required("result", sa.Text),
    sa.Column("termination", sa.Text),
    required("started_at", Moment),
    required("updated_at", Moment),
    required("subject_names", sa.JSON),
    sa.Column("clock", sa.Text),
    required("is_soft", sa.Boolean),
    required("white_seconds", sa.Float),
    required("black_seconds", sa.Float),
    required("reminded", sa.Integer),
    sa.Column("level", sa.Integer),
    sa.Column("offer", sa.Text),
    sa.Column("offered_by", sa.Integer),
    required("offer_number", sa.Integer),
    required("offers_made", sa.JSON),
    required("offered_turns", sa.JSON),
    sa.Column("white_rating", sa.Integer),
    sa.Column("black_rating", sa.Integer),
    sa.Column("rating_order", sa.Integer, index=True),
    sa.Column("tournament_id", sa.Integer, index=True),
    sa.Column("event", sa.Text),
    sa.Column("round", sa.Text),
    sqlite_autoincrement=True,
)

turns = sa.Table(
    "turns",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id"), primary_key=True),
    sa.Column("ply", sa.Integer, primary_key=True),
    required("text", sa.Text),
    required("position_hash", sa.BigInteger),  # of the position that the turn was played from
    required("played_at", Moment),
    sa.Column("seconds_left", sa.Float),  # on its player's clock, before the gain for this turn
    sa.Index(None, "position_hash", "game_id"),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("subject_id", sa.Integer, primary_key=True, autoincrement=False),  # such as a game
    sa.Column("due_at", Moment),  # none once it has failed for good
    required("attempts", sa.Integer),
    sa.Column("error", sa.Text),
    sa.Index(None, "kind", "due_at"),
)

conditions = sa.Table(
    "conditions",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id"), primary_key=True),
    sa.Column("side", sa.Integer, primary_key=True),
    required("lines", sa.JSON),
)

watchers = sa.Table(
    "watchers",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id"), primary_key=True),
    sa.Column("player_id", sa.ForeignKey("players.id"), primary_key=True, index=True),
)

pauses = sa.Table(
    "pauses",
    metadata,
    serial_id(),
    required("cause", sa.Text),
    sa.Column("player_id", sa.ForeignKey("players.id")),  # none where it stops every clock
    required("started_at", Moment),
    required("counts_from", Moment),
    sa.Column("ended_at", Moment, index=True),
)

ratings = sa.Table(
    "ratings",
    metadata,
    sa.Column("player_id", sa.ForeignKey("players.id"), primary_key=True),
    sa.Column("variant", sa.Text, primary_key=True),
    required("mu", sa.Float),
    required("sigma", sa.Float),
    required("games", sa.Integer),
    sa.Index(None, "variant", "mu"),
)

rating_changes = sa.Table(
    "rating_changes",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id"), primary_key=True),
    sa.Column("player_id", sa.ForeignKey("players.id"), primary_key=True),
    required("variant", sa.Text),
    required("games", sa.Integer),  # how many rated games the player had then, with this one
    required("before", sa.Integer),
    required("after", sa.Integer),
    required("changed_at", Moment),
)

seeks = sa.Table(
    "seeks",
    metadata,
    serial_id(),
    required("player_id", sa.ForeignKey("players.id")),
    required("terms", sa.JSON),
    required("created_at", Moment),
)

invitations = sa.Table(
    "invitations",
    metadata,
    serial_id(),
    required("challenger_id", sa.ForeignKey("players.id")),
    required("folded_address", sa.Text, index=True),
    required("terms", sa.JSON),
    required("status", sa.Text),
    sa.Column("game_id", sa.ForeignKey("games.id")),
    sa.Column("taker_id", sa.Integer),  # a player who waits for the invited address to hand it over
    required("created_at", Moment),
    sa.Index(None, "status", "created_at"),
)

blocks = sa.Table(
    "blocks",
    metadata,
    sa.Column("player_id", sa.ForeignKey("players.id"), primary_key=True),
    sa.Column("blocked", sa.Text, primary_key=True),  # a folded address, or a player's number
)

tallies = sa.Table(
    "tallies",
    metadata,
    serial_id(),
    required("quota", sa.Text),
    required("holder", sa.Text),
    required("used_at", Moment),
    sa.Index(None, "quota", "holder", "used_at"),
)


# Holds the whole of a rating chart, whose rows lie far apart in their table.
sa.Index("ix_rating_changes_chart", *rating_changes.c["player_id", "variant", "games", "after", "changed_at"])
