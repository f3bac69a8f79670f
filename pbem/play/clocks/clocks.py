"""Works out what a game's clocks show.

A game stores the time left at its last change, without later pauses.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from notation import Side
from pbem.db import Connection
from pbem.play.clocks import pauses
from pbem.play.clocks.pauses import Pause, PauseCause
from pbem.play.games.games import StoredGame
from pbem.play.games.terms import read_control

NO_TIME = timedelta(0)
_WARNINGS = (timedelta(hours=72), timedelta(hours=24))
_WEEKLY = [timedelta(weeks=number) for number in range(1, 5)]
_NEVER_BEGUN_AFTER = timedelta(weeks=5)
_KEPT_AFTER_UNDO = timedelta(days=1)


@dataclass(frozen=True)
class Stopwatch:
    """Measures the time that has passed since a start, leaving out pauses.

    Pauses that have a limit are left out only up to it. The time that they give is called excused.
    """

    started: datetime
    pauses: list[Pause]  # in order of their start; they may overlap
    now: datetime  # where an open pause is taken to end

    def spent_by(self, moment: datetime) -> timedelta:
        return self._spent_by(moment, self._unlimited) - self.excused_by(moment)

    def excused_by(self, moment: datetime) -> timedelta:
        return min(self._limit, self._spent_by(moment, self._unlimited) - self._spent_by(moment, self.pauses))

    def when_spent(self, span: timedelta) -> datetime:
        """Returns the moment at which so much time will have counted."""
        return min(self._when_spent(span, self.pauses), self._when_spent(span + self._limit, self._unlimited))

    @property
    def _unlimited(self) -> list[Pause]:
        return [pause for pause in self.pauses if pause.limit is None]

    @property
    def _limit(self) -> timedelta:
        return max((pause.limit or NO_TIME for pause in self.pauses), default=NO_TIME)

    def _spent_by(self, moment: datetime, left_out: list[Pause]) -> timedelta:
        spent, at = NO_TIME, self.started
        for pause in left_out:
            spent += max(NO_TIME, min(pause.start, moment) - at)
            at = max(at, pause.end or self.now)
        return spent + max(NO_TIME, moment - at)

    def _when_spent(self, span: timedelta, left_out: list[Pause]) -> datetime:
        at = self.started
        for pause in left_out:
            running = max(NO_TIME, pause.start - at)
            if running >= span:
                break
            span, at = span - running, max(at, pause.end or self.now)
        return at + span

    @property
    def vacation_end(self) -> datetime | None:
        begun = (pause for pause in self.pauses if pause.start <= self.now)
        ends = (pause.end for pause in begun if pause.cause == PauseCause.VACATION)
        return max((end for end in ends if end and end > self.now), default=None)


@dataclass(frozen=True)
class RunningClock:
    """The time left and the deadline of the side to move, at one moment."""

    left: timedelta
    deadline: datetime | None
    vacation_end: datetime | None


def read(game: StoredGame, watch: Stopwatch) -> RunningClock:
    """Returns the time left and the deadline of the side to move."""
    time = allowance(game)
    if time is None:
        return RunningClock(NO_TIME, None, watch.vacation_end)
    return RunningClock(time - watch.spent_by(watch.now), watch.when_spent(time), watch.vacation_end)


def banked(game: StoredGame, side: Side) -> timedelta:
    """Returns the time that a side had left at the start of this turn."""
    return timedelta(seconds=game.black_seconds if side else game.white_seconds)


def allowance(game: StoredGame) -> timedelta | None:
    """Returns how long the side to move may take for this turn, or None if there is no limit.

    Without a clock only a player's first turn has a limit. A program never has one.
    """
    side = game.position.side
    if not game.is_running or game.to_move.is_program:
        return None
    if game.clock:
        return banked(game, side)
    return None if game.has_moved(side) else _NEVER_BEGUN_AFTER


def reminder_times(game: StoredGame) -> list[timedelta]:
    """Returns how long after the start of this turn each reminder is due."""
    if not game.is_running or game.to_move.is_program:
        return []
    if not game.clock:
        return _WEEKLY
    time = banked(game, game.position.side)
    return [time - warning for warning in _WARNINGS if time > warning]


def next_timer(game: StoredGame) -> timedelta | None:
    """Returns how long after the start of this turn the next reminder or the timeout is due, if any."""
    timers = [*reminder_times(game), allowance(game)]
    return timers[game.reminded] if game.reminded < len(timers) else None


def is_ticking(game: StoredGame) -> bool:
    return bool(game.clock) and not game.to_move.is_program


def with_time(game: StoredGame, side: Side, time: timedelta) -> StoredGame:
    seconds = time.total_seconds()
    return replace(game, black_seconds=seconds) if side else replace(game, white_seconds=seconds)


def charged(game: StoredGame, watch: Stopwatch, until: datetime) -> StoredGame:
    """Returns the game with the time spent on this turn taken off the clock of the side to move."""
    side = game.position.side
    game = with_excused(game, watch.excused_by(until))
    return with_time(game, side, max(NO_TIME, banked(game, side) - watch.spent_by(until)))


def excuse_limit(game: StoredGame) -> timedelta:
    """Returns the most time that one player gets back in a game for delays which they could have caused."""
    return read_control(game.clock).start if game.clock else _NEVER_BEGUN_AFTER


def excuse_left(game: StoredGame) -> timedelta:
    """Returns how much of that limit the side to move had left at the start of this turn."""
    used = game.black_excused if game.position.side else game.white_excused
    return max(NO_TIME, excuse_limit(game) - timedelta(seconds=used))


def with_excused(game: StoredGame, time: timedelta) -> StoredGame:
    """Returns the game with so much more of the limit used by the side to move."""
    if game.position.side:
        return replace(game, black_excused=game.black_excused + time.total_seconds())
    return replace(game, white_excused=game.white_excused + time.total_seconds())


def with_gain(game: StoredGame, time: timedelta) -> timedelta:
    """Returns a clock's time after the increment for one turn is added, up to the cap."""
    control = read_control(game.clock or "")
    return min(control.cap, time + control.gain)


def without_gains(game: StoredGame, side: Side, when_played: list[timedelta]) -> StoredGame:
    """Returns the game with a side's increments for undone turns taken off its clock.

    `when_played` is its clock at each of those turns. A player who has spent the increments since must not
    lose by that, and so keeps some time for the next turn.
    """
    time = banked(game, side)
    gains = sum((with_gain(game, each) - each for each in when_played), NO_TIME)
    return with_time(game, side, max(time - gains, min(time, _KEPT_AFTER_UNDO, *when_played)))


def expiry(db: Connection, made_at: datetime, lifetime: timedelta, now: datetime) -> datetime:
    """Returns when an invitation, a seek or a request expires.

    Time while the server was down does not count.
    """
    return Stopwatch(made_at, pauses.outages(db, made_at, now), now).when_spent(lifetime)


def has_expired(db: Connection, made_at: datetime, lifetime: timedelta, at: datetime) -> bool:
    return at > made_at + lifetime and at > expiry(db, made_at, lifetime, at)  # the first test saves a query
