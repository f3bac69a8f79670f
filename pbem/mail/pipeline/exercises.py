"""What the commands for puzzles and lessons do, and a reply to one."""

from pbem.mail.pipeline.context import Context, Handler
from pbem.mail.pipeline.reading import Reading

HANDLERS: dict[str, Handler] = {}


def respond(context: Context, reading: Reading) -> str | None:
    """To a reply to a puzzle or a lesson. Returns the outcome, or None if it is about something else."""
    return None
