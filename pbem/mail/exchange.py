"""One mail's commands at work: who sent them, what they may act on, and the answer so far."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from random import Random

from pbem.play import accounts, news, notices, quotas, reachability
from pbem.play.notices import Kind, Notice
from pbem.play.refusal import Refusal
from pbem.play.turns import Change
from pbem.store import Connection, games, invitations, players
from pbem.store.games import Game
from pbem.store.invitations import Invitation
from pbem.store.keys import Scope
from pbem.store.players import Player


@dataclass(frozen=True)
class Sender:
    """The facts about a mail that hold for all of its commands."""

    db: Connection
    arrived: datetime
    now: datetime
    chance: Random
    own_address: str
    address: str
    display_name: str
    message_id: str | None
    has_key: bool
    is_muted: bool = False  # it has said the same so often that it must be a program

    def answer(
        self, notice: Notice, scope: Scope, *, is_news: bool = False, despite_stop: bool = False
    ) -> None:
        """Queue the answer. News of a game is never limited."""
        is_cheap = notice.kind is Kind.REFUSED or not self.has_key
        if is_news:
            reachability.forget_repeats(self.db, self.address)
        elif self.is_muted:
            return
        quota = quotas.REFUSALS_AND_KEYLESS if is_cheap and not is_news else None
        notice = replace(notice, in_reply_to=self.message_id)
        notices.queue(self.db, self.address, notice, scope, self.now, quota, despite_stop)


@dataclass
class Exchange:
    sender: Sender
    scope: Scope
    key_id: int | None = None
    notice: Notice = field(default_factory=Notice)
    events: list[str] = field(default_factory=list)  # what the opponent is told too
    shows_game: bool = False
    despite_stop: bool = False

    def __post_init__(self) -> None:
        self.db, self.now = self.sender.db, self.sender.now
        game_id, invitation_id = self.scope.game_id, self.scope.invitation_id
        self.invitation = invitations.get(self.db, invitation_id) if invitation_id else None
        if self.invitation and self.invitation.game_id:
            game_id = (
                self.invitation.game_id
            )  # with no revision, so the invitation is an outdated mail of its game
        game = games.get(self.db, game_id) if game_id else None
        self.game = game if game and self.known_player() in (game.white, game.black) else None
        self.is_outdated = self.game is not None and self.scope.revision != self.game.revision
        self.played_last_turn = (
            self.game is not None and self.key_id is not None and self.game.last_turn_key == self.key_id
        )

    @property
    def player(self) -> Player:
        """The sender's account, which is made the first time that a command needs it."""
        return accounts.for_address(self.db, self.sender.address, self.sender.display_name, self.now)

    def require_game(self) -> Game:
        if self.game is None:
            raise Refusal(
                "This game has not begun. Accept the invitation first, and answer the mail that follows."
            )
        self.shows_game = True
        return self.game

    def require_invitation(self) -> Invitation:
        if self.invitation is None:
            raise Refusal(
                "The mail that you answered holds no invitation, so there is nothing to accept or decline."
            )
        return self.invitation

    def record(self, change: Change) -> None:
        self.game, self.shows_game = change.game, True
        self.events += change.events

    def send(self) -> None:
        """Queue the answer, and the opponent's news. Each gets one mail, with the final state."""
        notice, scope = self.notice, Scope()
        if self.game and self.events:
            news.tell_of_game(self.db, self.game.opponent_of(self.player), self.game, self.events, self.now)
            notice.kind = news.kind_for(self.game, self.player)
            notice.paragraphs[:0] = self.events
        if self.game and (self.shows_game or notice.kind is Kind.REFUSED):
            scope = news.show_game(self.db, notice, self.game, self.player)
        elif self.game:
            scope = Scope(self.game.id, self.scope.revision)  # no board was shown, so the key is no fresher
        elif (
            self.invitation and invitations.get(self.db, self.invitation.id).status is invitations.Status.OPEN
        ):
            scope = news.show_invitation(notice, self.invitation)
        self.sender.answer(notice, scope, is_news=bool(self.events), despite_stop=self.despite_stop)

    def known_player(self) -> Player | None:
        return players.by_address(self.db, self.sender.address)
