"""Reads an absence, such as "away until 5 January", as a vacation of so many days."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from notation.typed import fold
from pbem.mail.commands.account import VACATION
from pbem.mail.commands.verb import Command
from pbem.mail.understanding.lexicon import Cue, Role
from pbem.mail.understanding.meaning import Finding
from pbem.mail.understanding.sentences import Sentence, Word, any_has, cues_of

_USUAL_DAYS = 7  # offered to someone who asks for a pause and names no length
_LONGEST_ABSENCE = 90  # a date further off is about something else, or in the past
_OF_TIME = (Role.NUMBER, Role.ORDINAL, Role.DAYS, Role.MONTH, Role.WEEKDAY, Role.DATE)
_IN_FIGURES = re.compile(r"(?<![\d/.-])(?:\d{4}[/.-])?(\d\d?)[/.](\d\d?)(?!\d)|\d{4}-(\d\d)-(\d\d)")


def find_vacation(sentences: Sequence[Sentence], today: date) -> list[Finding]:
    """Returns a `vacation` for the absence that the sentences announce, if they announce one.

    The writer is always asked first, as a date can be misread and vacation days are few.
    """
    about = [each for each in sentences if not each.command and _tells_of_an_absence(each)]
    if not about:
        return []
    # The date may have a sentence of its own: "Off on holiday! Until the 5th."
    nearby = [each for each in sentences if each.has(Role.UNTIL) and not each.has(Role.PAST)]
    for sentence in [*(each for each in about if each.has(Role.UNTIL)), *about, *nearby]:
        if (days := _days(sentence, today)) and (days <= _LONGEST_ABSENCE or sentence.fault):
            return [_vacation(days, [*about, sentence])]
    asks = [each for each in about if any(word.has(Role.PAUSE) and len(word.text) > 5 for word in each.words)]
    return [_vacation(_USUAL_DAYS, asks)] if asks else []


def _vacation(days: int, sentences: list[Sentence]) -> Finding:
    return Finding(
        [Command(VACATION, str(days))], sentences, [word for each in sentences for word in each.words]
    )


def _tells_of_an_absence(sentence: Sentence) -> bool:
    """Whether a sentence says that the writer will be away. "I ... until" with a date is enough."""
    is_own = any(word.holds(Role.SELF) for word in sentence.words[:2]) and not sentence.has(
        Role.PAST, Role.QUESTION
    )
    has_an_end = (
        sentence.has(Role.UNTIL)
        and sentence.has(Role.MONTH, Role.DATE)
        and any(word.text[0].isdigit() for word in sentence.words)
    )
    return (is_own and has_an_end) or _is_a_departure(sentence) or any(map(_is_an_absence, sentence.clauses))


def _is_a_departure(sentence: Sentence) -> bool:
    """Whether a sentence tells of the writer's own coming journey: "Off to Spain for a fortnight"."""
    at = next((at for cue, at in cues_of(sentence.words) if cue is Cue.DEPARTURE), None)
    if at is None or sentence.has(Role.PAST, Role.QUESTION):
        return False
    if not sentence.has(Role.DAYS, Role.UNTIL, Role.NEGATION):
        return False  # its date is that of the journey
    first = sentence.words[0]
    is_unspaced = not first.text.isascii()  # such a language leaves out "I"
    return at == 0 or (not first.has(Role.OTHER_PERSON) if is_unspaced else _is_oneself(first))


def _is_oneself(word: Word) -> bool:
    """Whether a sentence that starts with this word is about the writer: "I", "Sorry", but not "My"."""
    return word.has(Role.POSTSCRIPT, Role.APOLOGY) or (word.holds(Role.SELF) and not word.has(Role.OWNER))


def _is_an_absence(clause: list[Word]) -> bool:
    """Whether a clause asks for a pause, or speaks of an absence that is the writer's and is not over."""
    at = next((at for at, word in enumerate(clause) if word.has(Role.AWAY, Role.PAUSE)), None)
    if at is None:
        return False
    before = clause[:at]
    is_not_ours = any_has(before if clause[at].comes_last else before[-4:], Role.OTHER_PERSON, Role.NEGATION)
    is_over = any_has(clause if clause[at].comes_last else before, Role.PAST)
    return clause[at].has(Role.PAUSE) or not (is_over or is_not_ours)


def _days(sentence: Sentence, today: date) -> int | None:
    """Returns the number of days of absence that a sentence gives, by an end date or a length, or None."""
    words = [
        word for word in sentence.words if word.has(*_OF_TIME) or not word.has(Role.FILLER, Role.PUNCTUATION)
    ]
    ends = [*_dates(words, today), *_dates_in_figures(sentence.text, today)]
    lengths = list(_lengths(words))
    if ends and (sentence.has(Role.UNTIL) or not lengths):
        return (max(ends[-2:]) - today).days
    return max(lengths[:2], default=None)  # the other may be its start: "next week, for ten days"


def _number(words: Sequence[Word], at: int) -> int:
    """Returns the number that the word at an index stands for, or 0."""
    if not 0 <= at < len(words):
        return 0
    value = words[at].value(Role.NUMBER) or words[at].value(Role.ORDINAL)
    return int(value) if value.isdigit() else 0


def _lengths(words: Sequence[Word]) -> Iterator[int]:
    """Yields each length of time in the words, in days."""
    for at, word in enumerate(words):
        is_figure = at and words[at - 1].text.isdigit()
        if word.has(Role.DAYS):
            yield (_number(words, at - 1) or _number(words, at - 2) or 1) * int(word.value(Role.DAYS))
        elif is_figure and word.comes_last and word.value(Role.DATE) == "day":
            yield _number(words, at - 1)


def _dates(words: Sequence[Word], today: date) -> Iterator[date]:
    """Yields the next date that fits each month, weekday, holiday or day of the month in the words."""
    taken = -1  # the place of a day's number that went with a month
    for at, word in enumerate(words):
        if word.has(Role.MONTH):
            before = at - 1 - (at > 0 and words[at - 1].has(Role.DATE))
            places = [at + 1] if word.comes_last or before == taken else [before, at + 1]
            days = [(place, day) for place in places if 0 < (day := _number(words, place)) <= 31]
            if days or not word.has(Role.SUPPOSING):  # "may"
                taken, day = days[0] if days else (-1, 1)
                yield from _next(today, int(word.value(Role.MONTH)), day)
        elif word.has(Role.WEEKDAY) and not any_has(words, Role.MONTH):
            yield today + timedelta((int(word.value(Role.WEEKDAY)) - today.weekday() - 1) % 7 + 1)
        elif "-" in word.value(Role.DATE) and not any_has(words, Role.MONTH):
            yield from _next(today, *map(int, word.value(Role.DATE).split("-")))
        elif word.has(Role.DATE, Role.ORDINAL) and not any_has(words[at + 1 : at + 2], Role.MONTH):
            place = at - word.has(Role.DATE)
            if place != taken and (day := _number(words, place)):
                yield from _next(today, today.month if day > today.day else today.month % 12 + 1, day)


def _dates_in_figures(text: str, today: date) -> Iterator[date]:
    """Yields each date that is written in figures, such as 5/1, in the order that makes it the nearer."""
    for match in _IN_FIGURES.finditer(fold(text)):
        one, other = (int(each) for each in match.groups() if each)
        yield from sorted([*_next(today, one, other), *_next(today, other, one)])[:1]


def _next(today: date, month: int, day: int) -> Iterator[date]:
    """Yields the first date after today with that month and day, or nothing if there is no such date."""
    with suppress(ValueError):
        yield date(today.year + ((month, day) <= (today.month, today.day)), month, day)
