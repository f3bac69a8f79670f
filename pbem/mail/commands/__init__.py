"""The mail commands."""

from pbem.mail.commands import account, ahead, challenge, following, game, general, offers, quiet, talk
from pbem.mail.commands.verb import Command, Needs, Stage, Verb

__all__ = ["STORED_VERBS", "VERBS", "Command", "Needs", "Stage", "Verb"]

_MODULES = (game, offers, ahead, talk, challenge, following, account, quiet, general)
VERBS = {verb.name: verb for module in _MODULES for verb in module.VERBS}
STORED_VERBS = VERBS | {account.JOIN.name: account.JOIN}
