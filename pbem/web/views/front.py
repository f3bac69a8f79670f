"""The front page: how to start, tournaments to join, live games, recent results and open seeks."""

from dataclasses import replace

from flask import Blueprint, current_app

from notation import Picture
from pbem.db import Connection
from pbem.features.archive import listing
from pbem.features.archive.listing import Filter
from pbem.features.tournaments import store
from pbem.play import times
from pbem.play.games import records
from pbem.play.games.games import Status, StoredGame
from pbem.play.matchmaking import seeks
from pbem.play.queues import backlog
from pbem.web.context import site
from pbem.web.practice.mail_client import PLAYERS
from pbem.web.templating import render

_LIVE_GAMES, _RESULTS, _SEEKS, _TOURNAMENTS = 6, 8, 12, 6

blueprint = Blueprint("front", __name__)


@blueprint.get("/")
def front() -> str:
    with site().database.read() as db:
        running = listing.newest(db, Filter(status=Status.RUNNING), _LIVE_GAMES)
        finished = listing.last_finished(db, _RESULTS)
        finished += listing.newest(
            db, Filter(status=Status.FINISHED, imported=True), _RESULTS - len(finished)
        )
        live = [(game, _present_picture(db, game)) for game in running]
        stuck_since = backlog.stuck_since(db, site().clock())
        waiting = seeks.waiting(db, most=_SEEKS)
        joinable = store.joinable(db, most=_TOURNAMENTS)
    return render(
        "front.html",
        stuck_since=stuck_since and times.moment(stuck_since),
        friend=PLAYERS["bo"] if "practice" in current_app.blueprints else "friend@example.net",
        joinable=joinable,
        live=live,
        finished=finished,
        seeks=[(seek, replace(seek.terms, colour=seek.terms.other_colour)) for seek in waiting],
    )


def _present_picture(db: Connection, game: StoredGame) -> Picture:
    last = records.last_turn(db, game)
    return game.position.picture(last=last[1] if last else None)
