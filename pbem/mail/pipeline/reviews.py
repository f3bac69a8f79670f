"""What `review` and `hint` do."""

from pbem.mail.pipeline.context import Handler

HANDLERS: dict[str, Handler] = {}
