"""One game's page."""

from flask import Blueprint

from pbem.play.archive import records
from pbem.store.archive import openings
from pbem.web.parameters import read_game
from pbem.web.replay import Replay
from pbem.web.templating import render

blueprint = Blueprint("game", __name__)


@blueprint.get("/games/<int:number>")
def game(number: int) -> str:
    found, stored = read_game(number)
    replay = Replay(records.skim(found, stored), found.previous_fen)
    return render("game.html", game=found, replay=replay, deepest_ply=openings.DEEPEST_PLY)
