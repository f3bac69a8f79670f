"""What a command is made of. `help` is generated from these."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from notation.messages import Message


class Needs(Enum):
    """What must stand behind a command. Where it is missing, a `confirm` mail supplies it."""

    NOTHING = auto()
    KEY = auto()
    GAME = auto()
    OFFER = auto()  # an invitation, or an offer in a game
    FRESH_YES = auto()


class Stage(IntEnum):
    """The order in which a mail's commands run. Within a stage it is as they were typed."""

    ANSWER = auto()  # before the turn, which would decline the offer
    TURN = auto()
    WITH_TURN = auto()  # on the position just after it, before any automatic answer
    LATER = auto()
    LAST = auto()  # it shows the game as the others have left it


def no_arguments(text: str) -> str | None:
    return None if text else ""


@dataclass(frozen=True, eq=False)
class Verb:
    name: str
    summary: Message | None  # None for a verb that `help` leaves out
    needs: Needs
    usage: Message | None = None  # None if it is just the name
    # The arguments in a tidy form, or None if the line is only prose that starts with this word.
    # Raises `Refusal` where the line is meant as this command and is wrong.
    read: Callable[[str], str | None] = no_arguments
    changes: bool = True
    # Whether a line is the wrapped rest of the arguments so far.
    continues: Callable[[str, str], bool] = lambda arguments, line: False
    # Instead: given the paragraph from this line on, as it was typed, the arguments and the lines they take.
    gather: Callable[[Iterator[str]], tuple[str, int]] | None = None
    # The word also starts sentences and signatures (`Say, ...`, `Name: ...`), so nothing may cling to it.
    is_common_word: bool = False
    stage: Stage = Stage.LATER
    # Its arguments may hold a name or an address, so their look-alike letters are not folded.
    keeps_letters: bool = False
    details: Message | None = None  # only `help` gives these

    @property
    def is_about_a_game(self) -> bool:
        return self.needs in (Needs.GAME, Needs.OFFER)


@dataclass(frozen=True)
class Command:
    verb: Verb
    arguments: str = ""
    game: int | None = None  # the number that it names, for a verb that is about a game

    def __str__(self) -> str:
        return self.naming_its_game(f"{self.verb.name} {self.arguments}".strip())

    def naming_its_game(self, text: str) -> str:
        return text if self.game is None else f"game {self.game}: {text}"
