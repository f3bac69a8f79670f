"""Reads the length of an absence, such as "until 5 January" or "for a fortnight", as a number of days.

The writer is always asked about it, as a date can be misread and vacation days are few.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from notation.messages import msg
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import Filling, Wording
from pbem.mail.understanding.sentences import Sentence, Word
from pbem.play.events import BadInput

_A_WEEK = 7
_LONGEST_ABSENCE = 90  # a date further off is about something else, or in the past
# A sentence is matched as a string with one letter for each word. See `_letter`.
_TIMES = re.compile(
    r"(?P<figures>(?:Y/)?N/N(?:/[YN])?)"
    r"|W?(?P<month_first>Md?N(?!M)d?)|W?(?P<day_first>Nd?M)"
    r"|(?P<length>[Nn]{0,2}L)|(?P<day>W?Nd)|(?P<weekday>W)|(?P<holiday>H)|(?P<unclear>[MN])"
)
_UNCLEAR = msg(
    "The dates in your mail are not clear, so no vacation has begun. "
    'Give the number of days, as in "vacation 7".'
)


def days(wording: Wording) -> list[Filling]:
    """The days of the absence that a wording announces. Raises `Refusal` for a date that is partly read."""
    # The date may have a sentence of its own: "Off on holiday! Until the 5th."
    dated = [each for each in wording.sentences if each.has(Role.UNTIL) and not (each.command or each.named)]
    for sentence in sorted(
        {wording.sentence: 0, **dict.fromkeys(dated[:2], 0)}, key=lambda each: each not in dated
    ):
        count = _days_in(sentence, wording.situation.today)
        if count > 1 and (count <= _LONGEST_ABSENCE or sentence.fault):
            words = [word for word in sentence.words if _letter(word) not in "." or word.has(Role.UNTIL)]
            return [Filling(str(count), words, is_sure=False)]
    return []


def days_or_a_week(wording: Wording) -> list[Filling]:
    """The days of a pause that was asked for, or a week if it has no length."""
    return days(wording) or [Filling(str(_A_WEEK), is_sure=False)]


def _days_in(sentence: Sentence, today: date) -> int:
    """Returns the days until a sentence's last date, or else its longest length of time, or 0."""
    words = [word for word in sentence.words if _letter(word)]
    ends: list[date] = []
    lengths: list[int] = []
    for found in _TIMES.finditer("".join(map(_letter, words))):
        kind = found.lastgroup or ""
        own = words[slice(*found.span(kind))]
        numbers = [_number(word) for word in own if _letter(word) in "Nn"]
        is_a_count = kind == "day" and own[-1].comes_last and not sentence.has(Role.UNTIL)
        if kind == "length" or is_a_count:
            lengths.append(max(numbers, default=1) * int(own[-1].value(Role.DAYS) or 1))
        elif dates := sorted(
            _dates(kind, own, numbers, ends[-1] if ends and kind in ("day", "weekday") else today)
        ):
            ends.append(dates[0])  # 5/1 is whichever of its two readings is nearer
        elif sentence.has(Role.UNTIL):
            raise BadInput(_UNCLEAR)
    if ends and (sentence.has(Role.UNTIL) or len(ends) > 1):
        return (ends[-1] - today).days
    return max(lengths, default=0)  # the other may be its start: "next week, for ten days"


def _letter(word: Word) -> str:
    """Returns the letter that stands for a word in `_TIMES`, or "" for one that is passed over."""
    if word.text.isdigit():
        return "Y" if len(word.text) == 4 else "N"
    if word.has(Role.DATE):
        return "H" if "-" in word.value(Role.DATE) else "d"
    for role, letter in ((Role.DAYS, "L"), (Role.MONTH, "M"), (Role.WEEKDAY, "W"), (Role.NUMBER, "n")):
        if word.has(role):
            return letter
    if word.value(Role.ORDINAL).isdigit():
        return "N"
    if word.text in ("/", "-", ".") and word.has(Role.PUNCTUATION):
        return "/"
    return "" if word.has(Role.FILLER, Role.PUNCTUATION) else "."


def _number(word: Word) -> int:
    return int(word.value(Role.NUMBER) or word.value(Role.ORDINAL))


def _dates(kind: str, words: Sequence[Word], numbers: list[int], after: date) -> Iterator[date]:
    """Yields the next date for each way to read one match of `_TIMES`, or none if it is unclear."""
    match kind:
        case "figures":
            yield from (*_next(after, *numbers[:2]), *_next(after, *numbers[1::-1]))
        case "month_first" | "day_first":
            yield from _next(after, int(max(word.value(Role.MONTH) for word in words)), numbers[0])
        case "day":
            yield from _next(
                after, after.month if numbers[0] > after.day else after.month % 12 + 1, numbers[0]
            )
        case "weekday":
            yield after + timedelta((int(words[0].value(Role.WEEKDAY)) - after.weekday() - 1) % 7 + 1)
        case "holiday":
            yield from _next(after, *map(int, words[0].value(Role.DATE).split("-")))


def _next(after: date, month: int, day: int) -> Iterator[date]:
    """Yields the first date after a day with that month and day, or nothing if there is no such date."""
    with suppress(ValueError):
        yield date(after.year + ((month, day) <= (after.month, after.day)), month, day)
