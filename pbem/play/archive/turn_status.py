"""Whose turn it is in running games, and by when, for the archive's lists and its JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from notation import Side
from pbem.clock import Clock
from pbem.play.archive import records
from pbem.play.time import clocks
from pbem.store import Connection, Database
from pbem.store.archive import listing
from pbem.store.archive.entries import Entry
from pbem.store.archive.listing import Filter
from pbem.store.archive.movetexts import Movetext
from pbem.store.play import pauses
from pbem.store.play.games import Status, StoredGame

_BATCH = 200


class TurnStatus(NamedTuple):
    side: Side
    deadline: datetime | None  # the one that the player's mail gives


def of(db: Connection, running: Sequence[StoredGame], now: datetime) -> dict[int, TurnStatus]:
    """By the game's number. It takes two queries, however many they are."""
    allowed = {game.id: time for game in running if (time := clocks.allowance(game)) is not None}
    timed = [game for game in running if game.id in allowed]
    stops = pauses.of_sides_to_move(db, timed, now) if timed else {}
    deadlines = {
        game.id: clocks.Stopwatch(game.updated_at, stops[game.id], now).when_spent(allowed[game.id])
        for game in timed
    }
    return {game.id: TurnStatus(game.position.side, deadlines.get(game.id)) for game in running}


def of_listed(db: Connection, entries: Sequence[Entry], now: datetime) -> dict[int, TurnStatus]:
    return of(db, listing.whole(db, [entry.id for entry in entries if entry.status == Status.RUNNING]), now)


def version(db: Connection, wanted: Filter, now: datetime) -> str:
    """Changes with any deadline of the games that pass. A vacation moves one, and changes no game."""
    digest = sha256()
    if wanted.status in (None, Status.RUNNING):
        numbers = listing.numbers(db, replace(wanted, status=Status.RUNNING))
        for first in range(0, len(numbers), _BATCH):
            digest.update(
                repr(of(db, listing.whole(db, list(numbers[first : first + _BATCH])), now)).encode()
            )
    return digest.hexdigest()


def as_json(database: Database, game: StoredGame, stored: Movetext, site_url: str, now: datetime) -> str:
    """The record on one line. A running game's also has `to_move` and `deadline`."""
    fields = records.read(game, stored, site_url).to_dict()
    if game.is_running:
        with database.read() as db:
            side, deadline = of(db, [game], now)[game.id]
        fields |= {"to_move": side.name.lower(), "deadline": deadline and f"{deadline:%Y-%m-%dT%H:%M:%SZ}"}
    return f"{json.dumps(fields, ensure_ascii=False)}\n"


def export_json(database: Database, wanted: Filter, site_url: str, clock: Clock) -> Iterator[str]:
    games = records.stored_games(database, wanted)
    return (as_json(database, game, stored, site_url, clock()) for game, stored in games)
