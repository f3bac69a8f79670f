"""The `digest` command, and the time of day in it."""

import re
from collections.abc import Mapping
from datetime import time
from enum import StrEnum, auto

from notation.messages import msg
from pbem.features.digest import actions
from pbem.mail.commands.account import STOP
from pbem.mail.commands.verb import Command, Needs, Risk, Trait, Verb
from pbem.mail.understanding.meaning import Filling, Slot, WishFinder, Wording
from pbem.mail.understanding.sentences import Word
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import BadInput

_EXACT_TIME = re.compile(r"(?:on )?(?:at )?([0-9]{1,2})(?:[:.]([0-5][0-9]))? ?(?:([ap])\.?m)?")
_HOW = msg('Write "digest on" or "digest off", or give a time of day, as in "digest at 19:00".')


class TimeRole(StrEnum):
    """What a phrase does in a time of day. Each names a list in this feature's word files."""

    HALF_OF_DAY = auto()  # `a` for the first, `p` for the second
    HOUR_SIGN = auto()
    MINUTES = auto()


def _read(text: str) -> str | None:
    """Parses "on", "off" or a time of day, and returns None for a sentence."""
    text = text.lower()
    if text in ("on", "off"):
        return text
    if typed := _EXACT_TIME.fullmatch(text):
        return _at(int(typed[1]), int(typed[2] or 0), typed[3])
    if " " not in text or re.fullmatch(r"at \S+", text):
        raise BadInput(_HOW)
    return None


def _at(hour: int, minute: int, half_of_day: str | None) -> str:
    """Returns a time as the command takes it. `half_of_day` is "a" or "p", if one was given."""
    if hour > 23 or minute > 59 or (half_of_day == "a" and hour > 12):
        raise BadInput(_HOW)
    if half_of_day:
        hour = hour % 12 + (12 if half_of_day == "p" else 0)
    return f"at {hour:02}:{minute:02}"


def _run(work: UnitOfWork, command: Command) -> None:
    _, _, chosen = command.arguments.partition("at ")
    actions.set_digest(work, command.arguments != "off", time.fromisoformat(chosen) if chosen else None)


def _time_of_day(wording: Wording) -> list[Filling]:
    """The time of day in the wording's sentence: "at 7 in the evening", "19:30". A bare number is none."""
    words = wording.sentence.words
    numbers = [each for each in words if _number(each) is not None]
    signs = [each for each in words if each.has(TimeRole.HALF_OF_DAY, TimeRole.HOUR_SIGN)]
    if len(numbers) == 2:  # an hour and its minutes, with one sign between them
        between = words[words.index(numbers[0]) + 1 : words.index(numbers[1])]
        if len(between) != 1 or not (between[0].text in (":", ".") or between[0] in signs):
            return []
    elif len(numbers) != 1 or not signs:
        return []
    hour, minute, *_ = (*(_number(each) or 0 for each in numbers), 0)
    half_of_day = max((each.value(TimeRole.HALF_OF_DAY) for each in signs), default="")
    return [Filling(_at(hour, minute, half_of_day), [*numbers, *signs], is_sure=False)]


def _number(word: Word) -> int | None:
    figures = word.value(TimeRole.MINUTES) or word.text
    return int(figures) if re.fullmatch("[0-9]{1,2}", figures) else None


class DigestWishes(WishFinder):
    def slots(self) -> Mapping[str, Slot]:
        return {"time_of_day": _time_of_day}


VERB = Verb(
    "digest",
    msg("Whether one mail a day brings all your boards, and when."),
    Needs.KEY,
    Risk.LOW,
    _run,
    msg("digest on|off|at TIME"),
    _read,
    Trait.LABEL,
    outranks=[STOP],  # "Stop sending so many. One a day."
)
