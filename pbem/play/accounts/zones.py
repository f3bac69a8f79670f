"""Parses and loads time zones.

One is stored as a name such as `Asia/Tokyo`, or an offset such as `UTC+09:00`.
"""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from notation.messages import Message, msg
from notation.typed import closest_spelling
from pbem.play.events import Refusal


class UnknownZone(Refusal):
    suggestion: str | None

    def explain(self) -> Message:
        if self.suggestion:
            return msg(
                'That time zone is not known. For the nearest, send "timezone {zone}".', zone=self.suggestion
            )
        return msg('Name a time zone or its city, as in "timezone Asia/Tokyo", or "timezone UTC+9".')


_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])([0-9]|0[0-9]|1[0-4])(?::?([0-5][0-9]))?", re.IGNORECASE)
_AREAS = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")


def read(text: str) -> str:
    """Returns the stored form of a typed time zone: its name, its city, or an offset.

    Raises `UnknownZone`.
    """
    if offset := _OFFSET.fullmatch(text):
        return str(_fixed(offset))
    wanted = "_".join(text.lower().split())
    if wanted not in _names():
        close = closest_spelling(wanted[:40], _names())
        raise UnknownZone(_names()[close] if close else None)
    return _names()[wanted]


def of_offset(offset: timedelta) -> str | None:
    """Returns the stored form of a UTC offset, or None if it says nothing about where the writer is.

    That is so for an offset that no place has, and for zero, which many providers write for all their users.
    """
    name = str(timezone(offset))
    return name if _OFFSET.fullmatch(name) else None


def load(stored: str | None) -> tzinfo:
    if stored is None:
        return UTC
    offset = _OFFSET.fullmatch(stored)
    return _fixed(offset) if offset else ZoneInfo(stored)


def _fixed(offset: re.Match[str]) -> timezone:
    return timezone(int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))


@cache
def _names() -> dict[str, str]:
    known = sorted(available_timezones() - {"localtime", "Factory"})
    cities = {name.rpartition("/")[2].lower(): name for name in known if name.startswith(_AREAS)}
    # Most such abbreviations stand for several zones. This one does not.
    return {"jst": "Asia/Tokyo"} | cities | {name.lower(): name for name in known}
