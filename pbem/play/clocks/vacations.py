"""A vacation stops all of a player's clocks."""

from datetime import datetime, timedelta
from math import ceil

from notation.messages import Message, msg
from pbem.db import Connection
from pbem.play import times
from pbem.play.accounts.players import Player
from pbem.play.clocks import pauses
from pbem.play.clocks.pauses import Pause, PauseCause
from pbem.play.events import Refusal, template


class VacationTooLong(Refusal):
    days_left: int

    def explain(self) -> Message:
        return msg(
            "You have {left} of this year's {total} of vacation left.",
            left=times.days(self.days_left),
            total=times.days(DAYS_A_YEAR),
        )


class NotOnVacation(Refusal):
    sentence = template("You are not on vacation.")


DAYS_A_YEAR = 30
_DAY = timedelta(days=1)


def days_left(db: Connection, player: Player, now: datetime) -> int:
    """A vacation counts for the year in which it starts, and each day that was begun counts whole."""
    new_year = now.replace(month=1, day=1, hour=0, minute=0, second=0, microsecond=0)
    taken = [each for each in pauses.vacations(db, player, new_year) if each.start >= new_year]
    return DAYS_A_YEAR - sum(max(1, ceil(((each.end or now) - each.start) / _DAY)) for each in taken)


def under_way(among: list[Pause], player: Player, at: datetime) -> Pause | None:
    own = (each for each in among if each.cause == PauseCause.VACATION and each.player_id == player.id)
    return next((each for each in own if each.end and each.start <= at < each.end), None)


def start(db: Connection, player: Player, days: int, at: datetime) -> datetime:
    """Returns its end. One that is under way gives way to the new one."""
    end(db, player, at)
    if days > (left := days_left(db, player, at)):
        raise VacationTooLong(max(0, left))
    pauses.add(db, PauseCause.VACATION, player, at, at + days * _DAY)
    return at + days * _DAY


def end(db: Connection, player: Player, at: datetime) -> bool:
    """False if the player is not on vacation."""
    pause = under_way(pauses.vacations(db, player, at), player, at)
    if pause:
        pauses.set_end(db, pause, at)
    return pause is not None
