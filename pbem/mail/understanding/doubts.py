"""Decides whether a mail's other words cast doubt on its commands, so that the writer must be asked.

A command's own sentence must be made wholly of words that are known to be harmless. Any other sentence must
be plainly about something else, and the nearer it stands, the less it takes to doubt that.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from notation.mentions import MOVE, MentionKind
from pbem.mail.understanding.lexicon import Cue, Role
from pbem.mail.understanding.meaning import Finding
from pbem.mail.understanding.mentions import LINKING
from pbem.mail.understanding.sentences import (
    ELLIPSIS,
    FRIENDLY,
    HARMLESS,
    POLITE,
    SECOND_THOUGHTS,
    Place,
    Sentence,
    Word,
    any_has,
    count_words,
    cues_of,
)

_QUALIFYING = (
    *(Role.QUESTION, Role.NEGATION, Role.CONDITION, Role.ALTERNATIVE),
    *(Role.SUPPOSING, Role.PAST, Role.POSTPONEMENT, Role.CONTRAST, Role.WEEKDAY),
)
_RESERVING = (Role.NEGATION, Role.CONDITION, Role.ALTERNATIVE, Role.POSTPONEMENT, Role.UNTIL)
_BEFORE_A_VERB = (Role.POSTSCRIPT, Role.NEGATION, Role.CONJUNCTION)
_WITHOUT_A_SUBJECT = (
    *(*_QUALIFYING, *SECOND_THOUGHTS, *LINKING, Role.COMMON, Role.POINTER, Role.CONTINUATION),
    *(Role.OTHER_PERSON, Role.YES, Role.NO, Role.FAINT, Role.BARE_WISH, Role.WISH, Role.ACKNOWLEDGEMENT),
)
# What a wrong charset leaves behind. A name with one lost letter hides no part of a turn.
_SPOILT = re.compile("[\ufffd\ue000-\uf8ff\x80-\x9f]|â€")
_SPOILT_NAME = re.compile("[A-Z][a-z]+\ufffd[a-z]*")
_STUB = re.compile(r"[+~=/x@-] ?(?!\d+$)(?:\w|(?=.*\d)\w{2,3})")  # a mistyped last action, such as `+5e`
_MOST_WORDS_OF_A_REMARK = 2  # so short a sentence right beside a command is about it: "Blunder!"
_MOST_WORDS_WITH_NO_SUBJECT = 5
_LONG = 10  # words
_LONGEST_RESERVATION = 16
_FEW_UNKNOWN_WORDS, _MANY_UNKNOWN_WORDS = 2, 6  # a sentence with more has a subject of its own


@dataclass(frozen=True)
class _Remark:
    """A sentence that holds no command, which may still bear on one."""

    sentence: Sentence
    loose: list[Word]  # its words that are not accounted for

    @property
    def unknown(self) -> int:
        """How many of its words could give it a subject of its own, other than the command."""
        telling = [word for word in self.loose if not (word.term or word.has(*_WITHOUT_A_SUBJECT))]
        return count_words(telling)

    @property
    def points(self) -> bool:
        """Whether it may refer to the command, by a word of the game or one such as "this".

        In a long statement, "this" and "it" have other things to refer to.
        """
        sentence = self.sentence
        is_long = (
            len(sentence.words) > _LONG
            and self.unknown > _FEW_UNKNOWN_WORDS
            and sentence.words[-1].text != "?"
        )
        pointers = [
            word
            for word in sentence.words
            if word.has(Role.POINTER) or (word in self.loose and word.holds(Role.POINTER))
        ]
        return bool(sentence.named) or any(not (is_long and word.has(Role.COMMON)) for word in pointers)

    @property
    def is_qualified(self) -> bool:
        """Whether it has a question, a negation, a condition or a like word."""
        return any(word.holds(*_QUALIFYING) for word in self.loose)

    def touches(self, command: Sentence) -> bool:
        """Whether it stands next to a command with no empty line between."""
        own, theirs = self.sentence.lines, command.lines
        return own.stop >= theirs.start and theirs.stop >= own.start


def is_in_doubt(sentences: Sequence[Sentence], findings: Sequence[Finding]) -> bool:
    """Whether any word outside the findings may change or take back what they say."""
    own = {sentence for finding in findings for sentence in finding.sentences}
    used = {word for finding in findings for word in finding.words}
    said = [each for each in sentences if each in own or each.place not in (Place.FRAME, Place.STAMP)]
    for index, sentence in enumerate(said):
        loose = [word for word in sentence.words if word not in used and not _is_harmless(word, sentence)]
        above, below = (
            said[at] if 0 <= at < len(said) and said[at] in own else None for at in (index - 1, index + 1)
        )
        if sentence in own:
            if loose or (sentence.command and sentence.place is Place.AFTERWORD and len(own) > 1):
                return True
        elif not sentence.command and _bears(_Remark(sentence, loose), above, below):
            return True
    return False


def has_only_small_talk(sentences: Sequence[Sentence], findings: Sequence[Finding]) -> bool:
    """Whether every sentence outside the findings is friendly, or plainly about life away from the board."""
    own = {sentence for finding in findings for sentence in finding.sentences}
    return all(
        each in own or each.command or each.is_only(*HARMLESS) or Cue.LIFE in each.cues
        for each in sentences
        if each.place in (Place.BODY, Place.AFTERWORD)
    )


def stands_alone(sentences: Sequence[Sentence], command: Sentence, others: Collection[Sentence]) -> bool:
    """Whether a command is the bare word, with only other commands, courtesy and a signature beside it."""
    ends_a_game = command.command is not None and command.command.verb.is_about_a_game
    allowed = (*POLITE, Role.FAREWELL) if ends_a_game else POLITE
    if not command.command or command.place is Place.AFTERWORD or re.search(r'\.\.|…|^["“\'‘]', command.text):
        return False
    for each in sentences:
        if each.place is Place.SIGNATURE and each.lines.start == command.lines.stop:
            # With no gap and no known name it may be the rest of the sentence: "Stop" over "Teasing".
            if all(word.is_unknown for word in each.words):
                return False
        elif each.place in (Place.BODY, Place.AFTERWORD) and not (each in others or each.is_only(*allowed)):
            return False
    return True


def _is_harmless(word: Word, sentence: Sentence) -> bool:
    """Whether a word can stand beside a command without changing it, as "please" can."""
    term = sentence.named.get(word)
    if term and term.mention.value != MOVE:
        return False
    return word.has(*HARMLESS) or (word.values(Role.YES) == {"any"} and not word.has(Role.QUESTION))


def _bears(other: _Remark, above: Sentence | None, below: Sentence | None) -> bool:
    """Whether a remark may change or take back a command. `above` and `below` are the commands beside it."""
    sentence, neighbours = other.sentence, [each for each in (above, below) if each]
    if any(map(other.touches, neighbours)) and _SPOILT.search(_SPOILT_NAME.sub("", sentence.text)):
        return True
    if above and _STUB.fullmatch(sentence.text) and not sentence.has(Role.NAME):
        return sentence.text[0] != "/" or len(sentence.text) == 2 or sentence.place is not Place.SIGNATURE
    if sentence.place is Place.SIGNATURE or sentence.is_only(*FRIENDLY):
        return False
    return (
        _bears_from_anywhere(other, is_near=bool(neighbours))
        or _is_about_the_order(other)
        or (bool(neighbours) and _is_no_small_talk(other))
        or bool(above and _goes_on_from(other, above))
        or bool(below and _leads_into(other, below))
        or any(_is_about(other, each, is_before=each is below) for each in neighbours)
    )


def _bears_from_anywhere(other: _Remark, is_near: bool) -> bool:
    """Whether a remark casts doubt wherever it stands: it names part of a turn, hesitates or corrects."""
    named = other.sentence.named
    if any(word in named and named[word].mention.kind is not MentionKind.PIECE for word in other.loose):
        return True
    if any_has(other.loose, Role.HESITATION, Role.RETRACTION) and (
        is_near or other.unknown <= _MANY_UNKNOWN_WORDS
    ):
        return True
    if any_has(other.loose, Role.CORRECTION) and (is_near or named or other.unknown < _FEW_UNKNOWN_WORDS):
        return True
    return (
        not other.unknown
        and other.points
        and other.is_qualified
        and other.sentence.has(Role.QUESTION, Role.NEGATION)
    )


def _is_about_the_order(other: _Remark) -> bool:
    """Whether a remark speaks of this mail, or says what to do with it: "only a test", "hold this"."""
    sentence = other.sentence
    if not other.loose or sentence.place is Place.SUBJECT:
        return False
    if Cue.ORDER in sentence.cues:
        return True
    for clause in sentence.clauses if Cue.HANDLING in sentence.cues else ():
        verb = list(dropwhile(lambda word: word.has(*POLITE, *_BEFORE_A_VERB), clause))
        places = [at for cue, at in cues_of(verb) if cue is Cue.HANDLING]
        is_a_request = 0 in places or (places and any_has(clause, Role.COURTESY))
        if is_a_request and sentence.has(Role.POINTER, Role.COURTESY, Role.DAYS, *_RESERVING):
            return True
    return False


def _is_no_small_talk(other: _Remark) -> bool:
    """Whether a remark beside a command has a condition or a reservation that may be about that command."""
    sentence = other.sentence
    if not other.loose or sentence.place is Place.SUBJECT:
        return False
    first = sentence.words[0]
    if first.has(Role.CONDITION) and len(sentence.clauses) == 1:
        return True  # the rest of it is the command: "Only once my wife has looked."
    if Cue.LIFE in sentence.cues or len(sentence.words) > _LONGEST_RESERVATION:
        return False
    if any_has(other.loose, Role.CONDITION, Role.UNTIL):
        return True
    is_personal = first.holds(Role.SELF, Role.NEGATION) or any_has(other.loose, Role.POSTPONEMENT)
    return is_personal and other.points and any(word.holds(*_RESERVING) for word in other.loose)


def _goes_on_from(other: _Remark, command: Sentence) -> bool:
    """Whether a remark may continue the command above it, as "... would be a mistake" does."""
    first = other.sentence.words[0]
    if not (first.has(Role.JOINER, Role.CONTINUATION) and (first.has(Role.JOINER) or other.loose)):
        return False
    if other.sentence.has(Role.OTHER_PERSON) and first.typed.istitle() and not first.has(Role.JOINER):
        return False  # "Would you like to meet?"
    return other.touches(command) or not other.unknown or any(word.term for word in other.sentence.words)


def _leads_into(other: _Remark, command: Sentence) -> bool:
    """Whether a remark may be the unfinished start of the command below it, as "I almost played" is."""
    sentence, last = other.sentence, other.sentence.words[-1]
    if not (other.loose and sentence.is_open) or sentence.place is Place.SUBJECT:
        return False
    dangles = last.has(*_QUALIFYING, Role.PREPOSITION, Role.POINTER, Role.CONTINUATION, Role.FILLER)
    return other.touches(command) or dangles or last.text in (":", ",", ELLIPSIS, "-")


def _is_about(other: _Remark, command: Sentence, is_before: bool) -> bool:
    """Whether a remark next to a command may be about that command."""
    sentence, touches = other.sentence, other.touches(command)
    is_question = sentence.has(Role.QUESTION)
    is_own = any(word.holds(Role.SELF) for word in sentence.words)
    if not other.loose or (
        is_before and not (touches or is_question or sentence.has(Role.NEGATION, Role.POINTER))
    ):
        return False
    if (
        is_before
        and sentence.has(Role.PAST)
        and not (is_question or sentence.has(Role.NEGATION) or (other.points and is_own))
    ):
        return False  # news, or a remark on the turn before
    if (
        any(word.has(Role.NO) for word in other.loose[:1])
        and not is_before
        and not sentence.has(Role.BARE_WISH)
    ):
        return True
    length = sum(not word.has(Role.PUNCTUATION, Role.QUESTION) for word in sentence.words)
    if not other.unknown and (other.is_qualified or length <= _MOST_WORDS_WITH_NO_SUBJECT):
        return True
    if other.unknown < 2 and touches and any_has(other.loose, Role.SUPPOSING, Role.CONDITION, Role.NEGATION):
        return True
    first, has_mark = sentence.words[0], sentence.words[-1].text in ("?", "!", ELLIPSIS)
    if length <= _MOST_WORDS_OF_A_REMARK and (
        is_question or (touches and (has_mark or first.typed.istitle()))
    ):
        return sentence.place is not Place.SUBJECT or is_question
    asks = [word for word in other.loose if word.has(Role.QUESTION)]
    if any(word.holds(Role.SELF) for word in (sentence.words if asks and has_mark else asks)):
        return True
    if first.has(Role.POINTER) and first.has(Role.COMMON) and touches and other.points:
        return True
    return (
        other.points
        and other.is_qualified
        and (touches or other.unknown <= _FEW_UNKNOWN_WORDS or is_question)
    )
