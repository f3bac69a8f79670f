"""What `review` and `hint` do."""

from pbem.mail.commands import Command
from pbem.mail.pipeline.context import Context, Handler
from pbem.play.actions import reviews
from pbem.play.refusals import GameNotBegun


def _game_meant(context: Context, command: Command) -> int:
    work = context.work
    number = command.game
    if number is None:
        number = work.game.id if work.game else work.scope.game_id
    if number is None:
        raise GameNotBegun
    return number


HANDLERS: dict[str, Handler] = {
    "review": lambda context, command: reviews.review(context.work, _game_meant(context, command)),
    "hint": lambda context, command: reviews.hint(context.work, _game_meant(context, command)),
}
