"""`pbem review`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from notation import Record
from notation.messages import shortened
from pbem.cli import streams
from pbem.cli.records import files_argument
from pbem.cli.streams import Inputs


@click.command()
@files_argument
def review(files: tuple[str, ...]) -> None:
    """Print games with mistakes marked and better lines. - is standard input.

    It takes some seconds for each game, and needs no database. A running game
    between people is printed as it is. A bad game is reported on standard error
    and left out, and the exit status is 1.

    \b
    Examples:
      pbem review game-12.pgn
      pbem export --player Ada | pbem review - > reviewed.pgn
    """
    inputs = Inputs()
    with streams.output() as stream:
        for record in inputs.records(files, shows_progress=False):
            _annotate(record)
            stream.write(str(record).encode())
            stream.flush()
    sys.exit(inputs.status)


def _annotate(record: Record) -> None:
    from notation.engine.review import review as review_game
    from pbem.messages.reviews import annotate

    if may_be_judged(record):
        with progress_through(record) as advance:
            annotate(record, review_game(record, advance))


def may_be_judged(record: Record) -> bool:
    """If not, it says why on standard error."""
    from pbem.play.study.reviews import is_running_between_people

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


COMMANDS: list[click.Command] = [review]
