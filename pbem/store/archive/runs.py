"""The keys of the table of listings.

A row's *holder* says whose list it is in. The filters with few values sort games into a few *kinds*, and a
game's *place* is its day and its number. The rows of one holder and one kind are a *run* of the index, so a
page under any filters, at any depth, is a merge of a few runs.
"""

from datetime import date
from enum import StrEnum
from typing import NamedTuple

import notation
from pbem.store.archive.entries import holder
from pbem.store.play.games import Status
from pbem.store.play.players import Player

PLACES_A_DAY = 2**31
LAST_DAY = 2**22 - 1  # later than any date

Run = tuple[str, str]  # a holder, and the name of a kind


class Precision(StrEnum):
    """How much of a game's date is known. It is listed on the first day of that span."""

    DAY = ""
    MONTH = " month"
    YEAR = " year"

    def written(self, day: int) -> str | None:
        """A partial date, as `2024-07` or `2024`."""
        return date.fromordinal(day).isoformat()[: 7 if self is Precision.MONTH else 4] if self else None

    def last_within(self, last_day: int) -> int:
        """The last day on which a game may be listed, if all of its span is to be over by `last_day`."""
        if not self or last_day >= date.max.toordinal():
            return last_day
        after = date.fromordinal(last_day + 1)
        return after.replace(month=after.month if self is Precision.MONTH else 1, day=1).toordinal() - 1


def listed_day(started: date, partial_date: str | None) -> tuple[int, Precision]:
    if partial_date is None:
        return started.toordinal(), Precision.DAY
    year, _, month = partial_date.partition("-")
    return date(int(year), int(month or 1), 1).toordinal(), Precision.MONTH if month else Precision.YEAR


class Kind(NamedTuple):
    variant: str
    is_imported: bool
    status: Status
    result: str
    precision: Precision = Precision.DAY

    def __str__(self) -> str:
        state = self.status if self.result == "*" else self.result
        return f"{self.variant} {state}{' imported' if self.is_imported else ''}{self.precision}"


_FINISHED = [(Status.FINISHED, result) for result in ("1-0", "0-1", "1/2-1/2")]
KINDS = {
    str(kind): kind
    for variant in notation.GAMES
    for kind in [
        *(
            Kind(variant, False, status, result)
            for status, result in [(Status.RUNNING, "*"), (Status.CANCELLED, "*"), *_FINISHED]
        ),
        *(
            Kind(variant, True, status, result, precision)
            for status, result in [(Status.UNFINISHED, "*"), *_FINISHED]
            for precision in Precision
        ),
    ]
}


def seats(white: Player | None, black: Player | None, tournament: int | None) -> str:
    """The holder of the games with these players on these sides. None stands for any."""
    parts = [holder(white) if white else "", holder(black) if black else "", str(tournament or "")]
    return "\n".join(parts).rstrip("\n")


def is_of_a_pair(holder: str) -> bool:
    white, _, rest = holder.partition("\n")
    return bool(white and rest and rest[0] != "\n")


def places(first_day: int, last_day: int) -> dict[str, int]:
    """The bounds of some days, as the values of a query."""
    return {"lowest": first_day * PLACES_A_DAY, "highest": (last_day + 1) * PLACES_A_DAY - 1}
