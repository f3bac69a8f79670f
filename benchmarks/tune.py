"""Fits EVOQ!'s weights to games that the bot plays against itself, and rewrites its `weights.toml`.

A position's target is the chance of winning that later searches gave its side, and in the end the result,
with the nearer ones counting more: temporal-difference learning. The weights are moved towards those targets
by least squares. Run it again with further seeds, and the new weights play the next games.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from self_play import Scorer, keep, play, white_score

from notation.evoq import evaluation
from notation.evoq.bot import STRATEGY
from notation.weights import PRECISION

FIRST_SEED = 1_000_000  # matches use the seeds below it
SCALE = 250  # the score at which the odds of winning are e to 1, as reviews assume
DECAY = 0.85  # how much of a target comes from later plies
RANDOM_PLIES, PLY_CAP = 4, 160
# The fit's doubts, in points of score: that a weight has changed, and that the two sides' weights differ.
DRIFT, ASYMMETRY, NOISE = 30, 20, 0.6
STEPS, NUDGE = 3, 8 * PRECISION
HEADING = "Tuned by self-play: a feature's worth to the side to move, and to the side that waits."


def chance(score):
    return 1 / (1 + np.exp(-np.clip(score / SCALE, -30, 30)))


def examples(seed: int, work: int, records: Path | None) -> list[tuple[str, float]]:
    """Plays one game, and returns its quiet positions, each with its target."""
    engine = Scorer(work)
    game = play("evoq", engine, engine, seed, RANDOM_PLIES, PLY_CAP)
    keep(game, records)
    found, later = [], white_score(game) if game.end.outcome() else None
    for position in reversed(list(game.positions())[RANDOM_PLIES:-1]):
        expected = engine.expected[position]
        for_white = abs(position.side - chance(expected.score))
        later = for_white if later is None else DECAY * later + (1 - DECAY) * for_white
        is_quiet = expected.turn not in STRATEGY.captures(STRATEGY.read(position.fen()))
        if is_quiet and not (expected.wins_in or expected.loses_in):
            found.append((position.fen(), round(float(abs(position.side - later)), 4)))
    return found


def fit(samples: list[tuple[str, float]]) -> None:
    """Moves the weights towards the samples by the Gauss-Newton method, and writes them."""
    weights, count = evaluation.WEIGHTS, len(evaluation.WEIGHTS.names)
    states = [STRATEGY.read(fen) for fen, _ in samples]
    measures, targets = list(map(evaluation.measure, states)), np.array([target for _, target in samples])

    def scores(values):
        whole = [round(value) for value in values]
        weights.columns = [whole[:count], whole[count:]]
        return np.array(list(map(evaluation.weigh, measures)))

    start = values = np.array(weights.columns, float).ravel()
    weighed = scores(start)
    untuned = np.array(list(map(evaluation.evaluate, states))) - weighed
    slopes = np.column_stack([scores(start + NUDGE * unit) - weighed for unit in np.eye(2 * count)]) / NUDGE
    # A doubt is about a feature's effect on the score, so one with large counts may move less.
    sizes = np.maximum(1, np.array(measures, float).reshape(-1, count).std(axis=0)) / PRECISION
    drift = np.diag(np.tile(sizes, 2) / DRIFT) ** 2
    gaps = np.hstack([np.diag(sizes), -np.diag(sizes)]) / ASYMMETRY
    for _ in range(STEPS):
        predicted = chance(scores(values) + untuned)
        print(f"{len(samples)} positions, error {np.sqrt(np.mean((predicted - targets) ** 2)):.4f}")
        jacobian = slopes * (predicted * (1 - predicted) / SCALE / NOISE)[:, None]
        pull = jacobian.T @ (targets - predicted) / NOISE - drift @ (values - start) - gaps.T @ gaps @ values
        values = values + np.linalg.solve(jacobian.T @ jacobian + drift + gaps.T @ gaps, pull)
    weights.columns = values.round().astype(int).reshape(2, count).tolist()
    weights.write(HEADING)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "games_file", type=Path, help="keeps each game's examples, for this run and later ones"
    )
    parser.add_argument("--games", type=int, default=300, help="how many more to play")
    parser.add_argument("--latest", type=int, default=1000, help="how many games to fit to")
    parser.add_argument("--work", type=int, default=1500, help="for each turn")
    parser.add_argument("--records", type=Path, help="a file to add the games to")
    arguments = parser.parse_args()
    with arguments.games_file.open("a+", encoding="utf-8") as file:
        file.seek(0)
        games = list(map(json.loads, file))
        seeds = range(FIRST_SEED + len(games), FIRST_SEED + len(games) + arguments.games)
        playing = partial(examples, work=arguments.work, records=arguments.records)
        with ProcessPoolExecutor() as processes:
            for found in processes.map(playing, seeds):
                games.append(found)
                print(json.dumps(found), file=file, flush=True)
    fit([sample for game in games[-arguments.latest :] for sample in game])


if __name__ == "__main__":
    main()
