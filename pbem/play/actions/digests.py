"""One mail a day, with each board that waits for its reader and the news that was held for it."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from pbem.play import letters, notices
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import GameEvent, OfferMade
from pbem.play.game_status import GameStatus, GameView, by_urgency
from pbem.play.letters import Letter
from pbem.play.notices import Kind
from pbem.play.time import zones
from pbem.store.mail import mailboxes, outbox
from pbem.store.play import games, jobs, players
from pbem.store.play.players import Player

_MORNING = time(7)


def schedule(work: UnitOfWork, player: Player) -> datetime | None:
    """Set the player's next digest for their next morning, or for never. Returns when that is."""
    mailbox, due_at = next(iter(mailboxes.of_player(work.db, player)), None), None
    if mailbox and mailbox.wants_digest:
        now = work.now.astimezone(zones.load(mailbox.zone))
        due_at = datetime.combine(now.date() + timedelta(days=now.time() >= _MORNING), _MORNING, now.tzinfo)
    jobs.schedule(work.db, jobs.Kind.DIGEST, player.id, due_at)
    return due_at


def send_daily(work: UnitOfWork, player_id: int) -> None:
    if schedule(work, players.get(work.db, player_id)):
        send(work, player_id)


def send(work: UnitOfWork, player_id: int, only_with_news: bool = False) -> None:
    """None is sent if there is nothing to tell, and on a vacation only if there is something new."""
    db, player = work.db, players.get(work.db, player_id)
    to = mailboxes.of_player(db, player)
    if not any(mailbox.takes_mail for mailbox in to):
        return
    missed, others = notices.by_game(map(notices.load, outbox.take_held(db, player)))
    waiting = {game.id: game for game in games.running(db, player) if game.to_move == player}
    views = [
        GameStatus(db, game, work.now).views(
            game.side_of(player) if player in (game.white, game.black) else None
        )[0]
        for game in filter(
            None, (waiting.get(number) or games.get(db, number) for number in {*waiting, *missed})
        )
    ]
    parts = [
        notices.of_game(view, _still_news(missed.get(view.game.id, []), view))
        for view in sorted(views, key=by_urgency)
    ]
    is_away = all(view.clock and view.clock.vacation_end for view in views)
    if missed or others or not (is_away or only_with_news):
        letters.queue(db, [Letter(to, notices.together(Kind.DIGEST, [*parts, *others]))], work.now)


def _still_news(events: Sequence[GameEvent], view: GameView) -> list[GameEvent]:
    """An offer that no longer stands must not seem to."""
    return [each for each in events if not isinstance(each, OfferMade) or each.offer == view.game.offer]
