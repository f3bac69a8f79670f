"""From a player's lines to commands. Nothing here reads the database; `pipeline.handlers` runs a command."""

from pbem.mail.commands import (
    account,
    conditionals,
    exercises,
    general,
    matchmaking,
    preferences,
    reviews,
    talk,
    tournaments,
    turns,
)
from pbem.mail.commands.verb import Command, Needs, Stage, Verb

__all__ = ["STORED_VERBS", "VERBS", "Command", "Needs", "Stage", "Verb"]

_MODULES = (
    turns,
    conditionals,
    talk,
    reviews,
    matchmaking,
    tournaments,
    exercises,
    general,
    preferences,
    account,
)
VERBS = {verb.name: verb for module in _MODULES for verb in module.VERBS}
STORED_VERBS = VERBS | {account.JOIN.name: account.JOIN}
