"""The commands for puzzles and lessons."""

from pbem.mail.commands.verb import Verb

VERBS: list[Verb] = []
