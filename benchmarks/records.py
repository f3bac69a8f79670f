"""Reading records with every turn checked, as a ratio to python-chess in the same run.

Run it with `make benchmark`. Every game is distinct, and each timed pass runs in a new process,
so no cache is warm.
"""

import argparse
import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import chess
import chess.pgn

import notation

PLIES = 80


def random_game(name: str, dice: random.Random) -> str:
    if name == "chess":
        board = chess.Board()
        while board.ply() < PLIES and (moves := list(board.legal_moves)):
            board.push(dice.choice(moves))
        return f"{chess.pgn.Game.from_board(board)}\n\n"
    record = notation.Record(notation.position(name))
    while len(record.turns) < PLIES and (turns := list(islice(record.end.legal_turns(), 3000))):
        record.play(dice.choice(turns))
    return str(record)


def turns_a_second(name: str, path: Path) -> float:
    started = time.perf_counter()
    if name == "chess":
        with path.open() as file:
            turns = sum(game.end().ply() for game in iter(lambda: chess.pgn.read_game(file), None))
    else:
        turns = sum(len(record.turns) for record in notation.read(path))
    return turns / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--passes", type=int, default=5)
    options = parser.parse_args()
    dice = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.pgn") for name in ["chess", *notation.GAMES]}
        for name, path in paths.items():
            path.write_text("".join(random_game(name, dice) for _ in range(options.games)))
        best = dict.fromkeys(paths, 0.0)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            for _ in range(options.passes):
                for name, path in paths.items():
                    best[name] = max(best[name], pool.submit(turns_a_second, name, path).result())
    print(f"python-chess {chess.__version__}, {options.games} games each, best of {options.passes}")
    for name, speed in best.items():
        print(f"{name:8}{speed:10,.0f} turns/s{speed / best['chess']:7.2f}x")


if __name__ == "__main__":
    main()
