"""The bot's subprocess: a problem comes in as JSON, and a turn goes out."""

import json
import os
import sys
from dataclasses import dataclass

import notation
from notation.engine import search


@dataclass(frozen=True)
class Problem:
    variant: str
    fen: str
    level: int
    seed: int
    barred: list[str]
    seen: list[str]


def solve(problem: Problem) -> str:
    position = notation.position(problem.variant, problem.fen)
    return str(search.choose(position, problem.level, problem.seed, problem.barred, set(problem.seen)))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)  # other players' mail comes first
    print(solve(Problem(**json.load(sys.stdin))))
