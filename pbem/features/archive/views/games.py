"""Lists of games: the archive's page, and the newest for the front page."""

from typing import Any

from flask import Blueprint, request

from notation import Picture
from notation.messages import msg
from pbem.db import Connection
from pbem.features.archive import exporting, filters, listing, scores
from pbem.features.archive.listing import Filter
from pbem.play.events import Refusal
from pbem.play.games import records
from pbem.play.games.games import Status, StoredGame
from pbem.web.context import site
from pbem.web.parameters import noting_faults, number_parameter
from pbem.web.templating import render

PAGE_SIZE = 40
_LIVE_GAMES, _RESULTS = 6, 8

blueprint = Blueprint("games", __name__, static_folder="static", static_url_path="/static/archive")


@blueprint.get("/games")
def archive() -> tuple[str, int]:
    """Shows a page of the games that pass the filters. A bad filter is explained, and the form kept."""
    asked = request.args.to_dict()
    given = {name: asked[name] for name in filters.NAMES if asked.get(name)}
    with noting_faults() as faults:
        before, after = number_parameter("before"), number_parameter("after")
    if before is not None and after is not None:
        # Translators: "before" and "after" are the names of parameters, and stay as they are.
        faults.append(msg("Give before or after, and not both."))
    try:
        wanted = filters.read_filter(given)
    except Refusal as refusal:
        faults.append(refusal.explain())
    if faults:
        return render("archive/games.html", given=given, faults=faults, chosen=None), 400
    return render("archive/games.html", given=given, **_found(wanted, before, after)), 200


def _found(wanted: Filter, before: int | None, after: int | None) -> dict[str, Any]:
    """Returns the template's values for the page of games before or after a game's number."""
    goes_back = after is not None
    with site().database.read() as db:
        chosen = listing.resolve(db, wanted)
        found = listing.page(db, chosen, PAGE_SIZE + 1, after if goes_back else before, newer=goes_back)
        has_more, games = len(found) > PAGE_SIZE, found[-PAGE_SIZE:] if goes_back else found[:PAGE_SIZE]
        namesakes = listing.count_of_namesakes(db, chosen)
        return {
            "chosen": chosen,
            "total": listing.count(db, chosen),
            "games": games,
            "turn_statuses": exporting.of_listed(db, games, site().clock()),
            "has_older": goes_back or has_more,
            "has_newer": has_more if goes_back else before is not None,
            "score": scores.against(db, *chosen.players) if len(chosen.players) == 2 else None,
            "namesakes": namesakes and filters.namesakes(namesakes),
            "whom_it_means": filters.whom_it_means,
        }


def live_games(db: Connection) -> list[tuple[StoredGame, Picture]]:
    """Returns the newest running games, each with a picture of its board."""
    running = listing.newest(db, Filter(status=Status.RUNNING), _LIVE_GAMES)
    last_turns = [records.last_turn(db, game) for game in running]
    return [
        (game, game.position.picture(last=last[1] if last else None))
        for game, last in zip(running, last_turns, strict=True)
    ]


def recent_results(db: Connection) -> list[StoredGame]:
    """Returns the games that ended here last, and imported ones if those are too few."""
    finished = listing.last_finished(db, _RESULTS)
    imported = Filter(status=Status.FINISHED, imported=True)
    return finished + listing.newest(db, imported, _RESULTS - len(finished))
