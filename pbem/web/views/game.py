"""One game's page."""

from flask import Blueprint, abort

from notation.messages import msg
from pbem.features.archive import openings
from pbem.features.archive.listing import LARGEST_NUMBER
from pbem.features.reviews import store
from pbem.play.clocks import clocks
from pbem.play.games import movetexts
from pbem.play.notices import status_words
from pbem.play.notices.game_status import GameStatus
from pbem.web.context import site
from pbem.web.parameters import noting_faults
from pbem.web.reviews import ShownReview, annotated_replay
from pbem.web.templating import render

blueprint = Blueprint("game", __name__)


@blueprint.get("/games/<int:number>")
def game(number: int) -> tuple[str, int]:
    with site().database.peek() as db:
        row = movetexts.get(db, number) if number <= LARGEST_NUMBER else None
        found, stored = row or abort(404, msg("There is no game {number}.", number=number))
        review, deadline = store.stored(db, found), None
        if clocks.allowance(found) is not None:
            deadline = status_words.deadline(GameStatus(db, found, site().clock()).summary(None))
    is_reviewable = store.is_reviewable(found)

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
