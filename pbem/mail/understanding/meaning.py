"""The input of understanding a mail (`Situation`), its steps' results (`Finding`) and its output."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum, auto

from notation import Side
from pbem.mail.commands import Command
from pbem.mail.commands.verb import Trait, Verb
from pbem.mail.understanding.lexicon import Folders
from pbem.mail.understanding.sentences import Sentence, Word
from pbem.play.events import Refusal
from pbem.play.games.games import StoredGame
from pbem.play.topics import Topic

MOST_READINGS = 5


class Asked(Enum):
    """The question that the answered mail put to its reader, if any."""

    NOTHING = auto()
    INVITATION = auto()
    DRAW = auto()
    UNDO = auto()
    REQUEST = auto()  # a `confirm` mail, or a refusal with "Did you mean"


@dataclass(frozen=True)
class Situation:
    """The context in which a mail is understood: its writer, its game, and what it answers."""

    today: date
    verbs: Mapping[str, Verb]  # that can be typed, by name
    # The game that the answered mail showed, as it stands now. For a mail that answers none, its likely game.
    game: StoredGame | None = None
    side: Side | None = None  # the writer's, in that game
    asked: Asked = Asked.NOTHING
    offered: Sequence[Sequence[Command]] = ()  # the readings of a request
    author: str = ""  # the writer's names: in From, and as a player
    is_reply: bool = True
    # One of the writer's games and their side in it, for a line that names it by number.
    find_game: Callable[[int], tuple[StoredGame, Side] | None] = lambda number: None
    is_game_guessed: bool = False  # the answered mail showed none
    is_practice: bool = False  # the game is only a position to try turns on
    topic: Topic | None = None  # that the answered mail, or its game, belongs to
    finders: Sequence["WishFinder"] = ()
    word_folders: Folders = ()
    # Whether a typed line is one that this writer is known to send, as in a signature.
    is_known_line: Callable[[str], bool] = lambda line: False
    asks_about_talk: bool = True  # False after `ask off`

    def command(self, text: str, game: int | None = None) -> Command:
        """Returns a command from its exact form, such as `vacation off`."""
        name, _, arguments = text.partition(" ")
        return Command(self.verbs[name], arguments, game if self.verbs[name].is_about_a_game else None)

    @property
    def shows_a_game(self) -> bool:
        """Whether the mail is a reply to one that showed a game."""
        return self.game is not None and self.is_reply and not self.is_game_guessed

    @property
    def kinds(self) -> set[str]:
        """The kinds of question that are open, as the names of lists under `yes` and `no` in the word files.

        A request to confirm a verb that joins something counts as an invitation too.
        """
        verbs = {each.verb for reading in self.offered for each in reading}
        invites = {"invitation"} if verbs and all(verb.has(Trait.JOINS) for verb in verbs) else set()
        return {"any", self.asked.name.lower(), *invites}


@dataclass(frozen=True)
class Finding:
    """One thing that a mail seems to ask for: the commands that it may be, and the words that say it."""

    options: Sequence[Command]  # one of these is meant, the likeliest first
    sentences: Collection[Sentence]
    words: Collection[Word]  # those that it accounts for
    is_sure: bool = False  # it may be acted on, if nothing else in the mail bears on it
    fault: Refusal | None = None

    @property
    def is_exact(self) -> bool:
        """Whether it was typed as a command in its exact form, and not in everyday words."""
        return any(sentence.command for sentence in self.sentences)

    def is_of(self, *verbs: Verb) -> bool:
        """Whether any of its options has one of the verbs."""
        return any(option.verb.name == verb.name for option in self.options for verb in verbs)

    def has(self, traits: Trait) -> bool:
        """Whether any of its options has a verb with one of the traits."""
        return any(option.verb.has(traits) for option in self.options)

    def taking_in(self, words: Collection[Word]) -> "Finding":
        """Returns a copy that also accounts for the given words."""
        return replace(self, words=[*self.words, *words])

    def joined(self, other: "Finding") -> "Finding":
        """Returns a copy that also has the words and sentences of another finding, which says the same."""
        return replace(self.taking_in(other.words), sentences=[*self.sentences, *other.sentences])


class WishFinder:
    """Finds a feature's commands in everyday words, where its word lists alone cannot.

    Each default finds nothing.
    """

    def occasions(self, situation: Situation, is_in_a_game: bool, sentences: Sequence[Sentence]) -> set[str]:
        """Returns the names of the feature's occasions that hold for a mail, whose word lists then apply.

        It is called once with no sentences, and again when they have been read.
        """
        return set()

    def find(self, sentences: Sequence[Sentence], situation: Situation, has_turn: bool) -> list[Finding]:
        """Returns the feature's commands that the sentences ask for."""
        return []

    def options(self, verb: str, sentences: Sequence[Sentence], situation: Situation) -> list[Command] | None:
        """Returns the commands that a guessed verb may stand for, or None if the verb is not its own."""
        return None


class Concern(Enum):
    """What a mail that asks nothing of the server seems to wonder about."""

    LEGALITY = auto()  # it only weighs or asks about a turn
    THE_QUESTION = auto()  # it speaks of the invitation, offer or request, and does not answer it
    OTHER = auto()


@dataclass(frozen=True)
class Meaning:
    """What a mail means: `commands` to run, `readings` to ask about, a `fault` to refuse with, or nothing.

    A fault may come with readings, which its refusal then offers. A yes or a no to an invitation or an offer
    is `accept` or `decline`. To a request it is `yes` or `no`, and a choice is `yes` with its number.
    """

    commands: list[Command] = field(default_factory=list)
    readings: list[list[Command]] = field(default_factory=list)  # the likeliest first
    fault: Refusal | None = None
    words: str = ""  # what was typed for the opponent, without commands, turns, signature or sign-off
    concern: Concern = Concern.OTHER
    # The typed lines with no command and some words that are not accounted for. They may be a signature.
    unexplained_lines: Sequence[str] = ()
    unexplained: str = ""  # the words that kept the mail from acting, to quote in the question
    would_act_after_ask_off: bool = False  # the question is only about other sentences
    is_loose_yes: bool = False  # it is an "OK" or the like, and not the word or number that was asked for

    @property
    def every_command(self) -> list[Command]:
        """The commands, and those of every reading."""
        return [each for commands in (self.commands, *self.readings) for each in commands]
