"""Works out what a player's own lines mean: commands to run, readings to ask about, or nothing."""

from pbem.mail.understanding.meaning import Asked, Concern, Meaning, Situation
from pbem.mail.understanding.stages import understand

__all__ = ["Asked", "Concern", "Meaning", "Situation", "understand"]
