"""What the core tells features about, so that they can react in the same transaction.

A feature lists its reactions by signal. A reaction may raise a `Refusal`, which stops the action.
"""

from dataclasses import dataclass

from pbem.play.accounts.players import Player
from pbem.play.games.games import StoredGame
from pbem.play.games.terms import Terms
from pbem.play.referee.locked import LockedGame


@dataclass(frozen=True)
class GameChanged:
    """A game has started or has a new revision, and all that follows by itself has been played."""

    locked: LockedGame
    before: StoredGame | None  # None for a new game

    @property
    def has_new_result(self) -> bool:
        """Whether the game has ended, has been corrected, or goes on after it was over."""
        before, game = self.before, self.locked.game
        return (before.status, before.result) != (game.status, game.result) if before else not game.is_running


@dataclass(frozen=True)
class UndoAsked:
    game: StoredGame


@dataclass(frozen=True)
class ProgramChallenged:
    """The player who acts wants a game against the computer. A reaction starts it."""

    terms: Terms


@dataclass(frozen=True)
class PlayerNamed:
    """An account is new, or has another name. A deleted one is called `ANONYMOUS`."""

    player: Player


@dataclass(frozen=True)
class ZoneChosen:
    player: Player


@dataclass(frozen=True)
class AccountClosing:
    """An account is about to be erased. Its running games are locked, and it still has its addresses."""

    player: Player


class SchemaUpgraded:
    """Migrations have just run. They import no code of ours, so some leave work for today's code."""


class DemoStarted:
    """The server is starting with `--demo`."""
