"""The weights of an evaluation, which the scripts in `benchmarks/` fit to the bot's own games."""

import tomllib
from collections.abc import Sequence
from operator import mul
from pathlib import Path

PRECISION = 10  # weights are held as whole tenths, so that every machine gets the same sums


class Weights:
    """What one unit of each feature is worth to each of two sides, such as the one to move and the other."""

    def __init__(self, file: Path, names: Sequence[str]) -> None:
        """Reads the named features from a TOML file with lines such as `guards = [5.0, 4.5]`."""
        table = tomllib.loads(file.read_text(encoding="utf-8"))
        self.file, self.names = file, names
        self.columns = [[round(table[name][side] * PRECISION) for name in names] for side in (0, 1)]

    def worth(self, name: str) -> float:
        """Returns a feature's mean worth to the two sides."""
        index = self.names.index(name)
        return sum(column[index] for column in self.columns) / 2 / PRECISION

    def scores(self, first: Sequence[int], second: Sequence[int]) -> tuple[int, int]:
        """Returns each side's score, given its features in the order of `names`."""
        ours, theirs = self.columns
        return sum(map(mul, ours, first)) // PRECISION, sum(map(mul, theirs, second)) // PRECISION

    def write(self, heading: str) -> None:
        """Saves the weights as they now are, below a comment."""
        rows = zip(self.names, *self.columns, strict=True)
        lines = [f"{name} = [{first / PRECISION}, {second / PRECISION}]\n" for name, first, second in rows]
        self.file.write_text(f"# {heading}\n{''.join(lines)}", encoding="utf-8")
