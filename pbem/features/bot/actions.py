"""Starts games against the bot, and gives hints in them."""

from dataclasses import replace

import notation
from notation.messages import msg
from notation.registry import STRATEGIES
from pbem.db import hold_lock
from pbem.features.bot import opinions
from pbem.features.bot.opinions import NoOpinionWhileRunning
from pbem.play import jobs
from pbem.play.accounts import players
from pbem.play.accounts.accounts import BOT_NAME
from pbem.play.actions import following
from pbem.play.actions.signals import GameChanged, PlayerNamed
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Event, Limit, LimitReached, Refusal, template
from pbem.play.games import games
from pbem.play.games.refusals import GameIsOver, NotYourGame
from pbem.play.games.terms import Terms
from pbem.play.report import Diagram, Report


class BotDoesNotPlay(Refusal):
    sentence = template("The bot does not play that game.")


DEFAULT_LEVEL = 2
MOST_BOT_GAMES = 10  # running, for one player
TURN_JOB, HINT_JOB = "bot", "hint"


def start_game(work: UnitOfWork, terms: Terms) -> None:
    db, player = work.db, work.player
    if terms.variant not in STRATEGIES:
        raise BotDoesNotPlay
    if sum(game.level is not None for game in games.running(db, player)) >= MOST_BOT_GAMES:
        raise LimitReached(Limit.BOT_GAMES, MOST_BOT_GAMES)
    hold_lock(db, "names")
    bot = players.by_name(db, BOT_NAME)
    if bot is None:
        bot = players.add(db, BOT_NAME, work.now, is_program=True)
        work.signal(PlayerNamed(bot))
    work.start_game(player, bot, replace(terms, level=terms.level or DEFAULT_LEVEL))


def schedule_turn(work: UnitOfWork, change: GameChanged) -> None:
    """Has the bot think if it is to move in a game of its own, and otherwise not."""
    if (game := change.locked.game).level:
        is_bots_turn = game.is_running and game.to_move.is_program
        jobs.schedule(work.db, TURN_JOB, game.id, game.updated_at if is_bots_turn else None)


class TurnSuggested(Event):
    variant: str
    fen: str
    turn: str

    def report(self) -> Report:
        position = notation.position(self.variant, self.fen)
        turn, after = position.step(self.turn)
        advice = (
            msg("You can win in one with {turn}.", turn=self.turn)
            if position.wins_with(turn)
            else msg("In the computer's opinion {turn} is your best turn.", turn=self.turn)
        )
        shown = Diagram(
            after,
            position.side,
            turn,
            msg("The board as it would be after {turn}", turn=self.turn),
            [position.describe(turn)],
        )
        return Report(
            [advice, msg("Nothing has been played. Reply with this turn, or with any other.")],
            diagrams=[shown],
            headline=msg("A hint for your turn"),
        )


class HintMustWait(Event):
    """It is the bot's turn. This is no refusal, which would undo a turn in the same mail."""

    def report(self) -> Report:
        return Report([msg('It is the bot\'s turn. Reply "hint" to the mail that brings its answer.')])


def hint(work: UnitOfWork, number: int) -> None:
    work.settle()
    game = work.lock(number).game
    if game.seat_of(work.player) is None:
        raise NotYourGame(number)
    if not game.is_running:
        raise GameIsOver(number)
    if opinions.is_between_people(game):
        raise NoOpinionWhileRunning(number)
    if game.to_move.is_program:
        following.show(work, number)
        work.tell(HintMustWait())
        return
    opinions.require_no_position_in_play(work.db, game, [game.position])
    work.answer.is_deferred = True
    if not work.is_muted:
        opinions.add_request(work.db, game, work.player)
        jobs.schedule(work.db, HINT_JOB, number, work.now)
