"""The commands that ask for the computer's opinion."""

from notation.messages import msg
from pbem.mail.commands.verb import Needs, Verb

HINT = Verb(
    "hint", msg("Helps with a puzzle, a lesson or a game against the bot."), Needs.GAME, changes=False
)
REVIEW = Verb(
    "review",
    msg("Shows the turning points of a finished game, with better turns."),
    Needs.GAME,
    changes=False,
)

VERBS = [HINT, REVIEW]
