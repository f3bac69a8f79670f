"""Keeps the archive's derived tables in step with the games."""

from collections.abc import Sequence
from datetime import date
from io import BytesIO
from typing import Any

import sqlalchemy as sa

import notation
from notation import Turn
from pbem.db.dialects import Upsert, hold_lock
from pbem.features.archive import names, openings, scores
from pbem.features.archive.listing import ALL_TIME, EVERYONE, month_around, player_key
from pbem.features.archive.tables import DERIVED, listings, monthly_counts, results
from pbem.play.accounts.players import ANONYMOUS, PLAYERS
from pbem.play.games import games, movetexts
from pbem.play.games.games import GAMES, IMPORTS, Status, StoredGame
from pbem.play.topics import number_of

_ADD_TO_MONTH = Upsert(monthly_counts, adds=["games"])
_PARTIAL_DATE = sa.select(IMPORTS.c.partial_date).where(IMPORTS.c.game_id == sa.bindparam("number"))
_UNLIST = listings.delete().where(listings.c.game_id == sa.bindparam("number")).returning(*listings.c)


def add(db: sa.Connection, game: StoredGame, turns: Sequence[Turn | str] | None = None) -> None:
    """Enters a game in the archive's lists, counts and scores. Giving `turns` spares reading them again."""
    row = _listing(db, game)
    db.execute(listings.insert(), row)
    _count_in_month(db, row, 1)
    if game.is_imported:
        names.add_imported(db, game.white.name)
        names.add_imported(db, game.black.name)
    elif game.status is Status.FINISHED:
        result = {"variant": game.variant, "ended_at": game.updated_at, "game_id": game.id}
        db.execute(results.insert(), [result | {"holder": key} for key in _feeds(game)])
    _count_result(db, game, 1, turns)


def replace(db: sa.Connection, before: StoredGame, after: StoredGame) -> None:
    """Updates the archive for a game that has ended, has been given another result, or goes on after all."""
    for row in db.execute(_UNLIST, {"number": before.id}).all():
        _count_in_month(db, row._asdict(), -1)
    result = results.delete().filter_by(variant=before.variant, ended_at=before.updated_at, game_id=before.id)
    db.execute(result.where(results.c.holder.in_(_feeds(before))))
    _count_result(db, before, -1)
    add(db, after)


def rebuild(db: sa.Connection) -> None:
    """Empties the derived tables and fills them again from the games."""
    for table in DERIVED:
        db.execute(table.delete())
    for number, name in db.execute(sa.select(*PLAYERS.c["id", "name"])).all():
        names.set_account(db, number, None if name == ANONYMOUS else name)
    for game in games.in_order_of(db, GAMES.c.id):
        add(db, game)


def _listing(db: sa.Connection, game: StoredGame) -> dict[str, Any]:
    """Returns a game's row for `listings`."""
    partial_date = None if game.day else db.scalar(_PARTIAL_DATE, {"number": game.id})
    day, last_day = _span(partial_date) if partial_date else (game.started_at.toordinal(),) * 2
    row = {
        "day": day,
        "game_id": game.id,
        "last_day": last_day,
        "partial_date": partial_date,
        "imported": game.is_imported,
        "variant": game.variant,
        "status": game.status,
        "result": game.result,
        "tournament": number_of(game.topic, "tournament"),
        "ply": None if game.is_running else game.ply,
    }
    for side, player in (("white", game.white), ("black", game.black)):
        row[f"{side}_key"] = player_key(player)
        row[f"{side}_id"] = player.id or None
        row[f"imported_{side}"] = None if player.id else player.name
    return row


def _span(partial_date: str) -> tuple[int, int]:
    """Returns the first and the last day of a month such as `2024-07` or a year, as ordinals."""
    year, _, month = partial_date.partition("-")
    first, last = date(int(year), int(month or 1), 1), date(int(year), int(month or 12), 1)
    return first.toordinal(), month_around(last.toordinal())[1]


def _feeds(game: StoredGame) -> set[str]:
    """Returns the keys under which `results` lists a game."""
    return {EVERYONE, player_key(game.white), player_key(game.black)}


def _count_in_month(db: sa.Connection, listing: dict[str, Any], times: int) -> None:
    """Adds a row of `listings` to `monthly_counts`, or with -1 takes it out again.

    A running game is left out, so that starting one never waits for the lock.
    """
    if listing["status"] == Status.RUNNING:
        return
    _lock_counts(db)
    category = {name: listing[name] for name in ("imported", "variant", "status", "result")}
    month = month_around(listing["day"])[0], month_around(listing["last_day"])[1]
    keys = [category | {"first_day": first, "last_day": last} for first, last in (month, ALL_TIME)]
    _ADD_TO_MONTH.run(db, *[key | {"games": times} for key in keys])
    for key in keys if times < 0 else ():
        db.execute(monthly_counts.delete().filter_by(games=0, **key))


def _count_result(
    db: sa.Connection, game: StoredGame, times: int, turns: Sequence[Turn | str] | None = None
) -> None:
    """Adds a finished game to the scores and the openings, or with -1 takes it out again."""
    if game.status is Status.FINISHED:
        _lock_counts(db)
        scores.add(db, game, times)
        openings.add(db, game, _turns(db, game) if turns is None else turns, times)


def _lock_counts(db: sa.Connection) -> None:
    # Transactions that end several games would meet on the counts in any order, and deadlock.
    # A rated game holds this lock already, so a second lock would bring the same danger.
    hold_lock(db, "ratings")


def _turns(db: sa.Connection, game: StoredGame) -> Sequence[Turn | str]:
    stored = movetexts.of(db, game)
    if isinstance(stored, bytes):
        return next(notation.read(BytesIO(stored), on_warning=lambda _: None)).turns
    return stored
