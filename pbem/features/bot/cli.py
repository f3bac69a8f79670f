"""What the commands that have the computer judge files of records share."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from notation import Record
from notation.messages import shortened
from pbem.cli import streams


def may_be_judged(record: Record) -> bool:
    """Returns whether the computer may judge a record: any but a running game between people.

    If it may not, this says so on standard error.
    """
    if is_running := _is_running_between_people(record):
        streams.say(f"{_title(record)} is a running game between people, so it is not judged.")
    return not is_running


@contextmanager
def progress_through(record: Record) -> Iterator[Callable[[], None]]:
    """Shows a progress bar over a record's turns on a terminal. Yields the function to call after each."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    with streams.progress_bar() as progress:
        task = progress.add_task(_title(record), total=len(record.turns))
        yield lambda: progress.advance(task)


def _title(record: Record) -> str:
    return shortened(" vs ".join(record.tags.get(side, "?") for side in ("White", "Black")), 40)


def _is_running_between_people(record: Record) -> bool:
    """Returns whether a server exported a record from a running game between people.

    Any other record with no result may be a study.
    """
    tags = record.tags
    is_exported = tags.get("Mode") == "EM" and re.search(r"/games/[0-9]+$", tags.get("Site", ""))
    is_running = record.result == "*" and "Termination" not in tags
    return (
        bool(is_exported) and is_running and "program" not in (tags.get("WhiteType"), tags.get("BlackType"))
    )
