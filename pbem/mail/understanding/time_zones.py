"""Reads a wish for a time zone: "my time zone is Berlin", "deadlines in New York time, please"."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from notation.typed import fold
from pbem.mail.commands.preferences import TIMEZONE
from pbem.mail.commands.verb import Command
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import Finding
from pbem.mail.understanding.sentences import HARMLESS, Place, Sentence, Word
from pbem.play.accounts import zones
from pbem.play.accounts.zones import UnknownZone

_WRITTEN_OUT = re.compile(r"[a-z]+/[a-z_/-]+|(?:utc|gmt) ?[+-][0-9:]+(?:[.,][0-9]+)?", re.IGNORECASE)
_BESIDE_A_ZONE = (*HARMLESS, Role.ZONE, Role.ZONE_WORD, Role.REQUESTING, Role.PREPOSITION, Role.POSTPOSITION)
_MOST_WORDS = 24
_MOST_SENTENCES = 3


def find_time_zone(sentences: Sequence[Sentence], has_turn: bool) -> list[Finding]:
    """Returns a `timezone` command, if a sentence asks for a zone in everyday words.

    People also say when they will move, and where they are, so the sentence must be about nothing else.
    """
    about = [
        each
        for each in sentences
        if not (each.command or each.named or each.place is Place.AFTERWORD)
        and len(each.words) <= _MOST_WORDS
        if each.has(Role.ZONE) or any(word.values(Role.ZONE_WORD) & {"noun", "time"} for word in each.words)
    ]
    for sentence in about[:_MOST_SENTENCES]:
        has_noun = any(word.value(Role.ZONE_WORD) == "noun" for word in sentence.words)
        is_a_request = sentence.has(Role.REQUESTING, Role.COURTESY)
        if has_turn and not is_a_request:
            continue
        for zone, spelt in _zones(sentence, has_noun):
            loose = [
                word
                for word in sentence.words
                if not (word in spelt or word.has(*_BESIDE_A_ZONE) or (is_a_request and word.text == "?"))
            ]
            is_denied = any(word.holds(Role.NEGATION, Role.QUESTION, Role.OTHER_PERSON) for word in loose)
            if not loose or (has_noun and not (has_turn or is_denied)):
                return [Finding([Command(TIMEZONE, zone)], [sentence], sentence.words, not loose)]
    return []


def zones_named_in(sentences: Sequence[Sentence]) -> list[str]:
    """Returns the time zones of the places that the first few short sentences name."""
    short = [each for each in sentences if len(each.words) <= _MOST_WORDS][:_MOST_SENTENCES]
    return [zone for each in short for zone, _ in _zones(each, has_noun=True)]


def _zones(sentence: Sentence, has_noun: bool) -> Iterator[tuple[str, Sequence[Word]]]:
    """Yields each time zone that a sentence names, with the words that name it.

    Unless the sentence has a noun such as "time zone", a place counts only before "time".
    """
    words = sentence.words
    for written in _WRITTEN_OUT.findall(fold(sentence.text))[:1]:
        with suppress(UnknownZone):
            yield zones.read(written), [word for word in words if word.text in written.lower()]
        return
    for at, word in enumerate(words):
        is_a_time = [
            any(each.value(Role.ZONE_WORD) == "time" for each in words[end : end + 1])
            for end in (at + 1, at + 2)
        ]
        if word.has(Role.ZONE) and (has_noun or is_a_time[0]):
            yield word.value(Role.ZONE), [word]
        for city in (words[at : at + 2], [word]):
            could_be_one = all(
                each.text.isascii() and (each.is_unknown or each.typed.istitle()) for each in city
            )
            if could_be_one and (has_noun or is_a_time[len(city) - 1]):
                with suppress(UnknownZone):
                    yield zones.read(" ".join(each.text for each in city)), city
