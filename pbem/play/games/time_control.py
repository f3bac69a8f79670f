"""A game's time control: the time at the start, the gain for each turn, and the cap."""

import re
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from notation.messages import Message, msg, sentences
from pbem.play import times
from pbem.play.events import Refusal
from pbem.play.games.terms import DEFAULT_CLOCK
from pbem.play.times import span

_BY_LETTER = {"d": timedelta(days=1), "h": timedelta(hours=1), "m": timedelta(minutes=1)}
_WRITTEN = re.compile(r"{0}\+{0}/{0}".format("([0-9]{1,6})([dhm])"))
LONGEST = timedelta(days=365)


@dataclass(frozen=True)
class TimeControl:
    start: timedelta
    gain: timedelta
    cap: timedelta

    def __str__(self) -> str:
        return "{}+{}/{}".format(*map(_written, (self.start, self.gain, self.cap)))


@lru_cache(maxsize=64)
def read_control(text: str) -> TimeControl:
    match = _WRITTEN.fullmatch(text.lower())
    if not match:
        raise BadClock(text, is_readable=False)
    control = TimeControl(*(int(match[at]) * _BY_LETTER[match[at + 1]] for at in (1, 3, 5)))
    if not (timedelta(0) < control.start <= control.cap <= LONGEST and control.gain <= control.cap):
        raise BadClock(text, is_readable=True)
    return control


def _written(span: timedelta) -> str:
    return next(f"{span // unit}{letter}" for letter, unit in _BY_LETTER.items() if not span % unit)


# Time


class BadClock(Refusal):
    text: str
    is_readable: bool

    def explain(self) -> Message:
        if self.is_readable:
            return msg(
                "The clock {clock} cannot be used. It must start with some time, neither the start nor the "
                "gain may be over the cap, and the cap is at most {longest}.",
                clock=self.text,
                longest=times.span(LONGEST),
            )
        return msg(
            'A clock is "none", or like {clock}: the time at the start, the gain for each turn, and the '
            "most that you can have, each in d (days), h (hours) or m (minutes).",
            clock=DEFAULT_CLOCK,
        )


def describe(written: str | None, is_soft: bool) -> Message:
    """A game's time control, from its written form such as `7d+2d/14d`."""
    if written is None:
        return msg("none")
    control = read_control(written)
    start, gain, cap = map(span, (control.start, control.gain, control.cap))
    rule = (
        msg(
            "{clock}: {start} each, and {gain} more for each turn, up to {cap}.",
            clock=written,
            start=start,
            gain=gain,
            cap=cap,
        )
        if control.gain
        else msg("{clock}: {start} each in all.", clock=written, start=start)
    )
    soft = msg("Running out loses only if the opponent claims the win.")
    return sentences(rule, soft if is_soft else None)
