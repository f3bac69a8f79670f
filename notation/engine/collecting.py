"""Makes the collection of puzzles that comes with the server, from games that the bot plays for it.

Run it as `python -m notation.engine.collecting FILE`. The same bot always gives the same file.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click
from rich.progress import track

import notation
from notation import Record
from notation.engine import search
from notation.engine.mining import Found, prove
from notation.engine.proofs import TooHardError
from notation.registry import COURSES

_GAMES = 600
_LEVELS = ((2, 1), (1, 2))  # White's and Black's: unequal players finish soonest
_LONGEST_GAME = 80
_LAST_TURNS = 4  # of the winner: nearly all puzzles come from these
_WORK = 25_000
_WANTED = (42, 10)  # of a game's shorter wins, and of its longer ones


def collect(variant: str, numbers: range) -> list[Record]:
    """From the games with those numbers. The cheapest proofs are kept, as a test does each one again."""
    lengths = COURSES[variant].puzzle_lengths
    by_position: dict[str, tuple[Found, int]] = {}
    for number in track(numbers, variant, transient=True):
        # One from each game, or the end of one puzzle would be the whole of another.
        found = max(_near_the_end(_played(variant, number)), key=lambda each: each.length, default=None)
        if found:
            by_position.setdefault(found.position.repetition_key(), (found, number))
    cheapest = sorted(by_position.values(), key=lambda each: each[0].work)
    return [
        found.record(_tags(number))
        for length, wanted in zip(lengths, _WANTED, strict=True)
        for found, number in [each for each in cheapest if each[0].length == length][:wanted]
    ]


def _tags(number: int) -> dict[str, str]:
    white, black = _LEVELS[number % 2]
    return {"Round": str(number), "White": f"computer-{white}", "Black": f"computer-{black}"}


def _played(variant: str, number: int) -> Record:
    game, seen = Record(notation.position(variant)), set()
    while len(game.turns) < _LONGEST_GAME and not game.end.outcome():
        seen.add(game.end.repetition_key())
        level = _LEVELS[number % 2][game.end.side]
        game.play(search.choose(game.end, level, 1000 * number + len(game.turns), seen=seen))
    return game


def _near_the_end(game: Record) -> Iterator[Found]:
    positions = list(game.positions())[-2::-2] if game.end.outcome() else []
    for position in positions[:_LAST_TURNS]:
        with suppress(TooHardError):
            if found := prove(position, COURSES[position.variant].puzzle_lengths, _WORK):
                yield found


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, writable=True, path_type=Path))
def main(file: Path) -> None:
    """Mine the collection of puzzles, and write it to FILE."""
    records = [record for variant in COURSES for record in collect(variant, range(1, _GAMES + 1))]
    file.write_text("".join(map(str, records)), encoding="utf-8")


if __name__ == "__main__":
    main()
