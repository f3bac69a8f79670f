"""What the views share: the running site, and the parameters of a request."""

import re
from dataclasses import dataclass

from flask import abort, current_app, request

from notation import Picture, Position, Record, Side
from pbem.clock import Clock
from pbem.play import archive, filters
from pbem.settings import Settings
from pbem.store import Database, games
from pbem.store.games import Game

_LARGEST_NUMBER = 2**31 - 1


@dataclass(frozen=True)
class Site:
    settings: Settings
    database: Database
    clock: Clock


def site() -> Site:
    running: Site = current_app.extensions["pbem"]
    return running


def load_game(number: int) -> tuple[Game, Record]:
    with site().database.read() as db:
        game = games.get(db, number) if number <= _LARGEST_NUMBER else None
        if game is None:
            abort(404, f"There is no game {number}.")
        return game, archive.stored_record(db, game, site().settings.site_url)


@dataclass(frozen=True)
class View:
    """One moment of a game, as `ply` and `side` in the query ask for it."""

    ply: int
    viewer: Side
    position: Position
    picture: Picture
    last_turn: str | None  # in words


def requested_view(record: Record) -> View:
    last_ply = len(record.turns)
    ply = number_parameter("ply", last_ply)
    ply = last_ply if ply is None else ply
    viewer = Side(filters.choice(request.args, "side", ("white", "black")) == "black")
    positions = list(record.positions())
    last = record.turns[ply - 1] if ply else None
    words = positions[ply - 1].describe(last) if last else None
    return View(ply, viewer, positions[ply], positions[ply].picture(viewer, last), words)


def number_parameter(name: str, largest: int = _LARGEST_NUMBER) -> int | None:
    text = request.args.get(name)
    if text and not (re.fullmatch(r"[0-9]{1,10}", text) and int(text) <= largest):
        abort(400, f"{name} must be a whole number from 0 to {largest}.")
    return int(text) if text else None
