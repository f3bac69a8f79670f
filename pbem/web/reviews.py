"""A game's review on the site: in its replay, as a graph, and as a record to download."""

from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from flask import request
from werkzeug.exceptions import ServiceUnavailable

import notation
from notation import Side
from notation.engine.judge import SURE
from notation.engine.review import Grade, Review
from notation.messages import Message, msg
from pbem.messages import reviews as words
from pbem.play.archive import records
from pbem.play.study import reviews
from pbem.play.study.review_process import Played, ReviewError, ReviewProcess
from pbem.store.archive.movetexts import Movetext
from pbem.store.play.games import StoredGame
from pbem.web.context import site
from pbem.web.replay import Replay

_LONGEST_WAIT_SECONDS = 120
_MOST_COLUMNS = 150
_one_at_a_time = Lock()


class ShownMark(NamedTuple):
    ply: int
    side: Side
    grade: Grade
    glyph: str
    turn: str  # with its move number
    verdict: Message
    better: str
    line: int  # the number of the better line in the replay


class ShownReview:
    """A review laid out for its game's page. Places in the graph are percentages of its width and height."""

    def __init__(self, review: Review, variant: str) -> None:
        self._leads, self._plies = review.leads, len(review.leads) - 1
        self.marks = []
        for line, mark in enumerate(review.marks, 1):
            before = notation.position(variant, mark.fen)
            self.marks.append(
                ShownMark(
                    mark.ply,
                    before.side,
                    mark.grade,
                    words.GLYPHS[mark.grade],
                    words.numbered(before, mark.turn),
                    words.verdict(mark),
                    mark.better[0],
                    line,
                )
            )

    def x(self, ply: float) -> float:
        return round(100 * ply / self._plies, 2)

    def y(self, ply: int) -> float:
        """White's lead points up, and a margin keeps the marks inside."""
        return round(50 - 42 * self._leads[ply] / SURE, 1)

    @property
    def curve(self) -> str:
        return " ".join(f"{self.x(ply)},{self.y(ply)}" for ply in range(self._plies + 1))

    def columns(self) -> list[tuple[int, float, float]]:
        """The strips that lead to a ply when tapped: that ply, their left edge and their width."""
        step = self._plies // _MOST_COLUMNS + 1
        return [(ply, self.x(ply - step / 2), self.x(step)) for ply in range(0, self._plies + 1, step)]

    def standing(self, ply: int) -> Message:
        """The graph's value in words."""
        lead = self._leads[ply]
        side = Side(lead < 0).label
        if abs(lead) < SURE // 6:
            return msg("In the computer's opinion the game is about even here.")
        if abs(lead) < SURE * 2 // 3:
            return msg("In the computer's opinion {side} stands better here.", side=side)
        return msg("In the computer's opinion {side} is winning here.", side=side)


def annotated_replay(game: StoredGame, stored: Movetext, review: Review | None) -> Replay:
    record = records.skim(game, stored)
    if review:
        words.annotate(record, review)
    return Replay(record, game.previous_fen)


def replay(game: StoredGame, stored: Movetext) -> Replay:
    """For a picture of a place on the game's page. Only a `line` can be one of the review's."""
    if not request.args.get("line"):
        return annotated_replay(game, stored, None)
    with site().database.peek() as db:
        return annotated_replay(game, stored, reviews.stored(db, game))


def record_text(game: StoredGame, stored: Movetext) -> str:
    """The record with its review. One that is not stored, as for an imported game, is made now."""
    reviews.require_reviewable(game)
    record = records.read(game, stored, site().settings.site_url)
    with site().database.read() as db:
        if not (review := reviews.stored(db, game)):
            reviews.require_no_position_in_play(db, game, record.positions())
    words.annotate(record, review or _review_now(Played.of(record)))
    return str(record)


@lru_cache(maxsize=32)
def _review_now(game: Played) -> Review:
    if not _one_at_a_time.acquire(blocking=False):
        raise ServiceUnavailable(msg("Another game is being reviewed. Try again shortly."), retry_after=10)
    try:
        return ReviewProcess(_LONGEST_WAIT_SECONDS).review(game)
    except ReviewError:
        reason = msg('The review could not be made here. Download the record, and run "pbem review" on it.')
        raise ServiceUnavailable(reason) from None
    finally:
        _one_at_a_time.release()
