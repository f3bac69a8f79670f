"""What the commands for tournaments do."""

from pbem.mail.pipeline.context import Handler

HANDLERS: dict[str, Handler] = {}
