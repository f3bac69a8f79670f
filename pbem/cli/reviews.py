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
    from pbem.messages.reviews import annotate
    from pbem.play.study import review_analysis
    from pbem.play.study.reviews import is_running_between_people

    title = shortened(" vs ".join(record.tags.get(side, "?") for side in ("White", "Black")), 40)
    if is_running_between_people(record):
        streams.say(f"{title} is a running game between people, so it is not reviewed.")
        return
    with _progress_bar(title, len(record.turns)) as advance:
        annotate(record, review_analysis.review(record, advance))


@contextmanager
def _progress_bar(title: str, turns: int) -> Iterator[Callable[[], None]]:
    if not sys.stderr.isatty():
        yield lambda: None
        return
    with streams.progress_bar() as progress:
        task = progress.add_task(title, total=turns)
        yield lambda: progress.advance(task)


COMMANDS: list[click.Command] = [review]
