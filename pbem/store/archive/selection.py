"""Turns the archive's filters into runs of the listings, and counts the games that pass."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import product

import sqlalchemy as sa

from notation import Side
from pbem.store.archive import counts, names
from pbem.store.archive.entries import holder
from pbem.store.archive.runs import KINDS, LAST_DAY, Kind, Precision, Run, seats
from pbem.store.play.games import NO_ACCOUNT, UNKNOWN_DATE, Status
from pbem.store.play.players import ANONYMOUS, Player, by_name

MOST_PLAYERS = 20  # that a part of a name may stand for
OUTCOMES = {"won": ("1-0", "0-1"), "drawn": ("1/2-1/2", "1/2-1/2"), "lost": ("0-1", "1-0")}  # by side


@dataclass(frozen=True)
class Filter:
    variant: str | None = None
    player: str | None = None
    opponent: str | None = None
    result: str | None = None
    status: Status | None = None
    since: date | None = None
    until: date | None = None
    imported: bool | None = None
    outcome: str | None = None  # for `player`
    colour: Side | None = None  # of `player`
    tournament: int | None = None


@dataclass(frozen=True)
class Named:
    """Whom a filter's text stands for."""

    text: str
    players: tuple[Player, ...]
    others: tuple[Player, ...] = ()  # some more whose names hold the text
    is_exact: bool = False  # it is someone's name, in any letter case
    is_whole: bool = False  # it is all of a name, though perhaps not as that is spelt
    has_namesake: bool = False  # it is an account's name, and imported records have it too

    @property
    def fits_too_many(self) -> bool:
        return bool(self.others and not self.players)


@dataclass(frozen=True)
class Selection:
    """A filter in the index's terms."""

    wanted: Filter
    named: dict[str, Named]  # by the filter, `player` or `opponent`
    first_day: int
    runs: dict[int, list[Run]]  # that have games, by the last day on which those may be listed
    total: int
    has_repeats: bool  # both players of some game were asked for, so that two runs have it

    @property
    def players(self) -> list[Player]:
        """Those that a filter stands for alone."""
        return [each.players[0] for each in self.named.values() if len(each.players) == 1]


def find_players(db: sa.Connection, text: str, imported: bool | None = None) -> Named:
    """A name means its player. Any other text means all whose names it is, or else all whose names hold it.

    An account's name means that account, and a namesake only where imported games are asked for.
    """
    matches, is_all = names.holding(db, text) if text.casefold() != ANONYMOUS else ([], True)
    found = {holder(player): player for player in (Player(each.account, each.name) for each in matches)}
    account, namesake = by_name(db, text), found.pop(names.key(NO_ACCOUNT, text), None)
    if account or namesake or not names.plain(text) or text.casefold() == ANONYMOUS:
        meant = account if account and not imported else namesake or Player(NO_ACCOUNT, text)
        others = tuple(player for player in found.values() if not (player.id and player == account))
        return Named(text, (meant,), others[:MOST_PLAYERS], True, True, bool(meant.id and namesake))
    whole, fitting = sum(each.is_whole for each in matches), tuple(found.values())
    if 0 < whole <= MOST_PLAYERS:
        return Named(text, fitting[:whole], fitting[whole:MOST_PLAYERS], is_whole=True)
    if is_all and len(fitting) <= MOST_PLAYERS:
        return Named(text, fitting)
    return Named(text, (), fitting[:MOST_PLAYERS])


def resolve(db: sa.Connection, wanted: Filter) -> Selection:
    asked = {"player": wanted.player, "opponent": wanted.opponent}
    named = {name: find_players(db, text, wanted.imported) for name, text in asked.items() if text}
    first_day = wanted.since.toordinal() if wanted.since else 0
    if wanted.since or wanted.until:
        first_day = max(first_day, UNKNOWN_DATE.toordinal() + 1)
    last_day = wanted.until.toordinal() if wanted.until else LAST_DAY
    runs, repeats = _runs(wanted, [each.players for each in named.values()])
    sizes = _sizes(db, runs, first_day, last_day)
    repeated = sum(_sizes(db, repeats, first_day, last_day).values()) if sizes else 0
    by_last_day: dict[int, list[Run]] = {}
    for run in sorted(sizes):
        by_last_day.setdefault(KINDS[run[1]].precision.last_within(last_day), []).append(run)
    return Selection(wanted, named, first_day, by_last_day, sum(sizes.values()) - repeated, bool(repeated))


def of_namesakes(db: sa.Connection, chosen: Selection) -> int:
    """How many imported games are left out only because a name in the filter is an account's."""
    if chosen.wanted.imported is None and any(each.has_namesake for each in chosen.named.values()):
        return resolve(db, replace(chosen.wanted, imported=True)).total
    return 0


def _runs(wanted: Filter, whose: list[tuple[Player, ...]]) -> tuple[set[Run], set[Run]]:
    """Those with the games that pass, and those with the games that two of the former share."""
    kinds = {
        name: kind
        for name, kind in KINDS.items()
        if wanted.variant in (None, kind.variant)
        and wanted.imported in (None, kind.is_imported)
        and wanted.status in (None, kind.status)
        and wanted.result in (None, kind.result)
    }
    if not whose:
        return set(product([seats(None, None, wanted.tournament)], kinds)), set()

    def passes(kind: Kind, side: Side) -> bool:
        has_outcome = not wanted.outcome or kind.result == OUTCOMES[wanted.outcome][side]
        return has_outcome and wanted.colour in (None, side)

    def runs_of(white: Player | None, black: Player | None, *sides: Side) -> Iterator[Run]:
        are_imported = {not player.id for player in (white, black) if player}
        key = seats(white, black, wanted.tournament)
        for name, kind in kinds.items():
            if {kind.is_imported} == are_imported and all(passes(kind, side) for side in sides):
                yield key, name

    runs: set[Run] = set()
    repeats: set[Run] = set()
    for player, opponent in product(whose[0], whose[1] if whose[1:] else [None]):
        if not opponent or holder(opponent) != holder(player):  # nobody is their own opponent
            runs.update(runs_of(player, opponent, Side.WHITE), runs_of(opponent, player, Side.BLACK))
    for white, black in product(whose[0], repeat=2) if len(whose) == 1 else ():
        if not white.id or white != black:  # only a record can have one name on both sides
            repeats.update(runs_of(white, black, *Side))
    return runs, repeats


def _sizes(db: sa.Connection, runs: set[Run], first_day: int, last_day: int) -> dict[Run, int]:
    """A partly known date passes only if all the days that it may be do, so those may need a second count."""
    sizes = counts.of(db, runs, first_day, last_day)
    for precision in Precision:
        if (earlier := precision.last_within(last_day)) < last_day:
            partial = {run for run in sizes if KINDS[run[1]].precision is precision}
            sizes = {run: size for run, size in sizes.items() if run not in partial}
            sizes |= counts.of(db, partial, first_day, earlier)
    return sizes
