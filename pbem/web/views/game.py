"""One game's page."""

from flask import Blueprint

from pbem.messages import game_status
from pbem.play.game_status import GameStatus
from pbem.play.study import reviews
from pbem.play.time import clocks
from pbem.store.archive import openings
from pbem.web.context import site
from pbem.web.parameters import load_game
from pbem.web.reviews import ShownReview, annotated_replay
from pbem.web.templating import render

blueprint = Blueprint("game", __name__)


@blueprint.get("/games/<int:number>")
def game(number: int) -> tuple[str, int]:
    with site().database.peek() as db:
        found, stored = load_game(db, number)
        review, deadline = reviews.stored(db, found), None
        if clocks.allowance(found) is not None:
            deadline = game_status.deadline(GameStatus(db, found, site().clock()).summary(None))
    replay = annotated_replay(found, stored, review)
    page = render(
        "game.html",
        game=found,
        replay=replay,
        deadline=deadline,
        is_reviewable=reviews.is_reviewable(found),
        review=review and ShownReview(review, found.variant),
        deepest_ply=openings.DEEPEST_PLY,
    )
    return page, 200
