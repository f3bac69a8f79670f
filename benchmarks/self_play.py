"""Plays games between two engines, for the scripts that measure the bot, tune it and collect its puzzles."""

import json
import math
import os
import random
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import notation
from notation import Position, Record
from notation.engine.search import Level, Search, choose

PLY_CAP = 300
MOST_TURNS_LISTED = 200_000

# Runs in another checkout, by the names that every release has.
_SERVE_TURNS = """
import json, sys, time, notation
from pbem.play.search import choose
for line in sys.stdin:
    name, fen, level, seed, seen = json.loads(line)
    position, started = notation.position(name, fen), time.process_time()
    turn = choose(position, level, seed, seen=seen, clock=time.process_time)
    print(json.dumps([str(turn), time.process_time() - started]), flush=True)
"""


@dataclass
class Player:
    """One level of this checkout's bot, or random play at level 0. It keeps each turn's processor time."""

    level: int
    seconds: list[float] = field(default_factory=list)

    def __str__(self) -> str:
        return f"level {self.level}" if self.level else "random"

    def turn(self, position: Position, seed: int, seen: list[str]) -> str:
        started = time.process_time()
        if self.level:
            turn = choose(position, self.level, seed, seen=seen, clock=time.process_time)
        else:
            turn = random_turn(position, random.Random(f"{seed} {position.fen()}"))
        self.seconds.append(time.process_time() - started)
        return str(turn)


class OtherCheckout(Player):
    """One level of the bot of another checkout, in a process that ends with this one."""

    def __init__(self, level: int, checkout: Path) -> None:
        super().__init__(level)
        self.name, pipe = checkout.name, subprocess.PIPE
        settings = os.environ | {"PYTHONPATH": str(checkout.resolve())}
        command = [sys.executable, "-P", "-c", _SERVE_TURNS]
        self._process = subprocess.Popen(command, env=settings, stdin=pipe, stdout=pipe, text=True)

    def __str__(self) -> str:
        return f"level {self.level} of {self.name}"

    def turn(self, position: Position, seed: int, seen: list[str]) -> str:
        question = [position.variant, position.fen(), self.level, seed, seen]
        print(json.dumps(question), file=self._process.stdin, flush=True)
        turn, seconds = json.loads(self._process.stdout.readline())
        self.seconds.append(seconds)
        return turn


@dataclass
class Scorer:
    """The search of level 3 with any amount of work. It keeps what it expected in each position."""

    work: int
    whim: int = 10
    expected: dict = field(default_factory=dict)

    def __str__(self) -> str:
        return "computer"

    def turn(self, position: Position, seed: int, seen: list[str]) -> str:
        self.expected[position] = Search(position, Level(self.work, whim=self.whim)).choose(seed, set(seen))
        return str(self.expected[position].turn)


def random_turn(position: Position, dice: random.Random) -> notation.Turn:
    return dice.choice(list(islice(position.legal_turns(), MOST_TURNS_LISTED)))


def play(name: str, white, black, seed: int, random_plies: int = 0, ply_cap: int = PLY_CAP) -> Record:
    """Returns a game from the standard set-up, which begins with `random_plies` random turns."""
    game = Record(notation.position(name), {"Round": str(seed), "White": str(white), "Black": str(black)})
    dice = random.Random(seed)
    while not game.end.outcome() and len(game.turns) < random_plies:
        game.play(random_turn(game.end, dice))
    return play_on(game, white, black, seed, ply_cap)


def play_on(game: Record, white, black, seed: int, ply_cap: int) -> Record:
    """Plays a game on until it ends, has `ply_cap` plies, or a position has stood three times."""
    seen = Counter(position.repetition_key() for position in game.positions())
    while not game.end.outcome() and len(game.turns) < ply_cap and max(seen.values()) < 3:
        game.play((white, black)[game.end.side].turn(game.end, seed, list(seen)))
        seen[game.end.repetition_key()] += 1
    return game


def keep(game: Record, records: Path | None) -> None:
    """Adds a game to a file of records, if one is named."""
    if records:
        with records.open("a", encoding="utf-8") as file:
            file.write(str(game))


def white_score(game: Record) -> float:
    """Returns 1 if White won, 0 if Black did, and a half for any other game."""
    return {"1-0": 1, "0-1": 0}.get(game.end.result(), 0.5)


def interval(share: float, count: int) -> str:
    """Returns a share of `count` games with Wilson's 95% interval. Draws make that a little too wide."""
    spread = 1.96**2 / count
    middle = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return f"{share:.1%} ({middle - half:.0%} to {middle + half:.0%})"
