"""Sorts the dates in a mail into the first day of an absence, its last day and its length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from pbem.mail.understanding.date_words import DAYS_OF_A_MONTH, FACTS, Kind, Part, kinds_of, read_parts
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import Wording
from pbem.mail.understanding.sentences import Sentence, Word, any_has

_MOST_NEARBY = 3  # sentences on each side of the wording's, which may have its dates
_BEFORE_THE_LAST = (Kind.UNTIL, Kind.LAST_FOLLOWS)
_NAMING_A_TIME = FACTS.keys() - {Kind.NUMBER, Kind.YEAR}
_IN_A_DATE = {*FACTS, Kind.EDGE, Kind.WHOLE, Kind.VAGUE, Kind.EVERYDAY, Kind.LENGTH, Kind.OF}
_EDGE_OF_SENTENCE = [Part(Kind.OTHER)]


@dataclass
class Absence:
    """What a mail says of an absence: the parts of its first day, of its last day, and its lengths."""

    first: list[Part] = field(default_factory=list)
    last: list[Part] = field(default_factory=list)
    lengths: set[int] = field(default_factory=set)
    is_open_ended: bool = False  # a "from" or an "until" says that the first day is not the only one
    has_loose_end: bool = False  # something like a date was passed over: "until my exams"
    words: set[Word] = field(default_factory=set)  # that say all this


class _Run(NamedTuple):
    """The parts of one date, with the word on each side of it and the run beyond that."""

    earlier: list[Part]
    before: Part
    parts: list[Part]
    after: Part
    later: list[Part]

    @property
    def is_until(self) -> bool:
        return self.before.kind in _BEFORE_THE_LAST or self.after.kind is Kind.LAST_PRECEDES

    @property
    def is_from(self) -> bool:
        return self.before.kind is Kind.FIRST_FOLLOWS or self.after.kind is Kind.FIRST_PRECEDES

    @property
    def starts_a_range(self) -> bool:
        return self.after.kind in (Kind.TO, Kind.DASH) and _is_firm(self.later)

    @property
    def ends_a_range(self) -> bool:
        return self.before.kind in (Kind.TO, Kind.DASH, Kind.FIRST_PRECEDES) and _is_a_date(self.earlier)

    @property
    def is_the_last_day(self) -> bool:
        return self.is_until or (not self.is_from and (self.ends_a_range or self.before.kind is Kind.TO))

    @property
    def counts_days(self) -> bool:
        """Whether it is a number of days that is written like a day of the month: 3日休みます."""
        is_marked = self.is_until or self.is_from or self.starts_a_range or self.before.kind is Kind.DASH
        return kinds_of(self.parts) - {Kind.OF} == {Kind.DAY_OR_DAYS} and not is_marked

    @property
    def is_tied_to_the_unknown(self) -> bool:
        """Whether an "of" makes it depend on a word that is in no list: "the 3rd of Tevet"."""
        ends = ((self.parts[0], self.before), (self.parts[-1], self.after))
        return any((own.kind, beside.kind) == (Kind.OF, Kind.OTHER) for own, beside in ends)


def around(wording: Wording, is_day_first: bool) -> Absence:
    """Reads a wording's sentence, and takes what it lacks from those nearby: "Off to Rome! Till the 5th"."""
    own = _in_sentence(wording.sentence, is_day_first)
    absence = replace(own, words=set(own.words))
    at = wording.sentences.index(wording.sentence)
    for sentence in wording.sentences[max(0, at - _MOST_NEARBY) : at + _MOST_NEARBY + 1]:
        if sentence is wording.sentence or sentence.command or sentence.named:
            continue
        other = _in_sentence(sentence, is_day_first)
        is_for_now = not any_has({*sentence.words} - other.words, Role.RESERVATION)
        has_an_end = bool(other.last or (other.lengths and is_for_now))
        if gives_the_end := has_an_end and not (absence.last or absence.lengths):
            absence.last, absence.lengths = other.last, other.lengths
            absence.words |= other.words
        if other.first and not absence.first and (gives_the_end or (other.is_open_ended and not other.last)):
            absence.first, absence.is_open_ended = other.first, other.is_open_ended
            absence.words |= other.words
    return absence


@lru_cache(maxsize=32)  # each wording looks at its neighbours
def _in_sentence(sentence: Sentence, is_day_first: bool) -> Absence:
    parts, absence = read_parts(sentence, is_day_first), Absence()
    runs = [_EDGE_OF_SENTENCE] * 2 + list(_runs(parts)) + [_EDGE_OF_SENTENCE] * 2
    for at, run in enumerate(runs):
        if _is_a_date(run):
            _add(absence, _Run(runs[at - 2], runs[at - 1][0], run, runs[at + 1][0], runs[at + 2]))
        elif run[0].kind in _BEFORE_THE_LAST and not _is_a_date(runs[at + 1]):
            absence.has_loose_end = True
            absence.is_open_ended |= run[0].kind is Kind.UNTIL
    if absence.words:
        absence.words.update(word for each in parts if each.kind is Kind.FILLER for word in each.words)
    return absence


def _runs(parts: list[Part]) -> Iterator[list[Part]]:
    """Yields the parts of each date as one list, and each word between dates as a list by itself."""
    has_between = Kind.BETWEEN in kinds_of(parts)
    same = {Kind.BETWEEN: Kind.FIRST_FOLLOWS, Kind.AND: Kind.TO if has_between else Kind.OTHER}
    plain = (each._replace(kind=same.get(each.kind, each.kind)) for each in parts)
    kept = (each for each in plain if each.kind is not Kind.FILLER)
    for is_a_date, run in groupby(kept, lambda each: each.kind in _IN_A_DATE):
        together = list(run)
        yield from [together] if is_a_date else ([each] for each in together)


def _add(absence: Absence, run: _Run) -> None:
    """Takes a run as the first day, the last day or a length, unless it is likelier to be talk."""
    lengths = {each.value for each in run.parts if each.kind is Kind.LENGTH}
    parts = [each for each in run.parts if each.kind not in (Kind.LENGTH, Kind.OF)]
    if run.counts_days:
        lengths, parts = {parts[0].value}, []
    names_a_time = bool(kinds_of(parts) & _NAMING_A_TIME)
    is_marked = run.is_until or run.starts_a_range or (run.ends_a_range and bool(absence.first))
    if not (is_marked or lengths or _is_firm(parts) or (run.is_from and names_a_time)):
        absence.has_loose_end |= names_a_time
        return

    may_be_a_day = run.counts_days and kinds_of(absence.first) & DAYS_OF_A_MONTH  # 10日から20日
    if may_be_a_day or (parts and run.is_tied_to_the_unknown) or (lengths and run.is_until):
        parts.append(Part(Kind.VAGUE))
    absence.lengths |= lengths
    if run.is_the_last_day:
        absence.last += parts
    else:
        absence.first += parts
        absence.is_open_ended |= run.is_from and bool(parts)
    read = (each for each in (run.before, *run.parts, run.after) if each.kind is not Kind.OTHER)
    absence.words.update(word for each in read for word in each.words)


def _is_a_date(run: Sequence[Part]) -> bool:
    return any(each.kind in _IN_A_DATE and each.kind is not Kind.OF for each in run)


def _is_firm(parts: Sequence[Part]) -> bool:
    """Whether parts are a date or a length even with no "from" or "until", as "May" and "2" alone are not."""
    everyday = [each.words for each in parts if each.kind is Kind.EVERYDAY]
    named = [each for each in parts if each.kind in _NAMING_A_TIME or each.kind is Kind.LENGTH]
    has_company = bool(named[1:] or kinds_of(parts) & {Kind.NUMBER, Kind.EDGE})
    return any(has_company or each.words not in everyday for each in named)
