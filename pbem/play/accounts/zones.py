"""Parses and loads time zones.

One is stored as a name such as `Asia/Tokyo`, or an offset such as `UTC+09:00`.
"""

import re
from dataclasses import field
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from notation.messages import Message, msg, one_of
from notation.typed import closest_spelling
from pbem.play.accounts import zone_names
from pbem.play.events import Refusal


class UnknownZone(Refusal):
    suggestion: str | None
    others: list[str] = field(default_factory=list)  # that have the same name

    def explain(self) -> Message:
        if self.others:
            commands = (msg('"{text}"', text=f"timezone {zone}") for zone in (self.suggestion, *self.others))
            return msg("Several time zones have that name. Send {choices}.", choices=one_of(commands))
        if self.suggestion:
            return msg(
                'That time zone is not known. For the nearest, send "timezone {zone}".', zone=self.suggestion
            )
        return msg('Name a time zone or its city, as in "timezone Asia/Tokyo", or "timezone UTC+9".')


_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])([0-9]|0[0-9]|1[0-4])(?::?([0-5][0-9]))?", re.IGNORECASE)


def read(text: str) -> str:
    """Returns the stored form of a typed time zone: a name for it, its city, or an offset.

    Raises `UnknownZone`.
    """
    if offset := _OFFSET.fullmatch(text):
        return str(_fixed(offset))
    names, wanted = zone_names.zones_by_name(), zone_names.folded(text)
    meant = names.get(wanted) or names.get(closest_spelling(wanted[:40], names) or "", [])
    if wanted not in names or meant[1:]:
        raise UnknownZone(next(iter(meant), None), meant[1:])
    return meant[0]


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
