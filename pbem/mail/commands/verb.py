"""What a command is made of. `help` is generated from these."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from pbem.mail.exchange import Exchange


class Needs(Enum):
    """What must stand behind a command. Where it is missing, a `confirm` mail supplies it."""

    NOTHING = auto()
    KEY = auto()
    GAME = auto()
    OFFER = auto()  # an invitation, or an offer in a game
    FRESH_YES = auto()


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
    gather: Callable[[list[str]], tuple[str, int]] | None = None
    # The word also starts sentences and signatures (`Say, ...`, `Name: ...`), so nothing may cling to it.
    is_common_word: bool = False
    # It acts on the position just after the mail's turn, before any automatic answer to that turn.
    goes_with_turn: bool = False


@dataclass(frozen=True)
class Command:
    verb: Verb
    arguments: str = ""

    def __str__(self) -> str:
        return f"{self.verb.name} {self.arguments}".strip()
