"""Stores credits: time that one player was given in one turn of one game, and why.

Most are spans in which a clock stood still because mail was delayed. Clocks are worked out from these rows
and never from the mail, which may be erased.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

import sqlalchemy as sa

from pbem.db.columns import Moment, metadata, required, serial_id
from pbem.play.games.games import GAMES, StoredGame

CREDITS = sa.Table(
    "credits",
    metadata,
    serial_id(),
    required("game_id", sa.ForeignKey("games.id"), index=True),
    required("revision", sa.Integer),
    required("player_id", sa.ForeignKey("players.id")),
    required("cause", sa.Text),
    required("started_at", Moment),
    sa.Column("ended_at", Moment),
    sa.Column("seconds", sa.Float),  # that were put on the clock at once, where it is no span
    sa.Column("mail_id", sa.Integer),  # of the mail that bounced, or that was set aside
    sa.Index(None, "cause", "ended_at"),
)


class Cause(StrEnum):
    """Why a player was given time."""

    # The mail that tells them to move...
    QUEUED = "queued"  # waits for its attempt
    PROMPT = "prompt"  # has left within a minute, which is not worth keeping after that turn
    RELAY = "relay"  # waits for a relay that takes none of our mail
    CRASHED = "crashed"  # could not be made
    REFUSED = "refused"  # was refused or put off, for their address alone
    BOUNCED = "bounced"  # came back

    SET_ASIDE = "set aside"  # a mail that may be their move crashed its handler
    REOPENED = "reopened"  # a bounce came after they had lost on time
    OPERATOR = "operator"


# A player can bring these about, so together they give no more than `clocks.excuse_limit`.
LIMITED = (Cause.REFUSED, Cause.BOUNCED)


@dataclass(frozen=True)
class Credit:
    player_id: int
    cause: str
    started_at: datetime
    ended_at: datetime | None
    seconds: float | None


IS_OPEN = CREDITS.c.ended_at.is_(None)
IS_CURRENT = sa.exists().where(GAMES.c.id == CREDITS.c.game_id, GAMES.c.revision == CREDITS.c.revision)


def begin(
    db: sa.Connection, game: StoredGame, cause: Cause, since: datetime, mail_id: int | None = None
) -> None:
    """Stops the clock of the side to move, from a moment that may be past."""
    turn = {"game_id": game.id, "revision": game.revision, "player_id": game.to_move.id}
    db.execute(CREDITS.insert(), turn | {"cause": cause, "started_at": since, "mail_id": mail_id})


def record(
    db: sa.Connection, game: StoredGame, player_id: int, cause: Cause, time: timedelta, now: datetime
) -> None:
    """Records that so much time was put on a player's clock."""
    turn = {"game_id": game.id, "revision": game.revision, "player_id": player_id}
    given = {"cause": cause, "started_at": now, "ended_at": now, "seconds": time.total_seconds()}
    db.execute(CREDITS.insert(), turn | given)


def end(db: sa.Connection, now: datetime, *which: sa.ColumnElement[bool]) -> None:
    db.execute(CREDITS.update().where(IS_OPEN, *which).values(ended_at=now))


def change_cause(
    db: sa.Connection, causes: Sequence[Cause], to: Cause, now: datetime, *which: sa.ColumnElement[bool]
) -> None:
    """Ends the open credits that have one of some causes, and goes on with another cause from now."""
    ending = CREDITS.update().where(IS_OPEN, CREDITS.c.cause.in_(causes), *which).values(ended_at=now)
    if turns := set(db.execute(ending.returning(*CREDITS.c["game_id", "revision", "player_id"]))):
        db.execute(CREDITS.insert(), [turn._asdict() | {"cause": to, "started_at": now} for turn in turns])


def of_game(db: sa.Connection, game: StoredGame) -> list[Credit]:
    """Returns all the time that was given in a game, oldest first."""
    query = sa.select(*CREDITS.c["player_id", "cause", "started_at", "ended_at", "seconds"])
    return [Credit(*row) for row in db.execute(query.filter_by(game_id=game.id).order_by(CREDITS.c.id))]
