"""What happens when a side's time runs out: it loses, unless a turn that it typed only waits for a yes."""

from datetime import datetime

from notation import Side, Turn
from notation.messages import Message, msg
from pbem.play import times
from pbem.play.clocks import clocks
from pbem.play.events import Refusal, template
from pbem.play.games import typed_turns
from pbem.play.games.events import Ending, GameEnded, OneSidedEvent
from pbem.play.games.games import Termination
from pbem.play.notices import requests
from pbem.play.queues import keys
from pbem.play.referee import turns
from pbem.play.referee.endings import NO_RESULT, end
from pbem.play.referee.locked import LockedGame


class TypedTurnPlayed(OneSidedEvent):
    sentence = template(
        "Your time ran out before you answered our question about your turn. "
        "So that the game would not end on time, we played the turn that you had typed. "
        "Nothing else in that mail was carried out."
    )


class ClaimMetByTurn(OneSidedEvent):
    sentence = template(
        "Your claim does not count: your opponent had already sent a turn, which only waited to be confirmed."
    )


class NoClockRuns(Refusal):
    sentence = template("No clock is running in this game, so there is no win to claim.")


class OwnClockRuns(Refusal):
    sentence = template("It is your own turn, so your opponent's clock is not running.")


class ClockNotRunOut(Refusal):
    name: str
    deadline: datetime

    def explain(self) -> Message:
        return msg(
            "{name}'s clock has not run out. It does on {deadline}.",
            name=self.name,
            deadline=times.moment(self.deadline),
        )


class ClaimMustWait(Refusal):
    sentence = template(
        "Mail that came in time may still be on its way through this server, so no claim counts "
        "yet. You will get a mail when one does."
    )


def time_out_if_late(locked: LockedGame) -> bool:
    """Times out a side whose time had run out when the present mail arrived, and returns whether it did.

    A game with a soft clock is left for the opponent to claim.
    """
    game = locked.game
    takes_a_claim = game.is_soft and game.has_moved(game.position.side)
    if takes_a_claim or not locked.has_run_out(locked.arrived):
        return False
    _time_out(locked)
    return True


def claim(locked: LockedGame, side: Side) -> None:
    """Times out a side's opponent. Raises a `Refusal` unless their clock has run out."""
    game = locked.require_running()
    time = clocks.allowance(game)
    if not game.clock or time is None:
        raise NoClockRuns
    if game.position.side is side:
        raise OwnClockRuns
    if not locked.has_run_out(locked.arrived):
        deadline = locked.stopwatch.when_spent(time)
        raise ClockNotRunOut(game.to_move.name, deadline) if deadline >= locked.arrived else ClaimMustWait
    _time_out(locked)
    if TypedTurnPlayed(side.other) in locked.events:
        locked.tell(ClaimMetByTurn(side))


def _time_out(locked: LockedGame) -> None:
    """Ends a game on time, or plays the turn that the side to move has typed and not yet confirmed."""
    side = locked.game.position.side
    if turn := _typed_turn(locked):
        locked.tell(TypedTurnPlayed(side))
        turns.play(locked, turn, None)
        return
    locked.game = clocks.with_excused(locked.game, locked.stopwatch.excused_by(locked.arrived))
    if locked.game.has_moved(side):
        end(locked, side.other.wins, Termination.TIME_FORFEIT, GameEnded(Ending.OUT_OF_TIME, side))
    elif locked.game.topic:
        end(locked, side.other.wins, Termination.FORFEIT, GameEnded(Ending.NEVER_MOVED, side))
    else:
        end(locked, NO_RESULT, Termination.CANCELLED, GameEnded(Ending.NEVER_MOVED, side))


def _typed_turn(locked: LockedGame) -> Turn | None:
    """Returns the turn in notation that an open question asks the side to move about, if there is one.

    Only their latest question counts, since the mail that caused it may have been a second thought.
    """
    db, game = locked.db, locked.game
    number = keys.latest_request(db, game.to_move.id, game.id, game.revision)
    request = requests.get(db, number) if number else None
    if request is None or not requests.is_open(db, request, locked.arrived):
        return None
    question = requests.question_of(request)
    is_current = (request.scope.game_id, request.scope.revision) == (game.id, game.revision)
    if not (question.is_typed_turn and is_current and len(question.options) == 1):
        return None
    try:
        return typed_turns.read_turn(game, game.position.side, question.options[0].turn or "")
    except Refusal:  # it was legal only after another command of its reading
        return None
