"""What a command's handler is, and what it gets."""

from collections.abc import Callable
from dataclasses import dataclass

from pbem.mail.commands import Command
from pbem.play.actions.unit_of_work import UnitOfWork


@dataclass
class Context:
    work: UnitOfWork
    address: str  # the sender's
    own_address: str
    introduction: list[str] | None = None  # words to go with a challenge


# Returns the command as it was understood, if that differs from how it was typed, or "" if it was left out.
Handler = Callable[[Context, Command], str | None]
