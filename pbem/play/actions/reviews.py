"""Asking for the computer's opinion. Thinking is a job, which sends the answer when it has one."""

from collections.abc import Callable
from datetime import datetime

from notation import Side
from notation.engine.review import Review
from pbem.play import letters
from pbem.play.actions import following
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Event
from pbem.play.game_status import GameStatus, GameView
from pbem.play.letters import Letter
from pbem.play.notices import Notice
from pbem.play.people import quotas
from pbem.play.refusals import GameIsOver, NotYourGame
from pbem.play.study import reviews
from pbem.play.study.review_events import (
    HintMustWait,
    ImportIsNotReviewed,
    NoOpinionWhileRunning,
    ReviewComing,
    TurningPoints,
    TurnSuggested,
)
from pbem.store import Connection
from pbem.store.mail import mailboxes
from pbem.store.play import jobs
from pbem.store.play import reviews as stored_reviews
from pbem.store.play.games import StoredGame
from pbem.store.play.jobs import Kind
from pbem.store.play.players import Player


def review(work: UnitOfWork, number: int) -> None:
    """Of anyone's game. If it is not ready, the answer says so, and it follows."""
    work.settle()
    game = work.lock(number).game
    reviews.require_reviewable(game)
    if game.is_imported:
        raise ImportIsNotReviewed(number)
    side = _side(game, work.player)
    if side is not None:
        following.show(work, number)
    if ready := reviews.stored(work.db, game):
        work.tell(_turning_points(game, ready, side))
        return
    work.tell(ReviewComing(number))
    if not work.is_muted:
        stored_reviews.add_request(work.db, game, work.player)
        jobs.schedule(work.db, Kind.REVIEW, number, game.updated_at)  # so it keeps its place in the queue


def hint(work: UnitOfWork, number: int) -> None:
    work.settle()
    game = work.lock(number).game
    if _side(game, work.player) is None:
        raise NotYourGame(number)
    if not game.is_running:
        raise GameIsOver(number)
    if reviews.is_between_people(game):
        raise NoOpinionWhileRunning(number)
    if game.to_move.is_program:
        following.show(work, number)
        work.tell(HintMustWait())
        return
    reviews.require_no_position_in_play(work.db, game, [game.position])
    work.answer.is_deferred = True
    if not work.is_muted:
        stored_reviews.add_request(work.db, game, work.player)
        jobs.schedule(work.db, Kind.HINT, number, work.now)


def send_review(db: Connection, game: StoredGame, made: Review, now: datetime) -> None:
    """To those who wait for it. The game must be locked."""
    _answer_requests(db, game, now, lambda side: _turning_points(game, made, side))


def send_hint(db: Connection, game: StoredGame, turn: str, now: datetime) -> None:
    """The game must be locked."""
    _answer_requests(db, game, now, lambda _: TurnSuggested(game.variant, game.fen, turn))


def _answer_requests(
    db: Connection, game: StoredGame, now: datetime, answer: Callable[[Side | None], Event]
) -> None:
    to_send = []
    for player in stored_reviews.requesters(db, game):
        side = _side(game, player)
        view: GameView | None = None if side is None else GameStatus(db, game, now).views(side)[0]
        notice = Notice(events=[answer(side)], view=view)
        to_send.append(Letter(mailboxes.of_player(db, player), notice, [quotas.ANSWERS]))
    stored_reviews.drop_requests(db, game)
    letters.queue(db, to_send, now)


def _side(game: StoredGame, player: Player) -> Side | None:
    return game.side_of(player) if player in (game.white, game.black) else None


def _turning_points(game: StoredGame, made: Review, reader: Side | None) -> TurningPoints:
    return TurningPoints(game.id, game.variant, reader or Side.WHITE, made.turning_points())
