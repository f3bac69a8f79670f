"""`pbem puzzles`, which finds puzzles in files of records."""

import sys

import click

from notation import Record
from notation.engine.mining import puzzles_in
from pbem.cli import streams
from pbem.cli.records import files_argument
from pbem.cli.streams import Inputs, counted
from pbem.features.bot.cli import may_be_judged, progress_through

_KEPT_TAGS = ("Site", "Date", "Round", "White", "Black")


@click.command()
@files_argument
def puzzles(files: tuple[str, ...]) -> None:
    """Print the puzzles that are found in games. - is standard input.

    A puzzle is a position with a short forced win and a single first turn that
    does it. Each is printed as a record, with the solution as its main line.
    A running game between people is left out. So is a bad game, which is
    reported on standard error, and makes the exit status 1.

    \b
    Examples:
      pbem puzzles club.pgn > puzzles.pgn
      pbem export | pbem puzzles -
    """
    inputs, seen, games = Inputs(), set[str](), 0
    with streams.output() as stream:
        for game in filter(may_be_judged, inputs.records(files, shows_progress=False)):
            games += 1
            for puzzle in _mined(game):
                if (key := puzzle.start.repetition_key()) not in seen:
                    seen.add(key)
                    stream.write(str(puzzle).encode())
            stream.flush()
    streams.say(f"{counted(len(seen), 'puzzle')} in {counted(games, 'game')}.")
    sys.exit(inputs.status)


def _mined(game: Record) -> list[Record]:
    """Returns the puzzles in a game as records, and shows a progress bar while it searches."""
    tags, mined = {name: game.tags[name] for name in _KEPT_TAGS if name in game.tags}, []
    with progress_through(game) as advance:
        for found in puzzles_in(game):
            mined += [found.record(tags)] if found else []
            advance()
    return mined
