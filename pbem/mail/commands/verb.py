"""What a command is made of. `help` is generated from these."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from pbem.mail.exchange import Exchange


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


@dataclass(frozen=True)
class Verb:
    name: str
    usage: str
    summary: str  # empty for a verb that `help` leaves out
    needs: Needs
    # Returns the command as it was understood, if that differs from how it was typed.
    run: Callable[[Exchange, str], str | None]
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


@dataclass(frozen=True)
class Command:
    verb: Verb
    arguments: str = ""

    def __str__(self) -> str:
        return f"{self.verb.name} {self.arguments}".strip()
