"""Puts moments and spans of time in words."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from gettext import NullTranslations

from babel.dates import format_skeleton

from notation.messages import Message, msg, plural
from pbem.languages import ENGLISH, Reader


class _Moment(Message):
    """A message for a date and time, which is worded in each reader's own time zone."""

    def say(self, catalogue: NullTranslations) -> str:
        at = datetime.fromisoformat(str(self.values["at"]))
        zone = catalogue.zone if isinstance(catalogue, Reader) else UTC
        return _in_words(at.astimezone(zone), catalogue.info().get("language", ENGLISH)).say(catalogue)


def moment(at: datetime) -> Message:
    """Returns a date and time in words. Each reader gets it in their own language and time zone."""
    return _Moment("{text}", None, {"text": _in_words(at.astimezone(UTC), ENGLISH), "at": at.isoformat()})


def _in_words(at: datetime, language: str) -> Message:
    zone = at.tzname() or ""
    if not zone.isalpha():
        zone = re.sub(r"(?<=[+-])0|:00$", "", f"UTC{at.isoformat()[-6:]}")
    return msg("{day} at {time} {zone}", day=_day(at.date(), language), time=f"{at:%H:%M}", zone=zone)


@lru_cache(maxsize=256)
def _day(day: date, language: str) -> str:
    return format_skeleton("yMMMEd", datetime.combine(day, time()), locale=language)


def days(count: int) -> Message:
    return plural("{count} day", "{count} days", count)


def span(length: timedelta) -> Message:
    """Returns a length of time in words, such as `6 days 23 hours`: to the minute, in at most two units."""
    hours, minutes = divmod(round(length / timedelta(minutes=1)), 60)
    whole_days, hours = divmod(hours, 24)
    parts = [
        days(whole_days) if whole_days else None,
        plural("{count} hour", "{count} hours", hours) if hours else None,
        plural("{count} minute", "{count} minutes", minutes) if minutes and not whole_days else None,
    ]
    first, second, *_ = (*filter(None, parts), None, None)
    if first and second:
        # Translators: a span of time in two units, such as "6 days" and "23 hours".
        return msg("{larger} {smaller}", larger=first, smaller=second)
    return first or msg("under a minute")
