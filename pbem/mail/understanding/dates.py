"""Reads the days of an absence, such as "from the 3rd of next month until Friday" or "for a fortnight".

Every part of a date must fit, so one that is only partly understood is not guessed. The writer is always
asked about the result, as vacation days are few.
"""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import dropwhile, takewhile

from notation.messages import msg
from pbem.mail.commands.account import BadDates, Dates
from pbem.mail.understanding import absences
from pbem.mail.understanding.absences import Absence
from pbem.mail.understanding.date_words import DAYS_OF_A_MONTH, FACTS, Kind, Part, kinds_of
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import Asked, Filling, Wording
from pbem.play.events import BadInput

_A_WEEK = 7
_LONGEST_ABSENCE = 90  # a longer one is about something else, or has a date that is past
_FURTHEST, _EARLIEST = 400, 31  # how many days ahead a date is looked for, and how many back a first day
_UNCLEAR = msg(
    "The dates in your mail are not clear, so no vacation has begun. "
    'Give the first and the last day, as in "vacation 2027-05-10 to 2027-05-20", or the number of '
    'days, as in "vacation 7".'
)
_MONTHS = {Kind.MONTH, Kind.MONTHS_AHEAD}


class _Unclear(Exception):
    """The words have a date that is not wholly understood."""


def days(wording: Wording) -> list[Filling]:
    """The dates or the length of the absence that a wording announces. Raises `Refusal` if it is unclear."""
    if wording.situation.asked is Asked.INVITATION and wording.sentence.has(Role.NO):
        return []  # it is only the reason for that no
    return _fillings(wording, is_asked_for=wording.sentence.fault is not None)


def days_or_a_week(wording: Wording) -> list[Filling]:
    """The same for a pause that was asked for, which lasts a week if no length is given."""
    if wording.template in wording.word.values(Role.WISH):
        return _fillings(wording, is_asked_for=True)
    return days(wording) or [Filling(str(_A_WEEK), is_sure=False)]  # a bare "pause" may be part of any talk


def _fillings(wording: Wording, is_asked_for: bool) -> list[Filling]:
    """Returns a filling for each way to read the dates, since 5/1 may be in January or in May."""
    if isinstance(wording.sentence.fault, BadDates):
        raise wording.sentence.fault
    found: dict[str, Filling] = {}
    is_unclear = False
    for is_day_first in (True, False):
        absence = absences.around(wording, is_day_first)
        if not (absence.words or is_asked_for):
            break
        try:
            meant = _meant(absence, wording.situation.today(), is_asked_for)
        except _Unclear:
            is_unclear = is_asked_for or absence.is_open_ended or bool(absence.last or absence.lengths)
            continue
        if meant:
            found[str(meant)] = Filling(str(meant), list(absence.words), is_sure=False)
    if is_unclear and not found:
        raise BadInput(_UNCLEAR)
    return [found[text] for text in sorted(found)]


def _meant(absence: Absence, today: date, is_asked_for: bool) -> Dates | int | None:
    """Returns the dates of an absence, or its days from now, or None if the words give it no end."""
    if len(absence.lengths) > 1 or 0 in absence.lengths:
        raise _Unclear
    length = max(absence.lengths, default=0)
    if absence.last:
        dates = _up_to_last(absence, length, today)
    elif absence.has_loose_end and not length and (is_asked_for or absence.first):
        raise _Unclear
    else:
        stretch = _stretch(absence.first, kinds_of(absence.first), today, today) if absence.first else [today]
        is_whole = len(stretch) <= _A_WEEK or Kind.WHOLE in kinds_of(absence.first)
        if not length and is_whole and not absence.is_open_ended and stretch != [today]:
            length = len(stretch)  # "away next week"
        if not (length or is_asked_for):
            return None
        dates = Dates(stretch[0], stretch[0] + timedelta((length or _A_WEEK) - 1))
    count = (dates.last - dates.first).days + 1
    if count < 1 or (count > _LONGEST_ABSENCE and is_asked_for):
        raise _Unclear
    is_brief = count == 1 or dates.last <= today + timedelta(1)  # "offline till tomorrow"
    if (is_brief or count > _LONGEST_ABSENCE) and not is_asked_for:
        return None
    return count if dates.first == today and not absence.last else dates


def _up_to_last(absence: Absence, length: int, today: date) -> Dates:
    """Returns the dates of an absence whose last day is named."""
    kinds = kinds_of([*absence.first, *absence.last])
    shares_a_month = kinds_of(absence.first) <= DAYS_OF_A_MONTH and bool(kinds_of(absence.last) & _MONTHS)
    first = today
    if absence.first and not shares_a_month:
        has_month = bool(kinds_of(absence.first) & _MONTHS)  # so it may have begun already
        first = _stretch(absence.first, kinds, today - timedelta(_EARLIEST * has_month), today)[0]
    # "Until Friday", said on a Friday, is a week.
    comes_round = kinds_of(absence.last) <= {Kind.WEEKDAY, Kind.WHOLE, Kind.EVERYDAY, *DAYS_OF_A_MONTH}
    stretch = _stretch(absence.last, kinds, first + timedelta(comes_round), today)
    if stretch[1:] and Kind.WHOLE not in kinds_of(absence.last):  # "until next week"
        raise _Unclear
    if absence.first and shares_a_month:  # "10 to 20 January"
        first = _stretch(absence.first, kinds, stretch[-1], today, step=-1)[0]
    elif length and not absence.first:
        first = stretch[-1] - timedelta(length)
    return Dates(max(first, today), stretch[-1])


def _stretch(parts: Sequence[Part], kinds: set[Kind], start: date, today: date, step: int = 1) -> list[date]:
    """Returns the first days in a row, from a start, that fit all of a date's parts.

    `kinds` are those of the whole absence. It raises `_Unclear` if no day fits, or a part is not understood.
    """
    facts = [each for each in parts if each.kind in FACTS]
    lacks_a_month = Kind.NUMBER in kinds_of(parts) and not kinds & {*_MONTHS, Kind.WEEKDAY}
    if not facts or lacks_a_month or Kind.VAGUE in kinds_of(parts):
        raise _Unclear

    def fits(day: date) -> bool:
        return all(FACTS[each.kind](day, today) in each.values for each in facts)

    ahead = (start + timedelta(step * count) for count in range(_FURTHEST))
    stretch = list(takewhile(fits, dropwhile(lambda day: not fits(day), ahead)))
    if not stretch:
        raise _Unclear
    return [stretch[each.value] for each in parts if each.kind is Kind.EDGE][:1] or stretch
