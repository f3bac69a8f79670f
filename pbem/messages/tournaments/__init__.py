"""The events and refusals of tournaments, in words."""

from pbem.messages.tournaments.events import report
from pbem.messages.tournaments.refusals import explain

__all__ = ["explain", "report"]
