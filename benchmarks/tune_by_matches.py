"""Tunes all of Vocare's weights by short matches between two nudged copies of the bot, and rewrites them.

Most of the bot's Vocare games against itself are drawn, so a fit like `tune.py`'s learns little from them.
This measures what a weight does instead. Each is nudged up or down by lot for one player, and the opposite
way for the other. They play both sides of one position, and the weights move towards those of the one that
did better: simultaneous perturbation stochastic approximation (SPSA).
"""

import argparse
import random
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from self_play import play, play_on, white_score
from tune import FIRST_SEED, HEADING, RANDOM_PLIES

import notation
from notation.engine.search import Level, Search
from notation.vocare import fen
from notation.vocare.evaluation import PURSUIT, WEIGHTS, measure, weigh
from notation.weights import PRECISION

PURSUIT_HEADING = "Tuned by self-play: a feature's worth to the side that leads, and to the side that trails."
PLIES, LAST_MOVE = 50, 100  # a match starts where an earlier one stopped, until that is past the last move
ODDS = 4  # one colour has so many times the work, so that there are leads to hold and games to finish
WIN, WIN_PER_PLY, MOST_EVIDENCE = 4500, 10, 2000  # in points of score
NUDGES, LEAST_SHARE = (18, 6, 12, 12), 0.08  # for the rows of `ROWS`; a large weight is nudged by a share
# Turns a feature's mean worth, its gain from having the turn and its pursuit weights into the four columns.
ROWS = np.array([[1, 1, 0, 0], [1, -1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
START = np.array(WEIGHTS.columns + PURSUIT.columns)


def use(columns: np.ndarray) -> None:
    whole = columns.round().astype(int).tolist()
    WEIGHTS.columns, PURSUIT.columns = whole[:2], whole[2:]


@dataclass
class Contender:
    """The search of level 3, with weights and an amount of work of its own."""

    columns: np.ndarray
    work: int

    def turn(self, position: notation.Position, seed: int, seen: list[str]) -> str:
        use(self.columns)
        return str(Search(position, Level(self.work)).choose(seed, set(seen)).turn)


def short_game(start: str, white: Contender, black: Contender, seed: int) -> list[str]:
    """Returns the positions of a game of at most `PLIES` plies."""
    game = play_on(notation.Record(notation.position("vocare", start)), white, black, seed, PLIES)
    return [position.fen() for position in game.positions()]


def white_lead(positions: list[str]) -> float:
    """Scores a short game: by how soon it was won, or else by the weights from before the run."""
    end = notation.position("vocare", positions[-1])
    if end.outcome():
        return (2 * white_score(notation.Record(end)) - 1) * (WIN - WIN_PER_PLY * len(positions))
    use(START)
    return weigh(measure(fen.read(positions[-1]))) * (-1) ** end.side


def opening(seed: int) -> str:
    return play("vocare", None, None, seed, RANDOM_PLIES, RANDOM_PLIES).end.fen()


def match(seed: int, start: str | None, columns: np.ndarray, nudges: np.ndarray, work: int) -> tuple:
    """Returns the change that one match speaks for, and the position from which the next goes on, if any."""
    dice = random.Random(seed)
    nudge = ROWS @ (nudges * np.reshape(dice.choices((-1, 1), k=nudges.size), nudges.shape))
    works, start = dice.sample((work, ODDS * work), 2), start or opening(seed)
    games = [
        short_game(start, *map(Contender, (columns + sign * nudge, columns - sign * nudge), works), seed)
        for sign in (1, -1)
    ]
    evidence = np.clip((white_lead(games[0]) - white_lead(games[1])) / MOST_EVIDENCE, -1, 1)
    end = fen.read(games[0][-1])
    goes_on = end.winner() is None and len(games[0]) > PLIES and end.move_number < LAST_MOVE
    return evidence * nudge, games[0][-1] if goes_on else None


def nudge_sizes(seeds: range, work: int) -> np.ndarray:
    """Returns how far to nudge each weight: less far for a feature whose counts vary more."""
    bot = Contender(START, work)
    games = [short_game(opening(seed), bot, bot, seed) for seed in seeds]
    counts = [side for game in games for position in game[:-1] for side in measure(fen.read(position))]
    sizes = np.outer(NUDGES, PRECISION / np.maximum(1, np.std(counts, axis=0)) ** 0.75)
    sizes[0] = np.maximum(sizes[0], LEAST_SHARE * abs(START[:2].mean(axis=0)))
    return sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200, help="how often to move the weights")
    parser.add_argument("--matches", type=int, default=64, help="for each step")
    parser.add_argument("--rate", type=float, default=0.03, help="the most that one match moves, in nudges")
    parser.add_argument("--work", type=int, default=600, help="for each turn of the weaker colour")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.matches)
    nudges, starts, path = nudge_sizes(seeds, arguments.work), [None] * len(seeds), [START]
    with ProcessPoolExecutor() as processes:
        for step in range(1, arguments.steps + 1):
            playing = partial(match, columns=path[-1], nudges=nudges, work=arguments.work)
            seeds = range(seeds.stop, seeds.stop + len(seeds))
            changes, starts = zip(*processes.map(playing, seeds, starts), strict=True)
            path.append(path[-1] + arguments.rate * sum(changes))
            print(f"step {step} of {arguments.steps}", flush=True)
    use(np.mean(path[-1 - arguments.steps // 3 :], axis=0))  # the mean of the last third has less noise
    WEIGHTS.write(HEADING)
    PURSUIT.write(PURSUIT_HEADING)


if __name__ == "__main__":
    main()
