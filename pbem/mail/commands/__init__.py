"""The mail commands."""

from pbem.mail.commands import account, challenge, game, general, quiet
from pbem.mail.commands.verb import Command, Needs, Verb

__all__ = ["STORED_VERBS", "VERBS", "Command", "Needs", "Verb"]

VERBS = {verb.name: verb for module in (game, challenge, account, quiet, general) for verb in module.VERBS}
STORED_VERBS = VERBS | {account.JOIN.name: account.JOIN}
