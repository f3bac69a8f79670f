"""Gathers the news that a player has not been sent, to tell it with their games as those stand now."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from pbem.play.accounts.players import Player
from pbem.play.games import games
from pbem.play.games.events import GameEvent, OfferMade
from pbem.play.games.games import StoredGame
from pbem.play.notices import notices
from pbem.play.notices.game_status import GameStatus, GameSummary, by_urgency
from pbem.play.notices.notices import Notice
from pbem.play.queues import outbox
from pbem.play.queues.keys import KEYS
from pbem.play.queues.outbox import OUTBOX, State


def games_to_show(db: sa.Connection, player: Player, running: Sequence[GameSummary]) -> list[int]:
    """Returns the games that wait for a player's turn or answer, by urgency, and then those with news."""
    waiting = [each.game.id for each in running if _waits_for(player, each.game)]
    return list(dict.fromkeys([*waiting, *outbox.games_with_held_news(db, player)]))


def take(
    db: sa.Connection,
    player: Player,
    now: datetime,
    numbers: Sequence[int] | None = None,
    earlier: Sequence[Notice] = (),
) -> list[Notice]:
    """Removes the news that was held for a player, and returns it as notices of how things stand now.

    There is one for each game that has news or waits for the player's turn or answer, by urgency, and then
    the news of no game. With `numbers`, other games are left. `earlier` is other news to take in.
    """
    held = [*earlier, *map(notices.load, outbox.take_held(db, player, numbers))]
    found = games.running(db, player) if numbers is None else (games.get(db, each) for each in numbers)
    known = {game.id: game for game in found if game}
    missed: dict[int, list[GameEvent]] = {game.id: [] for game in known.values() if _waits_for(player, game)}
    for notice in held:
        if notice.view and (events := [each for each in notice.events if isinstance(each, GameEvent)]):
            missed.setdefault(notice.view.game.id, []).extend(events)
    present = filter(None, (known.get(number) or games.get(db, number) for number in missed))
    views = sorted(
        (GameStatus(db, game, now).views(game.seat_of(player))[0] for game in present), key=by_urgency
    )
    of_games = [notices.of_game(view, _still_news(missed[view.game.id], view.game)) for view in views]
    return of_games + [notice for notice in held if not notice.view]


def _waits_for(player: Player, game: StoredGame) -> bool:
    side = game.seat_of(player)
    return game.is_running and side is not None and (game.to_move == player or bool(game.offer_for(side)))


def withdraw(db: sa.Connection, player: Player, kind: str, now: datetime) -> list[Notice]:
    """Drops a player's waiting mails of one kind, for a newer one to replace, and returns their parts."""
    theirs = (
        sa.select(OUTBOX.c.id)
        .join(KEYS)
        .where(OUTBOX.c.state == State.WAITING, KEYS.c.player_id == player.id)
    )
    unsent = theirs.where(OUTBOX.c.notice["kind"].as_string() == kind).order_by(OUTBOX.c.id)
    parts: list[Notice] = []
    for number in db.scalars(unsent.with_for_update(skip_locked=True, of=OUTBOX)).all():
        mail = outbox.get(db, number)
        outbox.record_attempt(db, mail, State.DROPPED, now, "a newer mail has taken its place", now)
        parts += notices.load(mail.notice).parts
    return parts


def _still_news(events: Sequence[GameEvent], game: StoredGame) -> list[GameEvent]:
    """Returns the events without those that make an offer which no longer stands."""
    standing = (game.offer, game.offered_by)
    return [each for each in events if not isinstance(each, OfferMade) or (each.offer, each.side) == standing]
