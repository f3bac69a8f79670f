"""The bot's levels against each other and against random play, and its slowest turns."""

import argparse
import random
import re
import statistics
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

import notation
from notation.engine.search import LEVELS, choose

RANDOM = 0
PAIRINGS = ["1-0", "2-0", "2-1", "3-2"]
PLY_CAP = 600
MOST_TURNS_LISTED = 200_000
FEATURES = {
    "evoq": {"sorceries": ",", "fusions": "="},
    "vocare": {"builds": r"\+", "summons": "@", "merges": "="},
}


@dataclass
class Tally:
    """What one player did over a match."""

    seconds: list[float] = field(default_factory=list)
    turns_with: Counter[str] = field(default_factory=Counter)
    games_with: Counter[str] = field(default_factory=Counter)


def random_turn(position: notation.Position, dice: random.Random) -> notation.Turn:
    return dice.choice(list(islice(position.legal_turns(), MOST_TURNS_LISTED)))


def play(
    name: str, levels: tuple[int, int], seed: int, tallies: dict[int, Tally]
) -> tuple[int | None, list[str]]:
    """The winner's level, or None for a draw, and the turns. `levels` are White's and Black's."""
    dice, position = random.Random(seed), notation.position(name)
    seen, turns = {position.repetition_key()}, []
    while not position.outcome() and len(turns) < PLY_CAP and turns[-2:] != ["pass", "pass"]:
        level, started = levels[position.side], time.perf_counter()
        turn = random_turn(position, dice) if level == RANDOM else choose(position, level, seed, seen=seen)
        tallies[level].seconds.append(time.perf_counter() - started)
        position = position.play(turn)
        seen.add(position.repetition_key())
        turns.append(str(turn))
    for side, level in enumerate(levels):
        for feature, sign in FEATURES[name].items():
            count = sum(bool(re.search(sign, turn)) for turn in turns[side::2])
            tallies[level].turns_with[feature] += count
            tallies[level].games_with[feature] += bool(count)
    outcome = position.outcome()
    return (levels[outcome.winner] if outcome else None), turns


def match(name: str, upper: int, lower: int, seeds: range, show: bool) -> None:
    tallies, winners, games = {upper: Tally(), lower: Tally()}, Counter(), []
    for seed in seeds:
        levels = (lower, upper) if seed % 2 else (upper, lower)
        winner, turns = play(name, levels, seed, tallies)
        winners[winner] += 1
        games.append(tuple(turns))
        if show:
            print(f"seed {seed}, levels {levels}, winner {winner}: {' '.join(turns)}")
    score = (winners[upper] + winners[None] / 2) / len(seeds)
    lengths, tally = [len(game) for game in games], tallies[upper]
    used = ", ".join(
        f"{tally.turns_with[feature]} {feature} in {tally.games_with[feature]} games"
        for feature in FEATURES[name]
    )
    print(
        f"{name} {upper} v {lower or 'random'}: +{winners[upper]} ={winners[None]} -{winners[lower]}, "
        f"{score:.1%}; {len(set(games))} distinct games, median {statistics.median(lengths):.0f} plies, "
        f"longest {max(lengths)}; level {upper} took {statistics.mean(tally.seconds) * 1000:.0f} ms a turn, "
        f"at most {max(tally.seconds):.2f} s, with {used}",
        flush=True,
    )


def hard_positions() -> dict[str, notation.Position]:
    def vocare(rows: list[str], white_walls: str = "-", black_walls: str = "-") -> notation.Position:
        return notation.position("vocare", f"{'/'.join(rows)} w {white_walls} {black_walls} 40")

    def wall(row: int, height: int = 1) -> str:
        return ",".join(f"{column}{row}:{height}" for column in "abcdefghijkl")

    return {
        "96 Sovereigns in two armies": vocare(["v" * 12] * 4 + ["12"] * 4 + ["V" * 12] * 4),
        "72 Sovereigns in a melee": vocare(["V1v1" * 3, "1v1V" * 3] * 6),
        "36 Sovereigns with room to move": vocare(["V1v1" * 3, "12", "v1V1" * 3, "12"] * 3),
        "Sovereigns in cities of 48 tiles": vocare(
            ["12", "v1" * 6, *["12"] * 8, "V1" * 6, "12"], wall(5), wall(8)
        ),
        "60 Sovereigns round a walled city": vocare(["12"] * 6 + ["V" * 12] * 5 + ["12"], "-", wall(8, 9)),
        "a Sovereign with no escape": vocare(
            ["12", "1v3v3v2", *["12"] * 3, "1v7v2", "5V6", *["12"] * 3, "1v3v3v2", "12"]
        ),
        "EVOQ! with 36 pieces and full pits": notation.position(
            "evoq", "1PS1p/SP2ps/1GU1ug1/PD3dps/ECS3sce/UP3gps/1GD1up1/SP2ps/1P1p1 w CUSGPDcusgpd SGPsgp - 30"
        ),
    }


def time_hard_positions() -> None:
    for title, position in hard_positions().items():
        seconds = []
        for level in LEVELS:
            started = time.perf_counter()
            position.play(choose(position, level, 0, seen={position.repetition_key()}))
            seconds.append(f"level {level} {time.perf_counter() - started:.2f} s")
        print(f"{title}: {', '.join(seconds)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=40, help="for each pairing")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", choices=[*FEATURES, "hard"])
    parser.add_argument("--pairings", nargs="+", default=PAIRINGS, help="such as 2-1; 0 is random play")
    parser.add_argument("--show", action="store_true", help="print each game")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.games)
    for name in FEATURES:
        if arguments.only in (None, name):
            for pairing in arguments.pairings:
                upper, lower = map(int, pairing.split("-"))
                match(name, upper, lower, seeds, arguments.show)
    if arguments.only in (None, "hard"):
        time_hard_positions()


if __name__ == "__main__":
    main()
