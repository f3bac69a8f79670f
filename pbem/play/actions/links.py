"""Actions for a mail's link to the site: playing one turn, or answering the offer that the mail showed."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pbem.db import Connection
from pbem.play.accounts import mailboxes
from pbem.play.accounts.players import Player
from pbem.play.actions import playing
from pbem.play.actions.announcing import Requester
from pbem.play.actions.unit_of_work import Setup, UnitOfWork
from pbem.play.events import Refusal
from pbem.play.games.refusals import OutdatedMail
from pbem.play.queues import inbox, tokens
from pbem.play.queues.keys import Key, Scope


@dataclass(frozen=True)
class Holder:
    """The player whom a mail went to, with that mail's key and what it showed of one game."""

    player: Player
    key: Key
    scope: Scope
    may_act: bool  # through the link. Replying by mail does not depend on this


def holder_of_key(db: Connection, key: Key, game_id: int) -> Holder | None:
    """Returns the player who was sent a key, or None if its mail did not show them that game as a player."""
    mailbox, scope = mailboxes.get(db, key.address), key.scope.of_game(game_id)
    if mailbox.owner is None or scope is None:
        return None
    may_act = key.link_secret is not None and mailbox.wants_links and not mailbox.is_banned
    return Holder(mailbox.owner, key, scope, may_act)


def holder_of_token(db: Connection, token: str, game_id: int) -> Holder | None:
    """Returns the player whom a link's token lets act in a game, or None if it is not valid for that.

    It waits for any mail from that player that is being handled.
    """
    if found := tokens.find_link(db, token):
        mailboxes.lock(db, found[0].address)
        found = tokens.find_link(db, token)  # that mail may have been `links off`
    holder = holder_of_key(db, found[0], game_id) if found and found[1].game_id == game_id else None
    return holder if holder and holder.may_act else None


class Queued(NamedTuple):
    """The outcome for a link that must wait behind its game's earlier mail."""

    command: str  # that a reply to the link's mail would have, to do the same


def play_turn(
    db: Connection, setup: Setup, holder: Holder, text: str, now: datetime
) -> Refusal | Queued | None:
    return _act(db, setup, holder, now, lambda work: f"move {playing.play_turn(work, text)}")


def answer_offer(
    db: Connection, setup: Setup, holder: Holder, accepts: bool, now: datetime
) -> Refusal | Queued | None:
    def answer(work: UnitOfWork) -> str:
        (playing.accept_offer if accepts else playing.decline_offer)(work)
        return "accept" if accepts else "decline"

    return _act(db, setup, holder, now, answer)


def _act(
    db: Connection, setup: Setup, holder: Holder, now: datetime, action: Callable[[UnitOfWork], str]
) -> Refusal | Queued | None:
    """Runs an action for a link's holder, and queues its mail. The action returns its command in exact form.

    While earlier mail for the game waits, it is only tried out. A refusal is returned and not raised, because
    what came before it must be committed: the game may have ended on time.
    """
    requester = Requester(holder.key.address, holder.player.name, now, message_id=None, has_key=True)
    work = UnitOfWork(db, setup, now, player=holder.player, requester=requester)
    work.act_on(holder.scope, holder.key.id)
    # Unlike a reply, a link may not act again after its own turn.
    if work.is_outdated:
        return OutdatedMail()
    must_wait = work.game is not None and inbox.has_waiting_for(db, work.game.id)
    try:
        with work.attempt(keep=not must_wait):
            command = action(work)
    except Refusal as refusal:
        return refusal
    if must_wait:
        return Queued(command)
    work.announce()
    return None
