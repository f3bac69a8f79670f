"""The commands for tournaments and ladders."""

from pbem.mail.commands.verb import Verb

VERBS: list[Verb] = []
