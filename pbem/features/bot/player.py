"""The bot's turns and hints, as jobs. It thinks outside any transaction, and then plays as anyone does."""

import logging
from collections.abc import Callable
from contextlib import suppress
from random import Random, SystemRandom

from notation.engine.search import LEVELS
from notation.engine.tasks import TurnTask
from pbem.cli.loop import Loop
from pbem.clock import Clock
from pbem.db import Connection, Database
from pbem.features.bot import opinions
from pbem.features.bot.actions import HINT_JOB, TURN_JOB, TurnSuggested
from pbem.features.bot.thinking import Thinker
from pbem.play.actions import playing
from pbem.play.actions.unit_of_work import Setup
from pbem.play.games import games, records
from pbem.play.games.games import StoredGame
from pbem.play.games.refusals import OutdatedMail
from pbem.play.jobs import JobRunner
from pbem.settings import Settings

_HANGS_AFTER_SECONDS = 30
_NICENESS = 10  # other players' mail comes first

log = logging.getLogger(__name__)


def runner(
    database: Database,
    setup: Setup,
    clock: Clock,
    think: Callable[[TurnTask], str],
    chance: Random | None = None,
) -> JobRunner:
    seeds = chance or SystemRandom()

    def problem(db: Connection, game: StoredGame, level: int) -> TurnTask:
        played = records.replay(game, games.turns_of(db, game))
        seen = [position.repetition_key() for position in played.positions()]
        return TurnTask(game.variant, game.fen, level, seeds.getrandbits(32), list(game.barred_now), seen)

    def take_turn(game_id: int) -> None:
        with database.read() as db:
            game = games.get(db, game_id)
            if not (game and game.level and game.is_running and game.to_move.is_program):
                return
            asked = problem(db, game, game.level)
        choice = think(asked)
        # The game may have moved on meanwhile, and then has a new job if it needs one.
        with suppress(OutdatedMail), database.write() as db:
            playing.play_for_side_to_move(db, setup, game, choice, clock())
            log.info("The bot moved in game %d", game_id)

    def give_hint(game_id: int) -> None:
        with database.read() as db:
            game = games.get(db, game_id)
            if not (game and game.is_running and opinions.requesters(db, game)):
                return
            asked = problem(db, game, max(LEVELS))
        choice = think(asked)
        with database.write() as db:
            present = games.get(db, game_id, lock=True)
            if present and present.revision == game.revision:
                opinions.answer_requests(
                    db, present, clock(), lambda _: TurnSuggested(game.variant, game.fen, choice)
                )

    return JobRunner(database, clock, {TURN_JOB: take_turn, HINT_JOB: give_hint})


def loops(database: Database, settings: Settings, clock: Clock) -> list[Loop]:
    thinker = Thinker("search", _NICENESS, _HANGS_AFTER_SECONDS)
    step = runner(database, settings, clock, thinker.think).run_next
    return [Loop("bot", step, follows_mail=True, interrupt=thinker.stop)]
