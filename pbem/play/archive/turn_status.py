"""Works out whose turn it is in running games, and by when, for the archive's lists and its JSON."""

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
from pbem.store.archive.listing import Filter, GameSummary
from pbem.store.archive.movetexts import Movetext
from pbem.store.play import pauses
from pbem.store.play.games import Status, StoredGame

_BATCH = 200


class TurnStatus(NamedTuple):
    """The side to move in a running game, and when its time runs out."""

    side: Side
    deadline: datetime | None  # the one that the player's mail gives


def of(db: Connection, running: Sequence[StoredGame], now: datetime) -> dict[int, TurnStatus]:
    """Returns the side to move and the deadline of each game, by game number, in at most two queries."""
    allowed = {game.id: time for game in running if (time := clocks.allowance(game)) is not None}
    timed = [game for game in running if game.id in allowed]
    stops = pauses.of_sides_to_move(db, timed, now) if timed else {}
    deadlines = {
        game.id: clocks.Stopwatch(game.updated_at, stops[game.id], now).when_spent(allowed[game.id])
        for game in timed
    }
    return {game.id: TurnStatus(game.position.side, deadlines.get(game.id)) for game in running}


def of_listed(db: Connection, listed: Sequence[GameSummary], now: datetime) -> dict[int, TurnStatus]:
    """Returns the side to move and the deadline of each running game in a list, by game number."""
    running = [game.id for game in listed if game.status == Status.RUNNING]
    return of(db, listing.stored_games(db, running), now)


def version(db: Connection, wanted: Filter, now: datetime) -> str:
    """Returns a hash of the deadlines of the games that pass, for an ETag.

    A vacation moves a deadline without changing its game, so `listing.version` would miss it.
    """
    digest = sha256()
    if wanted.status in (None, Status.RUNNING):
        numbers = listing.numbers(db, replace(wanted, status=Status.RUNNING))
        for first in range(0, len(numbers), _BATCH):
            digest.update(
                repr(of(db, listing.stored_games(db, list(numbers[first : first + _BATCH])), now)).encode()
            )
    return digest.hexdigest()


def as_json(database: Database, game: StoredGame, stored: Movetext, site_url: str, now: datetime) -> str:
    """Returns a game's record as one line of JSON. A running game's also has `to_move` and `deadline`."""
    fields = records.read(game, stored, site_url).to_dict()
    if game.is_running:
        with database.read() as db:
            side, deadline = of(db, [game], now)[game.id]
        fields |= {"to_move": side.name.lower(), "deadline": deadline and f"{deadline:%Y-%m-%dT%H:%M:%SZ}"}
    return f"{json.dumps(fields, ensure_ascii=False)}\n"


def export_json(database: Database, wanted: Filter, site_url: str, clock: Clock) -> Iterator[str]:
    """Yields a line of JSON for each game that passes, lowest number first."""
    games = records.stored_games(database, wanted)
    return (as_json(database, game, stored, site_url, clock()) for game, stored in games)
