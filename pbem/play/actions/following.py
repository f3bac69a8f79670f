"""Actions that show games: your own, and other people's."""

from datetime import datetime

from pbem.play import letters, notices
from pbem.play.actions.announcing import Showing
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Exported, Missed, Overview, ShownToWatcher, WatchingChanged
from pbem.play.game_status import GameStatus, GameSummary, running_games
from pbem.play.letters import Letter
from pbem.play.notices import Notice
from pbem.play.people import quotas
from pbem.play.refusals import (
    Limit,
    LimitReached,
    NoSuchGame,
    NothingToExport,
    NotWatching,
    NotYourGame,
    WatchingEndedGame,
    WatchingOwnGame,
)
from pbem.play.time import vacations
from pbem.store import Connection
from pbem.store.mail import mailboxes, outbox
from pbem.store.play import games, invitations, ratings, seeks, watchers
from pbem.store.play.games import StoredGame
from pbem.store.play.players import Player

MOST_WATCHED = 50
MOST_EXPORTED = 2000


def show(work: UnitOfWork, number: int) -> tuple[StoredGame, Showing]:
    """Have the answer show one of the player's games as it stands, with a fresh key."""
    work.settle()
    game = work.lock(number).game
    if work.known_player not in (game.white, game.black):
        raise NotYourGame(number)
    return game, work.answer.show(number)


def summary(work: UnitOfWork, number: int) -> GameSummary:
    """One of the player's games, for a mail that shows no board."""
    locked = work.lock(number)
    if work.known_player not in (locked.game.white, locked.game.black):
        raise NotYourGame(number)
    return locked.summary(locked.game.side_of(work.player))


def list_games(work: UnitOfWork) -> None:
    work.settle()
    db, player, now = work.db, work.player, work.now
    resends = not work.is_muted and quotas.RESENDS.take(db, str(player.id), now)
    overview = Overview(
        player.name,
        running_games(db, player, now),
        ratings.of(db, player),
        [seek.terms for seek in seeks.waiting(db, player)],
        [invitation.terms for invitation in invitations.sent_by(db, player)],
        watchers.watched_by(db, player),
        vacations.days_left(db, player, now),
        resends,
    )
    work.tell(overview)
    if resends:
        resend_turns(db, player, now)


def resend_turns(db: Connection, player: Player, now: datetime) -> None:
    """Send again each game that waits for a player's turn, and each that has news which was held for them."""
    held, others = notices.by_game(map(notices.load, outbox.take_held(db, player)))
    waiting = [each.game.id for each in running_games(db, player, now) if each.waits_for_reader]
    missed = {number: held.get(number, []) for number in (*waiting, *held)}
    to = mailboxes.of_player(db, player)
    again = [Letter(to, notice) for notice in others]
    for game in filter(None, (games.get(db, number) for number in missed)):
        (view,) = GameStatus(db, game, now).views(
            game.side_of(player) if player in (game.white, game.black) else None
        )
        notice = notices.of_game(view, missed[game.id])
        notice.events[:0] = [Missed()] if notice.events else []
        again.append(Letter(to, notice, [] if notice.events else [quotas.ANSWERS]))
    letters.queue(db, again, now)


def export(work: UnitOfWork, number: int | None) -> None:
    """Attach one game's record to the answer, or all of the player's."""
    wanted = [_find(work, number).id] if number is not None else games.ids_of(work.db, work.player)
    if not wanted:
        raise NothingToExport
    notice = work.answer.notice
    notice.exports = list(dict.fromkeys(notice.exports + wanted))[-MOST_EXPORTED:]
    notice.events = [event for event in notice.events if not isinstance(event, Exported)]
    work.tell(Exported(len(notice.exports), has_older=len(wanted) > MOST_EXPORTED))


def watch(work: UnitOfWork, number: int) -> None:
    db, game, player = work.db, _find(work, number), work.player
    if player in (game.white, game.black):
        raise WatchingOwnGame(number)
    if not game.is_running:
        raise WatchingEndedGame(number)
    if len(watchers.watched_by(db, player)) >= MOST_WATCHED:
        raise LimitReached(Limit.WATCHED_GAMES, MOST_WATCHED)
    watchers.add(db, number, player)
    work.tell(WatchingChanged(number, is_on=True))
    if not work.is_muted:
        (view,) = GameStatus(db, game, work.now).views(None)
        board = Notice(events=[ShownToWatcher()], view=view)
        letters.queue(db, [Letter(mailboxes.of_player(db, player), board, [quotas.ANSWERS])], work.now)


def unwatch(work: UnitOfWork, number: int) -> None:
    if not watchers.remove(work.db, _find(work, number).id, work.player):
        raise NotWatching(number)
    work.tell(WatchingChanged(number, is_on=False))


def _find(work: UnitOfWork, number: int) -> StoredGame:
    game = games.get(work.db, number)
    if game is None:
        raise NoSuchGame(number)
    return game
