"""The job that rates games again after a correction, and then tells its players their ratings."""

import sqlalchemy as sa

import notation
from notation.messages import msg
from pbem.play import jobs
from pbem.play.accounts import mailboxes, players
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Event
from pbem.play.games import ratings
from pbem.play.games.ratings import AWAITED_RATINGS
from pbem.play.notices import post
from pbem.play.notices.notices import Notice
from pbem.play.notices.post import Outgoing
from pbem.play.report import Report


class RatingCorrected(Event):
    variant: str
    before: str
    after: str

    def report(self) -> Report:
        told = msg(
            "The ratings have been worked out again, because a result of yours was changed. "
            "Your {game} rating was {before} before that, and is now {after}.",
            game=notation.GAMES[self.variant].title,
            before=self.before,
            after=self.after,
        )
        return Report([told], msg("Your rating"))


def take_step(work: UnitOfWork, number: int) -> None:
    """Rates a few games again, or once that is done tells one player. Schedules the next step."""
    if ratings.rate_next(work.db) or _tell_next(work):
        jobs.schedule(work.db, ratings.JOB, number, work.now)


def _tell_next(work: UnitOfWork) -> bool:
    """Mails their rating to one player who waits for it. Returns False if nobody does."""
    db = work.db
    awaited = db.execute(sa.select(AWAITED_RATINGS).order_by(*AWAITED_RATINGS.primary_key).limit(1)).first()
    if awaited is None:
        return False
    player_id, variant, before = awaited
    db.execute(AWAITED_RATINGS.delete().filter_by(player_id=player_id, variant=variant))
    player = players.get(db, player_id)
    notice = Notice(events=[RatingCorrected(variant, before, str(ratings.get(db, player, variant)))])
    post.queue(db, [Outgoing(mailboxes.of_player(db, player), notice, can_wait=True)], work.now)
    return True
