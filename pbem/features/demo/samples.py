"""The demo's sample games and tournaments. The bot played them in advance, so that the demo starts at once.

`python -m pbem.features.demo.samples` has it play new ones.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from itertools import count, islice, product
from pathlib import Path
from random import Random

import notation
from notation import Record
from notation.engine import search
from notation.registry import STRATEGIES
from pbem.cli.opening import DemoStarted
from pbem.db import Connection
from pbem.features.archive import listing
from pbem.features.tournaments import actions, progress
from pbem.features.tournaments.store import DEFAULT_AT_ONCE, Format, Tournament
from pbem.play.accounts import players
from pbem.play.accounts.players import Player
from pbem.play.actions import playing
from pbem.play.actions.signals import PlayerNamed
from pbem.play.actions.unit_of_work import Setup, UnitOfWork
from pbem.play.games import games
from pbem.play.games.terms import Terms

_FILE = Path(__file__).with_suffix(".pgn")
_TOURNAMENT_FILE = _FILE.with_name("tournament_samples.pgn")
_TOURNAMENT_GAMES = 8  # six for the round robin, and two for the ladder
_LEVELS = ((3, 2), (2, 3), (2, 3))  # White's and Black's
_LONGEST_GAME = 160
_UNFINISHED_AT = 24  # the last of each kind, so that the front page has live games


def fill_demo(work: UnitOfWork, _: DemoStarted) -> None:
    """Adds the sample games and tournaments, unless the archive has games."""
    if add_to_empty_archive(work.db, work.setup, work.now):
        _add_tournaments(work.db, work.setup, work.now)


def _add_program(db: Connection, setup: Setup, name: str, now: datetime) -> Player:
    program = players.add(db, name, now, is_program=True)
    UnitOfWork(db, setup, now).signal(PlayerNamed(program))
    return program


def add_to_empty_archive(db: Connection, setup: Setup, now: datetime) -> bool:
    """Single games. False if it is not empty."""
    if listing.newest(db, listing.Filter(), limit=1):
        return False
    made = {name: _add_program(db, setup, name, now) for name in map(_name, _LEVELS[0])}
    for record in notation.read(_FILE):
        white, black = (made[record.tags[side]] for side in ("White", "Black"))
        work = UnitOfWork(db, setup, now)
        game = work.start_game(
            white, black, Terms(record.start.variant, "white", fen=record.start.fen(), clock=None)
        )
        for turn in record.turns:
            game = playing.play_for_side_to_move(db, setup, game, str(turn), now)
    return True


def _add_tournaments(db: Connection, setup: Setup, now: datetime) -> None:
    """A finished round robin, and a ladder on which the bot answers a visitor's challenges."""
    entrants = [_add_program(db, setup, f"computer-{letter}", now) for letter in "abcd"]
    records = notation.read(_TOURNAMENT_FILE)
    terms = Terms(next(iter(STRATEGIES)), rated=False, clock=None, level=1)

    def act(
        action: Callable[..., object], number: int, *others: object, player: Player | None = None
    ) -> None:
        work = UnitOfWork(db, setup, now, player=player, chance=Random(0))
        action(work, number, *others)
        progress.advance(work, number)
        work.announce()
        while running := [game for each in entrants for game in games.running(db, each)]:
            game = running[0]
            for turn in next(records).turns:
                game = playing.play_for_side_to_move(db, setup, game, str(turn), now)

    cup = Tournament(name="Computer-made sample cup", format=Format.ROUND_ROBIN, terms=terms, at_once=1)
    ladder = replace(cup, name="Computer-made sample ladder", format=Format.LADDER, at_once=DEFAULT_AT_ONCE)
    numbers = [actions.make(UnitOfWork(db, setup, now), each).id for each in (cup, ladder)]
    for number, player in product(numbers, entrants):
        act(actions.join, number, player)
    act(actions.start, numbers[0])
    for player in entrants[2:]:
        act(actions.climb, numbers[1], player=player)


def _name(level: int) -> str:
    return f"computer-{level}"


def _played(variant: str, levels: tuple[int, int], plies: int, seed: int) -> Record:
    record = Record(notation.position(variant), {"White": _name(levels[0]), "Black": _name(levels[1])})
    seen = set()
    while len(record.turns) < plies and not record.end.outcome():
        seen.add(record.end.repetition_key())
        record.play(search.choose(record.end, levels[record.end.side], seed + len(record.turns), seen=seen))
    return record


def _new_samples() -> list[Record]:
    seeds, records = count(0, 1000), []
    for number, levels in enumerate(_LEVELS, 1):
        ends = number < len(_LEVELS)
        for variant in STRATEGIES:
            tries = (
                _played(variant, levels, _LONGEST_GAME if ends else _UNFINISHED_AT, seed) for seed in seeds
            )
            records.append(next(each for each in tries if bool(each.end.outcome()) == ends))
    return records


def _new_tournament_games() -> list[Record]:
    """Short ones that are won on the board, since the demo plays them through as it starts."""
    variant = next(iter(STRATEGIES))
    tries = (_played(variant, (2, 1) if seed % 2000 else (1, 2), 40, seed) for seed in count(0, 1000))
    return list(islice((each for each in tries if each.end.outcome()), _TOURNAMENT_GAMES))


if __name__ == "__main__":
    _TOURNAMENT_FILE.write_text("".join(map(str, _new_tournament_games())), encoding="utf-8")
    _FILE.write_text("".join(map(str, _new_samples())), encoding="utf-8")
