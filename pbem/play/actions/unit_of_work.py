"""What all actions share: it locks games, checks revisions, plays what follows by itself, and announces."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from datetime import datetime, timedelta
from random import Random, SystemRandom

from notation import Side
from pbem.play.actions import announcing, reactions
from pbem.play.actions.announcing import Answer, Requester
from pbem.play.events import ChallengeAccepted, Event, GameEvent
from pbem.play.games import alarms, endings, starting, turns
from pbem.play.games.locked import LockedGame
from pbem.play.people import accounts
from pbem.play.refusals import GameNotBegun, NoAccount, NoSuchGame, NotYourGame, OutdatedMail
from pbem.play.tournaments import progress
from pbem.store import Connection, savepoint
from pbem.store.mail.keys import Scope
from pbem.store.play import games, invitations, pauses
from pbem.store.play.games import StoredGame
from pbem.store.play.invitations import Invitation, Terms
from pbem.store.play.pauses import Cause
from pbem.store.play.players import Player

_PROMPT_ANSWER = timedelta(minutes=2)


class UnitOfWork:
    def __init__(
        self,
        db: Connection,
        now: datetime,
        *,
        player: Player | None = None,
        requester: Requester | None = None,
        chance: Random | None = None,
        members_only: bool = False,
    ) -> None:
        """`player` is who acts, if anyone with an account does. `requester` is who gets an answer."""
        self.db, self.now, self.chance = db, now, chance or SystemRandom()
        self.requester, self.known_player = requester, player
        self.members_only = members_only  # a stranger can neither make an account nor be invited
        self.arrived = requester.arrived if requester else now
        self.answer = Answer()
        self.scope = Scope()
        self.key_id: int | None = None
        self.invitation: Invitation | None = None
        self.due_tournaments: frozenset[int] = frozenset()  # in which something has happened
        self._game_id: int | None = None
        self._locked: dict[int, LockedGame] = {}

    @property
    def player(self) -> Player:
        """Who acts. A requester's account is made the first time that an action needs it."""
        if self.known_player is None and self.requester:
            address, name = self.requester.address, self.requester.display_name
            self.known_player = accounts.for_address(self.db, address, name, self.now, self.members_only)
        if self.known_player is None:
            raise NoAccount
        return self.known_player

    @property
    def is_muted(self) -> bool:
        return self.requester is not None and self.requester.is_muted

    # What the player has seen

    def act_on(self, scope: Scope, key_id: int | None = None) -> None:
        """Have the actions that follow act on what a mail showed. A game that was out of time ends first."""
        self.scope, self.key_id = scope, key_id
        self.invitation = (
            invitations.get(self.db, scope.invitation_id, lock=True) if scope.invitation_id else None
        )
        # An accepted invitation has no revision, so it is an outdated mail of its game.
        self._game_id = self.invitation.game_id if self.invitation else scope.game_id
        if self.game:
            self._catch_up(self.lock(self.game.id))

    @property
    def game(self) -> StoredGame | None:
        """The game that is acted on, as it stands, if the player plays in it."""
        game = self.lock(self._game_id).game if self._game_id else None
        return game if game and self.known_player in (game.white, game.black) else None

    @property
    def is_outdated(self) -> bool:
        return self.game is not None and self.scope.revision != self.lock(self.game.id).as_announced.revision

    def require_current(self) -> None:
        """Refuse unless the player has seen the game as it stands, or played its last turn with this key."""
        last_turn_key = self.lock(self.game.id).as_announced.last_turn_key if self.game else None
        if self.is_outdated and (self.key_id is None or self.key_id != last_turn_key):
            raise OutdatedMail

    def sit(self, *, with_turn: bool = False) -> tuple[LockedGame, Side]:
        """The game that the player may change, and their side.

        `with_turn` is for what belongs to a turn that was just played, and so comes before any answer to it.
        """
        game = self.game
        if game is None:
            raise NotYourGame(self._game_id) if self._game_id else GameNotBegun
        self.require_current()
        if not with_turn:
            self.settle()
        self.answer.show(game.id)
        return self.lock(game.id), game.side_of(self.player)

    # Games

    def lock(self, game_id: int) -> LockedGame:
        if game_id not in self._locked:
            game = games.get(self.db, game_id, lock=True)
            if game is None:
                raise NoSuchGame(game_id)
            self._hold(game)
        return self._locked[game_id]

    def try_lock(self, game_id: int) -> LockedGame | None:
        """None if another worker holds it. That worker may be waiting for a lock that this one has."""
        if game_id not in self._locked and (game := games.get_if_free(self.db, game_id)):
            self._hold(game)
        return self._locked.get(game_id)

    def adopt(self, locked: LockedGame) -> None:
        """Have a new game settled and announced with the others."""
        self._locked[locked.game.id] = locked
        self.answer.show(locked.game.id)

    def lock_running(self, player: Player) -> list[LockedGame]:
        self.settle()
        return [self._hold(game) for game in games.running(self.db, player, lock=True)]

    def start_game(
        self,
        asker: Player,
        other: Player,
        terms: Terms,
        cause: GameEvent | None = None,
        *,
        is_accepted: bool = False,
    ) -> StoredGame:
        """The colour in the terms is the asker's."""
        locked = starting.start(self.db, asker, other, terms, self.now, self.chance)
        cause = ChallengeAccepted(locked.game.side_of(other)) if is_accepted else cause
        locked.events = (cause, *locked.events) if cause else locked.events
        self.adopt(locked)
        self.settle()
        return locked.game

    def reload_names(self) -> None:
        for number, locked in self._locked.items():
            locked.game = games.get(self.db, number) or locked.game

    def forget_pauses(self) -> None:
        for locked in self._locked.values():
            locked.forget_pauses()

    # The outcome

    def tell(self, *events: Event) -> None:
        """Add to the requester's answer."""
        self.answer.notice.events += events

    @contextmanager
    def attempt(self, keep: bool = True) -> Iterator[None]:
        """All or nothing: the block is undone if it raises, or in any case if it is only a trial."""
        before = vars(self) | {"answer": self.answer.copy()}
        before["_locked"] = {number: copy(locked) for number, locked in self._locked.items()}
        try:
            with savepoint(self.db, keep):
                yield
        except BaseException:
            keep = False
            raise
        finally:
            if not keep:
                vars(self).update(before)

    def settle(self) -> None:
        """Let all that follows so far happen: automatic turns, reactions, timers, a tournament's games."""
        for locked in list(self._locked.values()):
            self._react(locked)
            if locked.awaits_follow_up:
                turns.follow_up(locked)
                self._react(locked)
            if locked.timed_revision != locked.game.revision:
                alarms.schedule(locked)
        if self.due_tournaments:
            number = min(self.due_tournaments)
            self.due_tournaments -= {number}
            progress.advance(self, number)
            self.settle()

    def announce(self) -> bool:
        """Queue one mail for each game and reader, with its final state, and the requester's answer.

        Returns whether that answer is news of a game.
        """
        self.settle()
        return announcing.announce(
            self.db, self._locked, self._game_id, self.known_player, self.requester, self.answer, self.now
        )

    def _react(self, locked: LockedGame) -> None:
        self.due_tournaments |= reactions.react(locked)

    def _hold(self, game: StoredGame) -> LockedGame:
        return self._locked.setdefault(game.id, LockedGame(self.db, game, self.now, self.arrived))

    def _catch_up(self, locked: LockedGame) -> None:
        """Bring a game's clock to where it stood when the request arrived."""
        game = locked.game
        if endings.end_if_late(locked):
            self.settle()
            announcing.announce(self.db, {game.id: locked}, None, None, None, Answer(), self.now)
        elif (
            self.now - self.arrived > _PROMPT_ANSWER and game.is_running and game.to_move == self.known_player
        ):
            # If the request is refused, the player must still have the time for another that they had then.
            pauses.add(self.db, Cause.LATE_ANSWER, game.to_move, self.arrived, self.now)
            locked.forget_pauses()
