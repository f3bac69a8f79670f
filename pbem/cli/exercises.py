"""`pbem puzzles`."""

import sys
from collections.abc import Iterable, Iterator

import click

from notation import Record
from pbem.cli import streams
from pbem.cli.records import files_argument
from pbem.cli.streams import Inputs, counted

_KEPT_TAGS = ("Site", "Date", "Round", "White", "Black")


@click.command()
@files_argument
def puzzles(files: tuple[str, ...]) -> None:
    """Print the puzzles that are found in games. - is standard input.

    A puzzle is a position with a short forced win and a single first turn that
    does it. Each is printed as a record, with the solution as its main line.
    A bad game is reported on standard error and left out, and the exit status is 1.

    \b
    Examples:
      pbem puzzles club.pgn > puzzles.pgn
      pbem export | pbem puzzles -
    """
    inputs = Inputs()
    streams.write(map(str, _mined(inputs.records(files, shows_progress=False))))
    sys.exit(inputs.status)


def _mined(games: Iterable[Record]) -> Iterator[Record]:
    from rich.console import Console
    from rich.progress import Progress

    from pbem.play.study.mining import puzzles_in

    seen, number = set[str](), 0
    shows_progress = sys.stderr.isatty() and not sys.stdout.isatty()
    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=False, disable=not shows_progress) as bar:
        task = bar.add_task("")
        for number, game in enumerate(games, 1):
            bar.reset(task, total=len(game.turns) + 1, description=f"Game {number}, {len(seen)} found")
            for found in puzzles_in(game):
                bar.advance(task)
                if found and (key := found.position.repetition_key()) not in seen:
                    seen.add(key)
                    yield found.record({name: game.tags[name] for name in _KEPT_TAGS if name in game.tags})
    streams.say(f"{counted(len(seen), 'puzzle')} in {counted(number, 'game')}.")


COMMANDS: list[click.Command] = [puzzles]
