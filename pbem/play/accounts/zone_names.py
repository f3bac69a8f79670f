"""Lists what people call time zones: the tz database's names and cities, and everyday names from CLDR."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from babel.core import Locale, get_global

from notation.typed import fold
from pbem import languages

_AREAS = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
# In the tz database these two have no summer time, but whoever types one means a zone that has.
_WINTER_ONLY = {"EST", "MST"}
_EVERYDAY_WORDS = {"at", "cat", "eat", "hat", "west", "wit"}  # which may stand before "time" in any sentence
_ENDING = re.compile(r"(?: standard)? time$")
_SEASONS = [datetime.fromisoformat(f"2026-{month}-15T00:00Z") for month in ("01", "07")]


def folded(name: str) -> str:
    return " ".join(fold(name).lower().replace("_", " ").split())


@cache
def zones_by_name() -> dict[str, list[str]]:
    """Returns the zones that each folded name may mean. Only a name such as IST has more than one."""
    known = sorted(available_timezones() - {"localtime", "Factory"} - _WINTER_ONLY)
    cities = {folded(zone.rpartition("/")[2]): [zone] for zone in known if zone.startswith(_AREAS)}
    return _everyday_names(known) | cities | {folded(zone): [zone] for zone in known}


def _everyday_names(known: list[str]) -> dict[str, list[str]]:
    """Returns the zones for names such as "Eastern", "BST" and "Central European Time"."""
    abbreviated, named = defaultdict(list), defaultdict(list)
    for zone in _main_zones(known):
        for abbreviation in filter(str.isalpha, {each.tzname() or "" for each in _seasons(zone)}):
            abbreviated[folded(abbreviation)].append(zone)
        for name in map(folded, _cldr_names(zone)):
            for form in {name, _ENDING.sub("", name)}:
                named[form].append(zone)
    names = abbreviated | named
    return {name: _one_for_each_offset(zones) for name, zones in names.items() if name not in _EVERYDAY_WORDS}


def _main_zones(known: list[str]) -> list[str]:
    """Returns CLDR's choice of one zone for each region, the likeliest to be meant first.

    That is one with summer time, and then one whose city or region is most like the name of its time.
    """
    aliases = get_global("zone_aliases")
    regions = {aliases.get(zone, zone): region for region, zone in get_global("windows_zone_mapping").items()}

    def likelihood(zone: str) -> tuple[bool, bool, float]:
        names, city = list(_cldr_names(zone)), zone.rpartition("/")[2]
        likeness = max((SequenceMatcher(a=regions[zone], b=name).ratio() for name in names), default=0)
        return any(each.dst() for each in _seasons(zone)), any(city in name for name in names), likeness

    places = (zone for zone in regions if zone in known and zone.startswith(_AREAS))
    return sorted(places, key=likelihood, reverse=True)


def _cldr_names(zone: str) -> Iterator[str]:
    """Yields the long and the short names of a zone's time, in each of the server's languages."""
    group = get_global("meta_zones").get(zone)
    for language in languages.available():
        names = Locale.parse(language).meta_zones.get(group, {})
        yield from (name for width in names.values() for name in width.values() if name[0].isalpha())


def _one_for_each_offset(zones: list[str]) -> list[str]:
    """Keeps the first of the zones that have the same standard time."""
    firsts: dict[timedelta, str] = {}
    for zone in zones:
        firsts.setdefault(min(each.utcoffset() or timedelta(0) for each in _seasons(zone)), zone)
    return list(firsts.values())


def _seasons(zone: str) -> list[datetime]:
    return [each.astimezone(ZoneInfo(zone)) for each in _SEASONS]
