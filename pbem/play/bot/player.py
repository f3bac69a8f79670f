"""The bot's turns and hints, as jobs. It thinks outside any transaction, and then plays as anyone does."""

import json
import logging
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from random import Random, SystemRandom

from notation.engine.search import LEVELS
from pbem.clock import Clock
from pbem.play.actions import playing, reviews
from pbem.play.archive import records
from pbem.play.bot.thinking import Problem
from pbem.play.jobs import JobError, JobRunner
from pbem.play.refusals import OutdatedMail
from pbem.store import Connection, Database
from pbem.store.play import games
from pbem.store.play.games import StoredGame
from pbem.store.play.jobs import Kind
from pbem.store.play.reviews import requesters

_HANGS_AFTER_SECONDS = 30
_LONGEST_ERROR = 4000

log = logging.getLogger(__name__)


def think_in_subprocess(problem: Problem) -> str:
    """A process for each turn: it holds no lock of ours, and leaves no memory behind."""
    try:
        return subprocess.run(
            [sys.executable, "-P", "-m", Problem.__module__],
            input=json.dumps(asdict(problem)),
            capture_output=True,
            text=True,
            timeout=_HANGS_AFTER_SECONDS,
            check=True,
        ).stdout.strip()
    except subprocess.CalledProcessError as error:
        raise JobError(
            f"The search ended with status {error.returncode}.\n{error.stderr[-_LONGEST_ERROR:]}"
        ) from None


def runner(
    database: Database,
    clock: Clock,
    chance: Random | None = None,
    think: Callable[[Problem], str] = think_in_subprocess,
) -> JobRunner:
    seeds = chance or SystemRandom()

    def problem(db: Connection, game: StoredGame, level: int) -> Problem:
        played = records.replay(game, games.turns_of(db, game))
        seen = [position.repetition_key() for position in played.positions()]
        return Problem(game.variant, game.fen, level, seeds.getrandbits(32), list(game.barred_now), seen)

    def take_turn(game_id: int) -> None:
        with database.read() as db:
            game = games.get(db, game_id)
            if not (game and game.level and game.is_running and game.to_move.is_program):
                return
            asked = problem(db, game, game.level)
        choice = think(asked)
        # The game may have moved on meanwhile, and then has a new job if it needs one.
        with suppress(OutdatedMail), database.write() as db:
            playing.play_for_side_to_move(db, game, choice, clock())
            log.info("The bot moved in game %d", game_id)

    def give_hint(game_id: int) -> None:
        with database.read() as db:
            game = games.get(db, game_id)
            if not (game and game.is_running and requesters(db, game)):
                return
            asked = problem(db, game, max(LEVELS))
        choice = think(asked)
        with database.write() as db:
            present = games.get(db, game_id, lock=True)
            if present and present.revision == game.revision:
                reviews.send_hint(db, present, choice, clock())

    return JobRunner(database, clock, {Kind.BOT: take_turn, Kind.HINT: give_hint})
