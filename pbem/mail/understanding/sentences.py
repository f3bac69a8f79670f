"""Turns a mail's lines into sentences of words that have been looked up."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from notation.mentions import NOTATION, MentionKind, Term
from pbem.mail.commands import Command
from pbem.mail.commands.reader import Found
from pbem.mail.commands.turns import MOVE
from pbem.mail.understanding.lexicon import Cue, Lexicon, Role, cues_in, spelt_out
from pbem.mail.understanding.tokens import Token, split
from pbem.play.events import Refusal

POLITE = (Role.GREETING, Role.HONORIFIC, Role.SIGN_OFF, Role.COURTESY, Role.NAME, Role.PUNCTUATION)
FRIENDLY = (*POLITE, Role.FAREWELL, Role.PLEASANTRY, Role.POSTSCRIPT)
HARMLESS = (*FRIENDLY, Role.FILLER, Role.JOINER)
SECOND_THOUGHTS = (Role.HESITATION, Role.RETRACTION, Role.CORRECTION)
ELLIPSIS = "..."

_BETWEEN_CLAUSES = (
    Role.CORRECTION,
    Role.REJECTION,
    Role.CONTRAST,
    Role.ALTERNATIVE,
    Role.CONJUNCTION,
    Role.APOLOGY,
)
_ENDS = (".", "!", "?", "。")
_PAUSES = (",", ";", ":", "-", "(", ")", ELLIPSIS)
_PUNCTUATION = (*_ENDS[:2], "。", *_PAUSES[:-1], '"', "'", "*", "_", "`", "•", "/")
SHORTEST_WRAPPED_LINE = 60
_LONGEST_SENTENCE = 120  # tokens; a longer one is read in pieces, as its words are weighed in pairs
_LONGEST_NAME = 6  # in characters, before an honorific


@dataclass(eq=False, slots=True)
class Word:
    """A typed word, or a listed phrase of several, with its position and its meanings."""

    text: str
    typed: str
    line: int
    start: int
    end: int
    roles: dict[str, set[str]]
    term: Term | None = None
    comes_last: bool = False
    within: Collection[str] = ()  # the roles of the words that a phrase is made of
    is_guessed: bool = False  # it is only spelt like its term, or dictated

    def has(self, *roles: str) -> bool:
        """Whether it has any of the roles."""
        return not self.roles.keys().isdisjoint(roles)

    def holds(self, *roles: str) -> bool:
        """Whether it or any word within it has one of the roles: "I did not mean that" holds a negation."""
        return self.has(*roles) or any(role in self.within for role in roles)

    def values(self, role: str) -> set[str]:
        """Returns the keys under which a role's table lists it, such as {"3"} for "March" as a month."""
        return self.roles.get(role, set())

    def value(self, role: str) -> str:
        """Returns the first key under which a role's table lists it, or "" if there is none."""
        return min(self.values(role), default="")

    @property
    def is_unknown(self) -> bool:
        return not (self.roles or self.term)


class Place(Enum):
    """The part of a mail that a sentence stands in."""

    SUBJECT = auto()
    BODY = auto()
    FRAME = auto()  # a greeting or a sign-off
    SIGNATURE = auto()
    STAMP = auto()  # what a mail app wrote above a quote
    AFTERWORD = auto()  # prose below a signature


@dataclass(eq=False)
class Sentence:
    """A sentence of a mail, or one exact command, with its words looked up."""

    words: list[Word]
    lines: range
    text: str  # as it was typed
    command: Command | None = None  # if it is one in its exact form
    fault: Refusal | None = None  # if it starts as one, and is wrong
    place: Place = Place.BODY
    is_whole_line: bool = True
    named: dict[Word, Term] = field(default_factory=dict)  # the words that are about the game here

    def has(self, *roles: str) -> bool:
        """Whether any of its words has one of the roles."""
        return any_has(self.words, *roles)

    def is_only(self, *roles: str) -> bool:
        """Whether every word has one of the roles, and it is no command and names nothing in the game."""
        return not self.command and not self.named and all(word.has(*roles) for word in self.words)

    @property
    def is_open(self) -> bool:
        """Whether it lacks a full stop, or the like."""
        last = next((word.text for word in reversed(self.words) if word.text not in "\"')*_"), ".")
        return not last.endswith(_ENDS) or last == ELLIPSIS

    @cached_property
    def cues(self) -> set[Cue]:
        """The subjects that its words touch on."""
        return {cue for cue, _ in cues_of(self.words)}

    @cached_property
    def clauses(self) -> list[list[Word]]:
        """Its words, split into clauses at punctuation and at words such as "but"."""
        clauses: list[list[Word]] = [[]]
        for index, word in enumerate(self.words):
            is_a_marker = word.has(*_BETWEEN_CLAUSES) or (
                word.has(Role.RETRACTION) and word.holds(Role.POINTER)
            )
            if (is_a_marker and not word.comes_last) or self._ends_a_rejection(word, clauses[-1]):
                clauses.append([])
            clauses[-1].append(word)
            is_a_pause = word.text in _PAUSES and word not in self.named
            is_whole = is_a_marker and (word.comes_last or word.has(Role.RETRACTION))
            if is_whole or (is_a_pause and not self._is_within_a_turn(index, clauses[-1])):
                clauses.append([])
        return [clause for clause in clauses if clause]

    def _ends_a_rejection(self, word: Word, clause: list[Word]) -> bool:
        """Whether a word is a verb that starts a new clause after a rejection: "not d3 attack e5"."""
        term = self.named.get(word)
        is_a_verb = term and term.mention.kind is MentionKind.ACTION and term.language != NOTATION
        return bool(is_a_verb and clause and clause[0].has(Role.REJECTION) and clause[-1] in self.named)

    def _is_within_a_turn(self, index: int, clause: list[Word]) -> bool:
        """Whether the punctuation at an index is inside one turn: "summon a1, a2", but not "not d3, d2"."""
        around = self.words[max(index - 1, 0) : index + 2 : 2]
        return all(each in self.named for each in around) and not clause[0].has(Role.REJECTION, Role.QUESTION)


def any_has(words: Iterable[Word], *roles: str) -> bool:
    """Whether any of the words has one of the roles."""
    return any(word.has(*roles) for word in words)


def cues_of(words: Iterable[Word]) -> Iterator[tuple[Cue, int]]:
    """Yields each cue in the words, with the number of tokens before it. Friendly set phrases are skipped."""
    texts = ("," if word.has(Role.PLEASANTRY, Role.FAREWELL, Role.SIGN_OFF) else word.text for word in words)
    return cues_in(" ".join(texts).split())


def count_words(words: Iterable[Word]) -> int:
    """Returns roughly how many words there are, counting one of a single character as a half.

    A script without spaces has about two characters to a word.
    """
    return sum(1 + (len(word.text) > 1) for word in words) // 2


def as_typed(words: Sequence[Word], lines: Sequence[str]) -> str:
    """Returns the original text from the first of the words to the last."""
    first, last = words[0], words[-1]
    spanned = [*lines[first.line : last.line], lines[last.line][: last.end]]
    return " ".join([spanned[0][first.start :], *spanned[1:]])


def read_sentences(
    lines: Sequence[str], found: Iterable[Found], lexicon: Lexicon, names: Collection[str], kinds: set[str]
) -> list[Sentence]:
    """Splits lines into sentences, and looks their words up.

    Each exact command in `found` is one sentence, which has words only where they may be read in another way.
    """
    exact = {each.lines.start: each for each in found}
    sentences: list[Sentence] = []
    index = 0
    while index < len(lines):
        each = exact.get(index)
        span = each.lines if each else range(index, _end_of_wrapped(lines, index, exact, lexicon))
        if each and each.command and each.command.arguments and each.command.verb is not MOVE:
            sentences.append(Sentence([], span, " ".join(lines[span.start : span.stop]), each.command))
        elif not each or each.command or each.fault:
            tokens = [(at, token) for at in span for token in split(lines[at])]
            pieces = [tokens] if each else list(_cut(tokens))
            for piece in filter(None, pieces):
                words = _words(piece, lines, lexicon, names, kinds)
                own_lines = range(words[0].line, words[-1].line + 1)
                sentence = Sentence(words, own_lines, as_typed(words, lines), is_whole_line=len(pieces) == 1)
                if each:
                    sentence.command, sentence.fault = each.command, each.fault
                sentences.append(sentence)
        index = span.stop
    return sentences


def goes_on(above: str, line: str, lexicon: Lexicon) -> bool:
    """Whether a line is plainly the rest of the sentence above it."""
    if not (above[-1:].isalpha() and line[:1].islower()):
        return False
    ends = (above.rpartition(" ")[2], line.partition(" ")[0])
    last, first = (lexicon.node(word.lower()) for word in ends)
    starts_a_predicate = Role.CONTINUATION in first.roles and Role.JOINER not in first.roles
    return Role.PREPOSITION in last.roles or Role.PREPOSITION in first.roles or starts_a_predicate


def _end_of_wrapped(lines: Sequence[str], index: int, exact: Collection[int], lexicon: Lexicon) -> int:
    """Returns the index after the last line that continues the line at `index`."""
    index += 1
    while index < len(lines) and index not in exact:
        above, line = lines[index - 1], lines[index]
        if not (
            (len(above) >= SHORTEST_WRAPPED_LINE and line[:1].islower()) or goes_on(above, line, lexicon)
        ):
            break
        index += 1
    return index


def _cut(tokens: list[tuple[int, Token]]) -> Iterator[list[tuple[int, Token]]]:
    """Splits tokens into sentences at full stops and the like. Each token comes with its line's index."""
    start = 0
    for index, (line, token) in enumerate(tokens[:-1]):
        next_line, following = tokens[index + 1]
        is_glued = next_line == line and following.start == token.end and following.text.isascii()
        if token.text in _ENDS and following.text not in (*_ENDS, ")", '"'):
            is_a_number = index == start + 1 and tokens[start][1].text.isdigit()
            is_a_label = tokens[index - 1][1].text == "no" and following.text.isdigit()  # "no. 3"
            if token.text != "." or not (is_glued or is_a_number or is_a_label):
                yield tokens[start : index + 1]
                start = index + 1
        if index - start >= _LONGEST_SENTENCE:
            yield tokens[start : index + 1]
            start = index + 1
    yield tokens[start:]


def _words(
    tokens: list[tuple[int, Token]],
    lines: Sequence[str],
    lexicon: Lexicon,
    names: Collection[str],
    kinds: set[str],
) -> list[Word]:
    """Groups a sentence's tokens into words and phrases, each with its roles."""
    words: list[Word] = []
    for line, on_line in groupby(tokens, itemgetter(0)):
        spelt = [(part, token) for _, token in on_line for part in spelt_out(token.text)]
        texts = [part for part, _ in spelt]
        for node, at, end in lexicon.segment(texts, kinds):
            first, last, text = spelt[at][1], spelt[end - 1][1], " ".join(texts[at:end])
            typed = lines[line][first.start : last.end]
            word = Word(text, typed, line, first.start, last.end, node.roles, node.term, node.comes_last)
            word.within = lexicon.roles_within(texts[at:end]) if end > at + 1 else ()
            if added := _unlisted_role(word, first, names):
                word.roles = word.roles | added
                word.text = ELLIPSIS if text.startswith("..") else text
            elif word.is_unknown and (term := lexicon.misspelt_term(text)):
                word.term, word.is_guessed = term, True
            words.append(word)
    _mark_names(words)
    return words


def _unlisted_role(word: Word, token: Token, names: Collection[str]) -> dict[str, set[str]]:
    """Returns the role that a word has by its form alone: an address, punctuation, a number or a name."""
    if token.is_address:
        return {Role.ADDRESS: {word.text}}
    if word.text in _PUNCTUATION:
        return {Role.PUNCTUATION: {""}}
    if word.text.startswith(".."):
        return {Role.SUPPOSING: {""}}
    if re.fullmatch("[0-9]{1,9}", word.text):
        return {Role.NUMBER: {str(int(word.text))}}
    return {Role.NAME: {""}} if word.text in names and word.is_unknown else {}


def _mark_names(words: list[Word]) -> None:
    """Marks as a name each unknown word that is greeted or thanked, or that has an honorific."""
    for index, word in enumerate(words):
        before = [each for each in words[max(0, index - 2) : index] if each.text != ","][-1:]
        is_addressed = any_has(
            before, Role.GREETING, Role.SIGN_OFF, Role.PLEASANTRY, Role.FAREWELL, Role.NAME
        )
        is_last = all(
            each.has(Role.PUNCTUATION) or each.typed.istitle() for each in words[index + 1 : index + 2]
        )
        if word.is_unknown and word.typed.istitle() and is_addressed and is_last:
            word.roles = {Role.NAME: {""}}
        elif word.has(Role.HONORIFIC) and index <= _LONGEST_NAME:
            is_a_name = all(each.is_unknown or each.has(Role.NAME, Role.COMMON) for each in words[:index])
            for each in words[:index] if is_a_name else ():
                each.roles = {Role.NAME: {""}}
