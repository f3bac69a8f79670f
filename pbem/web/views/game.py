"""One game's page."""

from flask import Blueprint, abort

from notation.engine.review import Review
from notation.messages import msg
from pbem.messages import game_status
from pbem.play.game_status import GameStatus
from pbem.play.study import reviews
from pbem.play.time import clocks
from pbem.store.archive import movetexts, openings
from pbem.store.archive.entries import LARGEST_NUMBER
from pbem.web.context import site
from pbem.web.parameters import noting_faults
from pbem.web.reviews import ShownReview, annotated_replay
from pbem.web.templating import render

blueprint = Blueprint("game", __name__)


@blueprint.get("/games/<int:number>")
def game(number: int) -> tuple[str, int]:
    with site().database.peek() as db:
        row = movetexts.get_with_review(db, number) if number <= LARGEST_NUMBER else None
        found, stored, made = row or abort(404, msg("There is no game {number}.", number=number))
        deadline = None
        if clocks.allowance(found) is not None:
            deadline = game_status.deadline(GameStatus(db, found, site().clock()).summary(None))
    is_reviewable = reviews.is_reviewable(found)
    review = Review.from_dict(made) if made and is_reviewable else None
    with noting_faults() as faults:
        replay = annotated_replay(found, stored, review)
    page = render(
        "game.html",
        game=found,
        replay=replay,
        faults=faults,
        deadline=deadline,
        is_reviewable=is_reviewable,
        review=review and ShownReview(review, found.variant),
        deepest_ply=openings.DEEPEST_PLY,
    )
    return page, 400 if faults else 200
