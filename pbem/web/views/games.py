"""The archive's list of games."""

from flask import Blueprint, abort, request

from notation.messages import msg
from pbem.play.archive import filters
from pbem.store.archive import listing, scores
from pbem.web.context import site
from pbem.web.parameters import number_parameter
from pbem.web.templating import render

PAGE_SIZE = 40

blueprint = Blueprint("games", __name__)


@blueprint.get("/games")
def archive() -> str:
    wanted = filters.read_filter(request.args)
    before, after = number_parameter("before"), number_parameter("after")
    if before is not None and after is not None:
        # Translators: "before" and "after" are the names of parameters, and stay as they are.
        abort(400, msg("Give before or after, and not both."))
    goes_back = after is not None
    with site().database.read() as db:
        chosen = listing.resolve(db, wanted)
        found = listing.page(db, chosen, PAGE_SIZE + 1, after if goes_back else before, newer=goes_back)
        score = scores.against(db, *chosen.players) if len(chosen.players) == 2 else None
    has_more, asked = len(found) > PAGE_SIZE, request.args.to_dict()
    return render(
        "games.html",
        games=found[-PAGE_SIZE:] if goes_back else found[:PAGE_SIZE],
        has_older=goes_back or has_more,
        has_newer=has_more if goes_back else before is not None,
        given={name: asked[name] for name in filters.NAMES if asked.get(name)},
        pair=chosen.players,
        score=score,
    )
