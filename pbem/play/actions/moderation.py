"""The operator's actions on players and games. Those whom they concern are told."""

from dataclasses import replace
from datetime import datetime, timedelta

from notation.messages import msg
from pbem.db import Database, schema, server
from pbem.play.accounts import accounts, mailboxes, players
from pbem.play.accounts.players import Player
from pbem.play.accounts.refusals import AddressFault, BadAddress, PlayerIsBanned
from pbem.play.actions import following, matchmaking
from pbem.play.actions.account import Renamed
from pbem.play.actions.signals import SchemaUpgraded
from pbem.play.actions.unit_of_work import Setup, UnitOfWork
from pbem.play.clocks import pauses
from pbem.play.clocks.pauses import PauseCause
from pbem.play.events import Event
from pbem.play.games import game_writes, games
from pbem.play.games.events import Restored
from pbem.play.games.games import StoredGame
from pbem.play.notices import post, renaming, status_words
from pbem.play.notices.game_status import GameSummary, running_games
from pbem.play.notices.notices import Notice
from pbem.play.queues import delays, keys, outbox
from pbem.play.referee import corrections, time_given, timers
from pbem.play.referee.time_given import NoClockToAddTo
from pbem.play.report import Report


class AddressReplaced(Event):
    name: str
    games: list[GameSummary]

    def report(self) -> Report:
        told = msg("The operator has made this the only address of the player {name}.", name=self.name)
        return Report([told], msg("Your addresses"), status_words.running_games(self.games))


def set_banned(work: UnitOfWork, who: str, is_banned: bool) -> list[str]:
    """Bans or unbans an address or a player, with all that account's addresses, and returns them."""
    db = work.db
    player = players.by_address(db, accounts.checked_address(who)) if "@" in who else accounts.find(db, who)
    addresses = players.addresses_of(db, player) if player else [accounts.checked_address(who)]
    for address in addresses:
        mailboxes.change(db, address, is_banned=is_banned)
        if is_banned:
            outbox.drop_waiting(db, address)
    if player and is_banned:
        matchmaking.withdraw_all(db, player)
        delays.stop_waiting(db, work.now)
    return addresses


def rename(work: UnitOfWork, player: Player, wanted: str) -> str:
    name = accounts.rename(work.db, player, wanted)
    work.renamed(player, name)
    game_writes.forget_subjects(work.db, player)  # the old name may be the very reason
    renaming.rename(work.db, player, name)
    post.tell(work.db, player, work.now, Notice(events=[Renamed(name, by_operator_from=player.name)]))
    return name


def change_address(work: UnitOfWork, player: Player, text: str) -> None:
    """Replaces all of a player's addresses with a new one, for someone who has lost their mailbox.

    The keys in mail to the old ones stop working.
    """
    db, now, address = work.db, work.now, accounts.checked_address(text)
    if players.by_address(db, address) not in (None, player):
        raise BadAddress(address, AddressFault.TAKEN)
    for old in mailboxes.of_player(db, player):
        if old.is_banned:
            raise PlayerIsBanned(player.name)
        keys.bind_to_player(db, old.address, player.id)
        players.remove_address(db, old.address)
    accounts.add_address(db, player, address, now)
    post.tell(db, player, now, Notice(events=[AddressReplaced(player.name, running_games(db, player, now))]))
    following.resend_turns(db, player, now)


def end_game(work: UnitOfWork, number: int, result: str) -> StoredGame:
    """Sets a game's result, or cancels the game with `*`, and returns the game. It may be over already."""
    work.settle()
    locked = work.lock(number)
    corrections.decide(locked, result)
    return locked.game


def reopen_game(work: UnitOfWork, number: int) -> StoredGame:
    work.settle()
    locked = work.lock(number)
    corrections.reopen(locked)
    return locked.game


def give_time(work: UnitOfWork, number: int, player: Player, days: int) -> None:
    """Puts more time on a player's clock in a running game."""
    locked = work.lock(number)
    if (side := locked.game.seat_of(player)) is None:
        raise NoClockToAddTo(player.name, number)
    time_given.give(locked, side, timedelta(days=days))
    timers.wake(work.db, number, work.now)


def announce_restore(work: UnitOfWork) -> None:
    """Gives all clocks the time since the backup, and tells each running game's players where it stands."""
    db, now = work.db, work.now
    last_signs = [*pauses.last_seen(db).values(), outbox.last_queued_at(db)]
    if (since := max(filter(None, last_signs), default=now)) < now:
        pauses.add(db, PauseCause.RESTORE, None, since, now)
    server.put(db, server.LAST_RESTORE, now.isoformat())
    for number in games.running_ids(db):
        # Its turn starts afresh: what the backup lacks may have given the side to move more time.
        locked = work.lock(number)
        pauses.add(db, PauseCause.RESTORE, locked.game.to_move, locked.game.updated_at, now)
        locked.save(replace(locked.game, reminded=0), Restored())


def upgrade(database: Database, setup: Setup, now: datetime) -> None:
    """Brings a database up to the present schema, and lets the features catch up with it."""
    schema.migrate(database, lambda db: UnitOfWork(db, setup, now).signal(SchemaUpgraded()))
