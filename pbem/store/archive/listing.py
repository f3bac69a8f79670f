"""Finds, counts and lists the games that pass the archive's filters.

The table `listings` has a row for each game, in the order of the archive: by starting day, then by number.
A page begins beside a given game and not at an offset, so its cost does not depend on its depth.
"""

from array import array
from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from hashlib import sha256
from typing import Any, NamedTuple

import sqlalchemy as sa

import notation
from notation import Side
from pbem.store.archive import names
from pbem.store.db.tables.archive import listings, monthly_counts, results
from pbem.store.db.tables.play import games, players
from pbem.store.play.games import GAMES, NO_ACCOUNT, UNKNOWN_DATE, Status, StoredGame, load
from pbem.store.play.players import ANONYMOUS, Player, by_name

LARGEST_NUMBER = 2**31 - 1  # of a game or a tournament
MOST_PLAYERS = 20  # that a part of a name may stand for
EVERYONE = ""  # stands in for a player's key in the rows of `results` that list all games
RESULTS = ("1-0", "0-1", "1/2-1/2", "*")
OUTCOMES = {"won": ("1-0", "0-1"), "drawn": ("1/2-1/2", "1/2-1/2"), "lost": ("0-1", "1-0")}  # by side

# The filters that have only a few values, with those values. Each is a column of the same name.
_CATEGORIES: dict[str, list[Any]] = {
    "imported": [False, True],
    "variant": list(notation.GAMES),
    "status": list(Status),
    "result": list(RESULTS),
}
_UNKNOWN_DAY, _LAST_DAY = UNKNOWN_DATE.toordinal(), date.max.toordinal()
_DAY_OF = sa.select(listings.c.day).where(listings.c.game_id == sa.bindparam("number"))
_STORED = GAMES.where(games.c.id.in_(sa.bindparam("numbers")))
_white, _black = players.alias(), players.alias()
_PRESENT_PLY = sa.select(games.c.ply).where(games.c.id == listings.c.game_id).scalar_subquery()
# The fields of a `GameSummary`.
SUMMARIES = (
    sa.select(
        *listings.c["game_id", "variant"],
        sa.func.coalesce(_white.c.name, listings.c.imported_white),
        sa.func.coalesce(_black.c.name, listings.c.imported_black),
        listings.c.imported,
        _white.c.is_program & _black.c.is_program,
        *listings.c["status", "result"],
        sa.func.coalesce(listings.c.ply, _PRESENT_PLY),
        *listings.c["partial_date", "day"],
    )
    .outerjoin_from(listings, _white, _white.c.id == listings.c.white_id)
    .outerjoin(_black, _black.c.id == listings.c.black_id)
)

_Values = dict[str, Any]  # the parameters of a query
_Given = frozenset[str]  # their names, which decide its SQL


@dataclass(frozen=True)
class Filter:
    """What a search of the archive asks for. None lets any value pass."""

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
    """The players that the text of a `player` or `opponent` filter stands for."""

    text: str
    players: tuple[Player, ...]
    others: tuple[Player, ...] = ()  # some more whose names hold the text
    is_exact: bool = False  # the text is someone's name, in any letter case
    is_whole: bool = False  # the text is all of a name, though perhaps not as that is spelt
    has_namesake: bool = False  # the text is an account's name, and imported records have it too

    @property
    def fits_too_many(self) -> bool:
        return bool(self.others and not self.players)


@dataclass(frozen=True)
class Selection:
    """A filter whose names have been looked up."""

    wanted: Filter
    named: dict[str, Named]  # under `player` and `opponent`, where the filter has them

    @property
    def players(self) -> list[Player]:
        """Returns the player for each name in the filter that stands for exactly one."""
        return [each.players[0] for each in self.named.values() if len(each.players) == 1]


class GameSummary(NamedTuple):
    """What a list shows of one game. It costs far less to load than a `StoredGame`."""

    id: int
    variant: str
    white: str
    black: str
    is_imported: bool
    is_computer_made: bool | None
    status: str
    result: str
    ply: int
    partial_date: str | None  # all that its record says, if that is only a month or a year
    day: int  # on which it started, as an ordinal


def player_key(player: Player) -> str:
    """Returns the text that stands for a player in the archive's tables."""
    return names.key(player.id, player.name)


def month_around(day: int) -> tuple[int, int]:
    """Returns the first and the last day of the month that a day is in. All three are ordinals."""
    when = date.fromordinal(day)
    return day - when.day + 1, day - when.day + monthrange(when.year, when.month)[1]


# Names


def resolve(db: sa.Connection, wanted: Filter) -> Selection:
    """Looks up the players that a filter names."""
    asked = {"player": wanted.player, "opponent": wanted.opponent}
    return Selection(wanted, {name: _find(db, text, wanted.imported) for name, text in asked.items() if text})


def _find(db: sa.Connection, text: str, imported: bool | None) -> Named:
    """Returns the player with this name, or else all who have it in another spelling or as a part of theirs.

    An account's name means that account, and a namesake only where imported games are asked for.
    """
    matches, is_all = names.search(db, text) if text.casefold() != ANONYMOUS else ([], True)
    found = {player_key(player): player for player in (Player(each.account, each.name) for each in matches)}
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


# Filters as SQL. Building a statement costs more than running it, so each is built once for a set of filters.


def _values(chosen: Selection) -> _Values | None:
    """Returns the query parameters for the filters that are in use, or None if no game can pass."""
    wanted = chosen.wanted
    values = {name: getattr(wanted, name) for name in (*_CATEGORIES, "tournament")}
    for name, named in zip(("players", "opponents"), chosen.named.values(), strict=False):
        values[name] = [player_key(each) for each in named.players if wanted.imported in (None, not each.id)]
    if [] in values.values() or (wanted.tournament and wanted.imported):
        return None
    if chosen.named or wanted.tournament:
        # It is settled above. Naming it would let SQLite choose the index of categories, which is far longer.
        values["imported"] = None
    for side in Side if chosen.named else ():
        if wanted.colour in (None, side):
            values[f"as_{side.name}"] = True
            values[f"result_as_{side.name}"] = wanted.outcome and OUTCOMES[wanted.outcome][side]
    since = wanted.since.toordinal() if wanted.since else _UNKNOWN_DAY
    until = wanted.until.toordinal() if wanted.until else _LAST_DAY
    if wanted.since or wanted.until:
        since = max(since, _UNKNOWN_DAY + 1)
    return {name: value for name, value in values.items() if value is not None} | _days(since, until)


def _days(since: int, until: int) -> _Values:
    """Returns the query parameters for a span of days. `low` and `high` are the places just outside it."""
    return {"low_day": since, "low_id": 0, "high_day": until + 1, "high_id": 0, "until": until}


def _conditions(given: _Given) -> list[sa.ColumnElement[bool]]:
    """Returns conditions on `listings` that together pick the games that pass, each game once.

    Each can be read in order from one index, so a search for a player has one for each colour.
    """
    row, place = listings.c, sa.tuple_(listings.c.day, listings.c.game_id)
    shared = [
        place > sa.tuple_(sa.bindparam("low_day"), sa.bindparam("low_id")),
        place < sa.tuple_(sa.bindparam("high_day"), sa.bindparam("high_id")),
        row.last_day <= sa.bindparam("until"),  # a partly known date passes only if all of its days do
        *(row[name] == sa.bindparam(name) for name in (*_CATEGORIES, "tournament") if name in given),
    ]
    if "players" in given:
        first, *second = (_plays(side, given) for side in Side if f"as_{side.name}" in given)
        return [sa.and_(first, *shared), *(sa.and_(each, ~first, *shared) for each in second)]
    if "tournament" not in given and not given.isdisjoint(_CATEGORIES):
        # The index of categories is in order of days only once all its first columns are named.
        free = [name for name in _CATEGORIES if name not in given]
        shared += [row[name].in_([sa.literal(each) for each in _CATEGORIES[name]]) for name in free]
    return [sa.and_(*shared)]


def _plays(side: Side, given: _Given) -> sa.ColumnElement[bool]:
    """Returns the condition that a wanted player has this side, with the wanted opponent and outcome."""
    keys = listings.c.white_key, listings.c.black_key
    own, other = keys[side], keys[side.other]
    condition: sa.ColumnElement[bool] = own.in_(sa.bindparam("players"))
    if "opponents" in given:
        condition &= other.in_(sa.bindparam("opponents")) & (other != own)
    if (result := f"result_as_{side.name}") in given:
        condition &= listings.c.result == sa.bindparam(result)
    return condition


# Counts


def count(db: sa.Connection, chosen: Selection) -> int:
    """Returns how many games pass.

    A player's or a tournament's games are counted in their index. Other searches can hold most of the
    archive, so their whole months are added up from `monthly_counts`.
    """
    if (values := _values(chosen)) is None:
        return 0
    since, until = values["low_day"], values["until"]
    start = month_around(since - 1)[1] + 1 if since > _UNKNOWN_DAY else since
    end = month_around(until + 1)[0] - 1 if until < _LAST_DAY else until
    if chosen.named or chosen.wanted.tournament or start > end:
        return _count_rows(db, values)
    months = values | _days(start, end)
    total: int = db.scalar(_sum_of_months(frozenset(months)), months) or 0
    if chosen.wanted.status in (None, Status.RUNNING):  # `monthly_counts` leaves these out
        total += _count_rows(db, months | {"status": Status.RUNNING})
    odd_days = [(first, last) for first, last in ((since, start - 1), (end + 1, until)) if first <= last]
    return total + sum(_count_rows(db, values | _days(*span)) for span in odd_days)


def count_of_namesakes(db: sa.Connection, chosen: Selection) -> int:
    """Returns how many imported games are left out only because a name in the filter is an account's."""
    if chosen.wanted.imported is None and any(each.has_namesake for each in chosen.named.values()):
        return count(db, resolve(db, replace(chosen.wanted, imported=True)))
    return 0


def _count_rows(db: sa.Connection, values: _Values) -> int:
    return sum(db.scalars(_count_query(frozenset(values)), values).all())


@cache
def _count_query(given: _Given) -> sa.Executable:
    return sa.union_all(*(sa.select(sa.func.count()).where(each) for each in _conditions(given)))


@cache
def _sum_of_months(given: _Given) -> sa.Select[Any]:
    row = monthly_counts.c
    return sa.select(sa.func.sum(row.games)).where(
        row.first_day.between(sa.bindparam("low_day"), sa.bindparam("until")),
        row.last_day <= sa.bindparam("until"),
        *(row[name] == sa.bindparam(name) for name in _CATEGORIES if name in given),
    )


# Lists


def page(
    db: sa.Connection, chosen: Selection, limit: int, beside: int | None = None, newer: bool = False
) -> list[GameSummary]:
    """Returns up to `limit` of the games that pass, the latest to have started first.

    With `beside`, they are the ones just older than the game with that number, or just `newer`.
    """
    if (values := _values(chosen)) is None:
        return []
    if beside is not None:
        if (day := db.scalar(_DAY_OF, {"number": beside})) is None:
            return []
        if newer and day >= values["low_day"]:
            values |= {"low_day": day, "low_id": beside}
        elif not newer and day < values["high_day"]:
            values |= {"high_day": day, "high_id": beside}
    rows = db.execute(_page_query(frozenset(values), newer), values | {"limit": limit}).all()
    return list(map(GameSummary._make, reversed(rows) if newer else rows))


@cache
def _page_query(given: _Given, rising: bool) -> sa.Executable:
    def first_of(query: sa.Select[*tuple[Any, ...]]) -> sa.Select[*tuple[Any, ...]]:
        place = query.selected_columns.day, query.selected_columns.game_id
        order = [each.asc() if rising else each.desc() for each in place]
        return query.order_by(*order).limit(sa.bindparam("limit", type_=sa.Integer))

    if given.isdisjoint({"players", *_CATEGORIES}):
        return first_of(SUMMARIES.where(*_conditions(given)))
    # Several parts of an index are read, so the page is chosen there before any whole row is fetched.
    places = [first_of(sa.select(*listings.c["day", "game_id"]).where(each)) for each in _conditions(given)]
    merged = sa.union_all(*(each.subquery().select() for each in places)).subquery()
    nearest = first_of(merged.select()).subquery()
    its_row = (listings.c.day == nearest.c.day) & (listings.c.game_id == nearest.c.game_id)
    return first_of(SUMMARIES.join(nearest, its_row))


def newest(db: sa.Connection, wanted: Filter, limit: int) -> list[StoredGame]:
    """Returns the games that pass and started last, the latest first."""
    return stored_games(db, [each.id for each in page(db, resolve(db, wanted), limit)])


def last_finished(
    db: sa.Connection, limit: int, variant: str | None = None, player: Player | None = None
) -> list[StoredGame]:
    """Returns the games that ended here most recently, the latest first. Imported games are left out."""
    latest = sa.select(*results.c["ended_at", "game_id"]).filter_by(
        holder=player_key(player) if player else EVERYONE
    )
    latest = latest.order_by(results.c.ended_at.desc(), results.c.game_id.desc()).limit(limit)
    variants = [variant] if variant else notation.GAMES
    rows = [tuple(row) for name in variants for row in db.execute(latest.filter_by(variant=name))]
    return stored_games(db, [number for _, number in sorted(rows, reverse=True)[:limit]])


def stored_games(db: sa.Connection, numbers: list[int]) -> list[StoredGame]:
    """Loads the games with these numbers, in the order given."""
    rows = db.execute(_STORED, {"numbers": numbers}).all() if numbers else []
    found = {each.id: each for each in map(load, rows)}
    return [found[number] for number in numbers]


# Exports


def numbers(db: sa.Connection, wanted: Filter) -> "array[int]":
    """Returns the numbers of all the games that pass, lowest first. They take four bytes each."""
    if (values := _values(resolve(db, wanted))) is None:
        return array("i")
    query = _numbers_query(frozenset(values)).order_by("game_id")
    return array("i", db.scalars(query, values, execution_options={"yield_per": 1000}))


def version(db: sa.Connection, wanted: Filter) -> str:
    """Returns a hash of the games that pass, for an ETag. A new game, revision or name changes it."""
    digest = sha256()
    if (values := _values(resolve(db, wanted))) is not None:
        totals = sa.select(sa.func.count(), sa.func.sum(games.c.id), sa.func.sum(games.c.revision))
        totals = totals.where(games.c.id.in_(_numbers_query(frozenset(values))))
        digest.update(repr(tuple(db.execute(totals, values).one())).encode())
    all_names = sa.select(players.c.name).order_by(players.c.id)
    for name in db.scalars(all_names, execution_options={"yield_per": 1000}):
        digest.update(f"{name}\n".encode())
    return digest.hexdigest()


def _numbers_query(given: _Given) -> sa.CompoundSelect[Any]:
    return sa.union_all(*(sa.select(listings.c.game_id).where(each) for each in _conditions(given)))
