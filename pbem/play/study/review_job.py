"""The job that reviews a finished game. It has a thread of its own, and thinks outside any transaction."""

import logging
from collections.abc import Callable
from datetime import timedelta

from notation.engine.review import Review
from pbem.clock import Clock
from pbem.play.actions import reviews as answers
from pbem.play.archive import records
from pbem.play.jobs import JobError, JobRunner
from pbem.play.study import reviews
from pbem.play.study.review_events import PositionInPlay
from pbem.play.study.review_process import Played, ReviewError
from pbem.store import Database
from pbem.store.play import games, jobs
from pbem.store.play import reviews as stored_reviews
from pbem.store.play.jobs import Kind

HANGS_AFTER_SECONDS = 1800  # on a busy machine it gets only the time that is left over
_WAIT_FOR_OTHER_GAME = timedelta(hours=6)

log = logging.getLogger(__name__)


class Reviewer:
    def __init__(self, database: Database, clock: Clock, think: Callable[[Played], Review]) -> None:
        self._database, self._clock, self._think = database, clock, think
        self._jobs = JobRunner(database, clock, {Kind.REVIEW: self._review})
        self._oldest_queued: int | None = None
        self._has_caught_up = False

    def run_next(self) -> bool:
        """False if there is nothing to do."""
        return self._jobs.run_next() or self._queue_older_game()

    def _queue_older_game(self) -> bool:
        """One that ended before there were reviews. They come one by one, so that new games go first."""
        if self._has_caught_up:
            return False
        with self._database.peek() as db:
            number = stored_reviews.newest_without(db, self._oldest_queued)
        if number is not None:
            with self._database.write() as db:
                jobs.schedule(db, Kind.REVIEW, number, self._clock())
        self._oldest_queued, self._has_caught_up = number, number is None
        return number is not None

    def _review(self, number: int) -> None:
        try:
            with self._database.read() as db:
                game = games.get(db, number)
                if not (game and reviews.is_reviewable(game)) or reviews.stored(db, game):
                    return
                played = records.replay(game, games.turns_of(db, game))
                reviews.require_no_position_in_play(db, game, played.positions())
            review = self._think(Played.of(played))
        except PositionInPlay:
            with self._database.write() as db:
                jobs.schedule(db, Kind.REVIEW, number, self._clock() + _WAIT_FOR_OTHER_GAME)
            return
        except ReviewError as error:
            raise JobError(str(error)) from None
        with self._database.write() as db:
            present = games.get(db, number, lock=True)
            # Otherwise it was reopened or corrected meanwhile, and has a new job if it needs one.
            if present and present.revision == game.revision:
                stored_reviews.put(db, present, review.to_dict())
                answers.send_review(db, present, review, self._clock())
                log.info("Game %d was reviewed", number)
