"""Finds the clauses of a mail that name something of a turn, and whether the writer means each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from notation.mentions import MOVE as MOVING
from notation.mentions import NOTATION, Link, Mention, MentionKind
from notation.typed import fold
from pbem.mail.commands.turns import MOVE
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.mentions import LINKING, mentions_in
from pbem.mail.understanding.sentences import (
    ELLIPSIS,
    HARMLESS,
    Sentence,
    Word,
    any_has,
    as_typed,
    count_words,
)

_MOST_MENTIONS = 160  # a summons on the whole of the largest board
WEIGHING = (Role.QUESTION, Role.CONDITION, Role.PAST, Role.POSTPONEMENT, Role.NEGATION, Role.HESITATION)
CHANGES = {Role.CORRECTION, Role.RETRACTION, Role.NO, Role.APOLOGY}


@dataclass(frozen=True, eq=False)
class Part:
    """A clause that names something of a turn."""

    sentence: Sentence
    words: list[Word]
    mentions: list[Mention]
    follows: set[str]  # the roles of the words since the part before it

    @property
    def tiles(self) -> list[Mention]:
        return [each for each in self.mentions if each.kind is MentionKind.TILE]

    @property
    def unknown_count(self) -> int:
        """How many of its words are in no list."""
        return count_words(word for word in self.words if word.is_unknown)

    @property
    def is_weighed(self) -> bool:
        """Whether the writer only considers it: it is asked, supposed, negated, put off or in the past."""
        words = self.words[1:] if self.tiles and self.words[0].has(Role.CONJUNCTION) else self.words
        return not self.sentence.command and any(
            (word.has(*WEIGHING) or word.holds(Role.NEGATION)) and not word.has(*HARMLESS, Role.CORRECTION)
            for word in words
        )

    @property
    def is_aside(self) -> bool:
        """Whether its words of the game are more likely everyday ones: "you caught me off guard"."""
        terms = [self.sentence.named[word] for word in self.words if word in self.sentence.named]
        if self.tiles or self.unknown_count >= max(len(terms), 2):
            return not self.tiles
        plain = (*HARMLESS, *LINKING, *CHANGES, Role.ORDINAL)
        is_talk = any(word not in self.sentence.named and not word.has(*plain) for word in self.words)
        is_of_a_turn = (len(terms) > 1 and not any_has(self.words, Role.OTHER_PERSON)) or any(
            each.link is Link.WITH for each in self.mentions
        )
        return is_talk and not is_of_a_turn and all(term.is_everyday for term in terms)

    @property
    def is_rejected(self) -> bool:
        """Whether the writer rules it out, as in "not d3"."""
        negated = [word for word in self.words if word.comes_last and word.has(Role.NEGATION)]
        return bool(negated) or self.words[0].has(Role.REJECTION) or any_has(self.words, Role.RETRACTION)


def parts_in(sentences: Sequence[Sentence]) -> Iterator[Part]:
    """Yields a part for each clause that names a tile, an action, a sorcery, or a piece to move."""
    follows: set[str] = set()
    for sentence in sentences:
        if sentence.fault or (sentence.command and sentence.command.verb is not MOVE):
            continue
        for clause in [sentence.words] if sentence.command else sentence.clauses:
            mentions = mentions_in(clause, sentence.named)[:_MOST_MENTIONS]
            kinds = {each.kind for each in mentions if each.value != MOVING}
            first = next((at for at, word in enumerate(clause) if word in sentence.named), len(clause))
            follows |= _roles_before(clause, first)
            is_a_piece = kinds == {MentionKind.PIECE} and (
                len(sentence.named) > len(mentions)
                or Role.CORRECTION in follows
                or all(word in sentence.named or word.has(*HARMLESS, Role.OWNER) for word in clause)
                or (len(mentions) > 1 and any(each.link is Link.WITH for each in mentions))
            )
            if sentence.command or kinds - {MentionKind.PIECE} or is_a_piece:
                after = {role for word in clause[first:] if not word.comes_last for role in word.roles}
                yield Part(sentence, clause, mentions, follows | after & {Role.CORRECTION})
                follows = follows & CHANGES if clause[0].has(Role.REJECTION) else set()
            follows |= {role for word in clause[first:] if word.comes_last for role in word.roles}


def _roles_before(clause: list[Word], end: int) -> set[str]:
    """Returns the roles of a clause's words before an index, but for a "no" as in "no room left"."""
    pairs = zip_longest(clause[:end], clause[1 : end + 1])
    return {
        role
        for word, after in pairs
        for role in word.roles
        if role != Role.NO or not (after and after.is_unknown)
    }


def accounted(parts: Sequence[Part]) -> list[Word]:
    """Returns the words of the parts that a turn explains: the game's words and their prepositions."""
    return [
        word
        for part in parts
        for word in part.words
        if not word.is_guessed
        and (word in part.sentence.named or word.has(*LINKING) or part.sentence.command)
    ]


def is_cut_off(part: Part) -> bool:
    """Whether a part may be incomplete: it ends in the middle, or has a word that was only guessed at."""
    sentence = part.sentence
    last = next((word for word in reversed(sentence.words) if word.text not in ".!。"), sentence.words[-1])
    dangles = last.has(Role.JOINER, Role.PREPOSITION, Role.CONTINUATION, Role.YES) and last.text != "+"
    if (dangles and last not in sentence.named) or last.text in (",", ";", ":", "-", ELLIPSIS):
        return True
    has_a_spare_sign = any(
        word.term and word.term.language == NOTATION and word.text != "-" and word not in sentence.named
        for word in part.words
    )
    is_a_sequel = sentence.words[0].has(Role.JOINER)
    return not sentence.command and (
        has_a_spare_sign or is_a_sequel or any(word.is_guessed for word in part.words)
    )


def text_of(parts: Sequence[Part], lines: Sequence[str]) -> str:
    """Returns the parts' text for the notation's parser, from their first game word to their last.

    It is "" if they are in two sentences, or if a word just outside that span changes its meaning.
    """
    sentence = parts[0].sentence
    if parts[-1].sentence is not sentence:
        return ""
    if sentence.command:
        return sentence.command.arguments
    named = [word for part in parts for word in part.words if word in sentence.named]
    first, last = parts[0].mentions[0], parts[-1].mentions[-1]
    # A small word just outside that span may turn it round: "to d3, d1", "your Ud1-d3".
    is_changed = first.link in (Link.TO, Link.VIA, Link.EXCEPT) or first.is_enemy or last.link is Link.FROM
    return "" if is_changed else fold(as_typed(named, lines))
