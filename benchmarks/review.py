"""What a review costs, in turns of the bot's level 3, and how many planted losing turns it marks."""

import argparse
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count, cycle, islice

import notation
from notation import Line, Position, Turn
from notation.engine.proofs import Prover, TooHardError
from notation.engine.review import Grade, review
from notation.engine.search import choose
from notation.registry import STRATEGIES

FIRST_SEED = 200_000  # the review was tuned and is tested on lower ones
PLY_CAP = 120
PLIES_TIMED = 60
PROOF_WORK = 60_000
PLACES_TRIED, TURNS_TRIED, TURNS_LISTED = 12, 8, 20_000
# Each game with the length of the loss. In Vocare a loss in three is too hard to prove.
KINDS = [("evoq", 1), ("evoq", 2), ("evoq", 3), ("vocare", 1), ("vocare", 2)]
# White's and Black's. Equal levels seldom finish a game of Vocare.
LEVELS = {"evoq": [(1, 2), (2, 1), (2, 2)], "vocare": [(1, 2), (2, 1)]}


def play_on(game: Line, levels: tuple[int, int], seed: int, plies: int = PLY_CAP) -> Line:
    seen = {position.repetition_key() for position in game.positions()}
    while not game.end.outcome() and len(game.turns) < plies:
        game.play(choose(game.end, levels[game.end.side], seed, seen=seen, clock=lambda: 0.0))
        seen.add(game.end.repetition_key())
    return game


def part(game: Line, start: int, stop: int) -> Line:
    taken = Line(list(game.positions())[start])
    for turn in game.turns[start:stop]:
        taken.play(turn)
    return taken


def may_lose(position: Position, length: int) -> bool:
    """False where the side to move has more units than can be killed in so many turns."""
    strategy = STRATEGIES[position.variant]
    return strategy.is_win_near(strategy.skip(strategy.read(position.fen())), length)


def losing_turn(position: Position, played: Turn, length: int, dice: random.Random) -> Turn | None:
    """A random turn that is proved to lose in just so many, where the bot's own is proved not to."""
    turns = list(islice(position.legal_turns(), TURNS_LISTED))
    tried = dice.sample(turns, min(len(turns), TURNS_TRIED))

    def loses_in(turn: Turn, longest: int) -> int | None:
        return Prover(position.variant, PROOF_WORK).length(position.play(turn), longest)

    try:
        # Ruling out a loss in three is slow, so it is looked for only where some turns lose sooner.
        if length == 3 and not 0 < sum(bool(loses_in(turn, 2)) for turn in tried) < len(tried):
            return None
        for turn in tried:
            if loses_in(turn, length) == length:
                holds = not Prover(position.variant, PROOF_WORK).win(position.play(played), length)
                return turn if holds else None
    except TooHardError:
        pass
    return None


def planted(name: str, length: int, seed: int) -> tuple[Line, int] | None:
    """A bot game with one turn replaced and the rest played anew, and the ply of that turn."""
    dice = random.Random(seed)
    levels = dice.choice(LEVELS[name])
    game = play_on(Line(notation.position(name)), levels, seed)
    positions = list(game.positions())
    places = [at for at in range(len(game.turns)) if may_lose(positions[at], length)]
    for at in dice.sample(places, min(len(places), PLACES_TRIED)):
        if turn := losing_turn(positions[at], game.turns[at], length, dice):
            changed = part(game, 0, at)
            changed.play(turn)
            # Level 1 often overlooks the win, and then the rest of the game does not give the turn away.
            return play_on(changed, levels, seed), at + 1
    return None


def sample(games: int, first_seed: int, lengths: list[int]) -> Iterator[tuple[str, int, int, Line, int]]:
    """As many of each kind as of any other."""
    kinds, seeds = [kind for kind in KINDS if kind[1] in lengths], count(first_seed)
    for number in range(games):
        name, length = kinds[number % len(kinds)]
        yield next((name, length, seed, *made) for seed in seeds if (made := planted(name, length, seed)))


def find_planted(games: int, first_seed: int, lengths: list[int]) -> None:
    total, marked, proved = Counter(), Counter(), Counter()
    turns = other_marks = 0
    for name, length, seed, game, ply in sample(games, first_seed, lengths):
        marks = {mark.ply: mark for mark in review(game).marks if mark.grade is not Grade.INACCURACY}
        kind = f"{name}, loses in {length}"
        total[kind] += 1
        marked[kind] += ply in marks
        proved[kind] += ply in marks and marks[ply].allowed > 0
        turns, other_marks = turns + len(game.turns) - 1, other_marks + len(marks.keys() - {ply})
        if ply not in marks:
            print(f"Not marked: {kind}, seed {seed}, ply {ply} of {len(game.turns)}", flush=True)
        if total.total() % 10 == 0:
            print(f"{marked.total()} of {total.total()} so far", file=sys.stderr, flush=True)
    for kind in total:
        print(f"{kind}: {marked[kind]} of {total[kind]} marked, {proved[kind]} with a proof")
    print(f"{marked.total()} of {games} planted turns are marked ? or ??")
    print(f"So are {other_marks / turns:.0%} of the other turns of those games")


def long_games(name: str, first_seed: int) -> Iterator[Line]:
    """By turns the first 60 turns of a game, and the last 60 of one that was won, where the proofs are."""
    seeds = count(first_seed)
    for is_ending in cycle((False, True)):
        for seed in seeds:
            levels = random.Random(seed).choice(LEVELS[name]) if is_ending else (2, 2)
            whole = play_on(
                Line(notation.position(name)), levels, seed, PLY_CAP if is_ending else PLIES_TIMED
            )
            if len(whole.turns) >= PLIES_TIMED and (whole.end.outcome() or not is_ending):
                yield part(whole, len(whole.turns) - PLIES_TIMED, len(whole.turns))
                break


def time_reviews(name: str, games: int, first_seed: int) -> None:
    """In processor time, against level 3 in every third of the same positions."""
    ratios, seconds = [], []
    for game in islice(long_games(name, first_seed), games):
        positions = list(game.positions())[:-1:3]
        started = time.process_time()
        review(game)  # first, so that level 3 warms no cache for it
        between = time.process_time()
        for position in positions:
            choose(position, 3, 0, clock=lambda: 0.0)
        seconds.append(between - started)
        ratios.append(seconds[-1] / ((time.process_time() - between) / len(positions)))
    print(
        f"{name}: a review of {PLIES_TIMED} turns takes {statistics.mean(seconds):.1f} s of CPU, as much as "
        f"{statistics.mean(ratios):.1f} level 3 turns (from {min(ratios):.1f} to {max(ratios):.1f})",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["cost", "planted"])
    parser.add_argument("--games", type=int, default=100, help="with a planted turn")
    parser.add_argument("--lengths", type=int, nargs="+", default=[1, 2, 3], help="of the planted losses")
    parser.add_argument("--timed", type=int, default=6, help="reviews of each game")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    arguments = parser.parse_args()
    if arguments.only != "planted":
        for name in notation.GAMES:
            time_reviews(name, arguments.timed, arguments.first_seed)
    if arguments.only != "cost":
        find_planted(arguments.games, arguments.first_seed, arguments.lengths)
    print(f"The run took {time.process_time() / 60:.0f} minutes of CPU")


if __name__ == "__main__":
    main()
