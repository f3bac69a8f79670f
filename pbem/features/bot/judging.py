"""What the commands that judge records share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from notation import Record
from notation.messages import shortened
from pbem.cli import streams
from pbem.features.bot.opinions import is_running_between_people


def may_be_judged(record: Record) -> bool:
    """If not, it says why on standard error."""

    if is_running := is_running_between_people(record):
        streams.say(f"{_title(record)} is a running game between people, so it is not judged.")
    return not is_running


@contextmanager
def progress_through(record: Record) -> Iterator[Callable[[], None]]:
    """Shows a bar on a terminal. Call what it gives as each turn is done."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    with streams.progress_bar() as progress:
        task = progress.add_task(_title(record), total=len(record.turns))
        yield lambda: progress.advance(task)


def _title(record: Record) -> str:
    return shortened(" vs ".join(record.tags.get(side, "?") for side in ("White", "Black")), 40)
