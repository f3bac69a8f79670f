"""Stores a player's vacations, which stop their clocks, and counts the days that they have left."""

from datetime import datetime, timedelta
from math import ceil

import sqlalchemy as sa

from notation.messages import Message, msg
from pbem.play import times
from pbem.play.accounts.players import Player
from pbem.play.clocks import pauses
from pbem.play.clocks.pauses import IS_THEIRS, PAUSES, SELECT_PAUSES, Pause, PauseCause
from pbem.play.events import Refusal, template

VACATION_DAYS_A_YEAR = 30
_DAY = timedelta(days=1)
_VACATIONS = SELECT_PAUSES.where(
    IS_THEIRS, PAUSES.c.cause == PauseCause.VACATION, PAUSES.c.ended_at > sa.bindparam("since")
).order_by(PAUSES.c.started_at)


class VacationTooLong(Refusal):
    days_left: int

    def explain(self) -> Message:
        return msg(
            "You have {left} of this year's {total} of vacation left.",
            left=times.days(self.days_left),
            total=times.days(VACATION_DAYS_A_YEAR),
        )


class NotOnVacation(Refusal):
    sentence = template("You are not on vacation.")


def of_player(db: sa.Connection, player: Player, since: datetime) -> list[Pause]:
    """Returns a player's vacations that end after `since`, in order of their start."""
    return [Pause(*row) for row in db.execute(_VACATIONS, {"player": player.id, "since": since})]


def days_left(db: sa.Connection, player: Player, now: datetime) -> int:
    """Returns how many days of vacation a player has left this year.

    A vacation counts for the year in which it starts, and a day that was begun counts whole.
    """
    new_year = now.replace(month=1, day=1, hour=0, minute=0, second=0, microsecond=0)
    taken = [each for each in of_player(db, player, new_year) if each.start >= new_year]
    return VACATION_DAYS_A_YEAR - sum(max(1, ceil(((each.end or now) - each.start) / _DAY)) for each in taken)


def under_way(among: list[Pause], player: Player, at: datetime) -> Pause | None:
    """Returns the pause among these that is the player's vacation at a given time, if any."""
    own = (each for each in among if each.cause == PauseCause.VACATION and each.player_id == player.id)
    return next((each for each in own if each.end and each.start <= at < each.end), None)


def start(db: sa.Connection, player: Player, days: int, at: datetime) -> datetime:
    """Starts a vacation in place of any that is under way, and returns when it ends."""
    end(db, player, at)
    if days > (left := days_left(db, player, at)):
        raise VacationTooLong(max(0, left))
    pauses.add(db, PauseCause.VACATION, player, at, at + days * _DAY)
    return at + days * _DAY


def end(db: sa.Connection, player: Player, at: datetime) -> bool:
    """Ends a player's vacation. Returns False if they are not on one."""
    pause = under_way(of_player(db, player, at), player, at)
    if pause:
        db.execute(PAUSES.update().filter_by(id=pause.id).values(ended_at=at))
    return pause is not None
