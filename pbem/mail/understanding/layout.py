"""Tells a mail's greeting, sign-off and unmarked signature apart from its body."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from notation.mentions import MentionKind
from pbem.mail.commands.verb import Trait, Verb
from pbem.mail.parse.phrases import any_of
from pbem.mail.understanding.lexicon import Cue, Role
from pbem.mail.understanding.sentences import POLITE, SECOND_THOUGHTS, Place, Sentence

_CONTACT = re.compile(rf"\d[\d ().-]{{6,20}}\d|\||{any_of('business_signs')}")
_DATED = re.compile(r"\b(?:19|20)\d\d\b|\d:\d\d|\w@\w+\.")
_HEADER = re.compile(r"\*?(?:from|to|cc|sent|date|subject):|-{3,}[^-]{5,200}-{3,}$", re.IGNORECASE)
_RULE = re.compile(r"[-_=*~#.+─━ ]{2,}")
_SHORTEST_DISCLAIMER = 80
_MOST_WORDS_IN_A_NAME = 4
_LONGEST_UNSPACED_NAME = 6


def mark_places(
    sentences: Sequence[Sentence], lines: Sequence[str], author: Collection[str], verbs: Mapping[str, Verb]
) -> None:
    """Sets each sentence's `place`: the body, a greeting or sign-off, the signature, or prose below it."""
    has_content = has_turn = is_signed = False
    footer_end, stamps = 0, set(_stamps(lines))
    for sentence in sentences:
        is_below_a_gap = not lines[sentence.lines.start - 1]
        if sentence.words and sentence.words[0].has(Role.POSTSCRIPT):
            is_signed, footer_end = False, 0
        if has_content and _is_a_label(sentence, verbs, is_signed, has_turn):
            sentence.place, sentence.command, sentence.fault = Place.SIGNATURE, None, None
        elif sentence.command:
            sentence.place = Place.AFTERWORD if is_signed else Place.BODY
        elif sentence.lines.start in stamps and not _is_spoken(sentence):
            sentence.place = Place.STAMP
        elif sentence.lines.start < footer_end and not _names_a_tile(sentence):
            sentence.place = Place.SIGNATURE
        elif sentence.has(Role.FOOTER) and not (_names_a_tile(sentence) or _is_only_like_a_footer(sentence)):
            sentence.place, is_signed = Place.SIGNATURE, has_content
            if len(sentence.text) >= _SHORTEST_DISCLAIMER:
                footer_end = _paragraph_end(lines, sentence.lines.start)
        elif _is_signed_by(sentence, author) or _RULE.fullmatch(sentence.text.replace("...", "…")):
            sentence.place, is_signed = Place.SIGNATURE, has_content
        elif sentence.is_only(*POLITE) and not sentence.fault:
            sentence.place = Place.FRAME
            is_last_word = sentence.has(Role.SIGN_OFF) and (
                sentence.is_open or not sentence.has(Role.COURTESY)
            )
            is_signed |= has_content and is_last_word
        elif is_signed:
            sentence.place = Place.AFTERWORD if _is_prose(sentence) else Place.SIGNATURE
        elif has_content and _starts_a_signature(sentence, is_below_a_gap):
            sentence.place, is_signed = Place.SIGNATURE, True
        has_content |= sentence.place is Place.BODY
        has_turn |= sentence.place is Place.BODY and _names_a_tile(sentence)
        if sentence.place in (Place.SIGNATURE, Place.STAMP):
            sentence.named.clear()


def _is_a_label(sentence: Sentence, verbs: Mapping[str, Verb], is_signed: bool, has_turn: bool) -> bool:
    """Whether a line that starts with a verb is really a label in a signature or a footer: "Links:".

    Phones start every line with a capital, so "Links off" and "Timezone Tokyo" are still commands.
    """
    first, _, rest = sentence.text.partition(" ")
    verb = verbs.get(first.rstrip(":：").lower())
    if not (verb and verb.has(Trait.LABEL) and first[0].isupper()):
        return False
    if sentence.fault:
        return is_signed or has_turn or any(word.is_unknown for word in sentence.words[1:])
    is_a_heading = not (rest and first.isalpha())
    is_a_detail = is_signed and first.isalpha() and verb.has(Trait.PERSONAL_DETAIL)
    return bool(sentence.command) and (is_a_detail or (is_a_heading and (is_signed or has_turn)))


def _stamps(lines: Sequence[str]) -> Iterator[int]:
    """Yields the indexes of copied headers, and of lines such as "On 1 March, Bo wrote:" in any language."""
    for index, line in enumerate(lines):
        if _HEADER.match(line):
            yield index
        elif line.endswith(":") and not any(lines[index + 1 : index + 2]):
            dated = [at for at in range(max(index - 2, 0), index + 1) if _DATED.search(lines[at][:300])]
            if dated and all(lines[dated[0] : index]):
                yield from range(dated[0], index + 1)


def _is_spoken(sentence: Sentence) -> bool:
    """Whether a line that looks like an app's heading above a quote was more likely typed by the writer."""
    is_in_first_person = any(word.holds(Role.SELF) and word.typed[0].isupper() for word in sentence.words)
    return is_in_first_person or len(sentence.named) > 1 or sentence.has(*SECOND_THOUGHTS, Role.CHALLENGE)


def _is_only_like_a_footer(sentence: Sentence) -> bool:
    """Whether a sentence with a footer's words is really the writer taking something back.

    A disclaimer takes things back too, but at length.
    """
    return (
        sentence.has(Role.RETRACTION)
        and len(sentence.text) < _SHORTEST_DISCLAIMER
        and not sentence.has(Role.CONDITION)
    )


def _paragraph_end(lines: Sequence[str], start: int) -> int:
    return next((at for at in range(start, len(lines)) if not lines[at]), len(lines))


def _names_a_tile(sentence: Sentence) -> bool:
    return any(term.mention.kind is MentionKind.TILE for term in sentence.named.values())


def _is_signed_by(sentence: Sentence, author: Collection[str]) -> bool:
    """Whether a sentence is just the writer's name or initial. `author` has the words of their names."""
    words = re.findall(r"\w+", sentence.text.lower())
    initials = {name[0] for name in author}
    is_initial = len(words) == 1 and words[0] in initials and not sentence.has(Role.YES, Role.NO)
    is_full_name = (
        0 < len(words) <= _MOST_WORDS_IN_A_NAME
        and words[0] in author
        and all(word.has(Role.NAME, Role.PUNCTUATION) for word in sentence.words)
    )
    has_a_note = words[:1] and words[0] in author and re.fullmatch(r"\w+ \([^()]*\)", sentence.text)
    is_plain_note = has_a_note and not (sentence.named or sentence.has(*SECOND_THOUGHTS, Role.NEGATION))
    return bool(words) and bool(is_initial or is_full_name or is_plain_note or {*words} <= {*author})


def _starts_a_signature(sentence: Sentence, is_below_a_gap: bool) -> bool:
    """Whether a sentence looks like a signature's first line: some other name, or contact details."""
    words = [word for word in sentence.words if not word.has(Role.PUNCTUATION) and word.text not in "/~"]
    if sentence.named or sentence.has(*SECOND_THOUGHTS) or not sentence.is_whole_line:
        return False
    if _CONTACT.search(sentence.text) or sentence.has(Role.ADDRESS):
        return not _is_prose(sentence) and not sentence.has(Role.CHALLENGE, Role.AWAY, Role.PAUSE)
    if Cue.ORDER in sentence.cues:
        return False
    if not words or not (sentence.is_open or len(words[-1].text) == 1):
        return False
    if not all(word.is_unknown or word.has(Role.NAME) or len(word.text) == 1 for word in words):
        return False
    if all(len(word.text) == 1 and not word.text.isascii() and word.text.isalpha() for word in words):
        return is_below_a_gap and len(words) <= _LONGEST_UNSPACED_NAME
    return len(words) <= _MOST_WORDS_IN_A_NAME and all(word.typed.istitle() for word in words)


def _is_prose(sentence: Sentence) -> bool:
    """Whether a line below a sign-off may say something, unlike `Help Desk` or `Flat B2, London`."""
    unlisted = [word for word in sentence.words if word.is_unknown or word.has(Role.NAME, Role.ADDRESS)]
    is_titled = not any(
        word.typed.islower() and len(word.typed) > 3 for word in sentence.words if word.roles or word.term
    )
    if sentence.has(Role.RETRACTION) or not sentence.text.isascii():
        is_titled = False
    if _speaks_of_the_mail(sentence):
        return True
    if unlisted and is_titled and any(not word.typed.islower() for word in unlisted):
        return False
    telling = (
        *SECOND_THOUGHTS,
        Role.WISH,
        Role.NEGATION,
        Role.QUESTION,
        Role.CONDITION,
        Role.AWAY,
        Role.PAUSE,
    )
    has_only_known_words = not unlisted and not sentence.has(Role.NUMBER)
    return bool(sentence.named) or sentence.has(*telling) or has_only_known_words


def _speaks_of_the_mail(sentence: Sentence) -> bool:
    """Whether a line below the sign-off is an afterthought about this mail or an absence, and no footer."""
    if len(sentence.text) >= _SHORTEST_DISCLAIMER or _CONTACT.search(sentence.text):
        return False
    is_an_instruction = Cue.HANDLING in sentence.cues and sentence.has(
        Role.POINTER, Role.COURTESY, Role.UNTIL
    )
    return is_an_instruction or bool({Cue.ORDER, Cue.DEPARTURE} & sentence.cues)
