"""What goes into understanding a mail, and what comes out."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto

from notation import Side
from pbem.mail.commands import Command
from pbem.play.people.confirmations import ENROL
from pbem.play.refusals import Refusal
from pbem.store.mail.requests import StoredCommand
from pbem.store.play.games import StoredGame
from pbem.store.play.tournaments import Tournament

MOST_READINGS = 5


class Asked(Enum):
    """The one question that the answered mail put."""

    NOTHING = auto()
    INVITATION = auto()  # to a game or a tournament
    DRAW = auto()
    UNDO = auto()
    REQUEST = auto()  # a `confirm` mail, or a refusal with "Did you mean"


@dataclass(frozen=True)
class Situation:
    today: date
    # The game that the answered mail showed, as it stands now. For a mail that answers none, its likely game.
    game: StoredGame | None = None
    side: Side | None = None  # the writer's, in that game
    asked: Asked = Asked.NOTHING
    offered: Sequence[Sequence[StoredCommand]] = ()  # the readings of a request
    author: str = ""  # the writer's names: in From, and as a player
    is_reply: bool = True
    # One of the writer's games and their side in it, for a line that names it by number.
    find_game: Callable[[int], tuple[StoredGame, Side] | None] = lambda number: None
    is_game_guessed: bool = False  # the answered mail showed none
    is_exercise: bool = False  # the game is a puzzle or a lesson
    tournament_id: int | None = None  # that the answered mail, or its game, belongs to
    # Those that are open or running, and the numbers of those that the writer is in. Few mails need them.
    tournaments: Callable[[], Sequence[Tournament]] = tuple
    entered: Callable[[], Collection[int]] = tuple

    @property
    def shows_a_game(self) -> bool:
        return self.game is not None and self.is_reply and not self.is_game_guessed

    @property
    def kinds(self) -> set[str]:
        """The lists of `yes` and `no` that answer the question. Whether to join is an invitation too."""
        verbs = {each.verb for reading in self.offered for each in reading}
        invites = {"invitation"} if verbs and verbs <= {"join", ENROL} else set()
        return {"any", self.asked.name.lower(), *invites}


class Topic(Enum):
    """What a mail that asks nothing of the server seems to wonder about."""

    LEGALITY = auto()  # it only weighs or asks about a turn
    THE_QUESTION = auto()  # it speaks of the invitation, offer or request, and does not answer it
    OTHER = auto()


@dataclass(frozen=True)
class Meaning:
    """Act on `commands`, or ask about `readings`, or refuse with `fault`, or else only answer.

    A fault may come with readings, which its refusal then offers. A yes or a no to an invitation or an offer
    is `accept` or `decline`. To a request it is `yes` or `no`, and a choice is `yes` with its number.
    """

    commands: list[Command] = field(default_factory=list)
    readings: list[list[Command]] = field(default_factory=list)  # the likeliest first
    fault: Refusal | None = None
    words: str = ""  # what was typed for the opponent, without commands, turns, signature or sign-off
    topic: Topic = Topic.OTHER
    is_loose_yes: bool = False  # it is an "OK" or the like, and not the word or number that was asked for
