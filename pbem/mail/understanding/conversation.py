"""Picks out the words that were typed for the opponent."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from notation.mentions import MentionKind
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import Finding
from pbem.mail.understanding.sentences import FRIENDLY, POLITE, Place, Sentence, Word, any_has, as_typed


def talk_in(sentences: Sequence[Sentence], findings: Sequence[Finding], lines: Sequence[str]) -> str:
    """Returns the text that the writer typed for the opponent.

    It leaves out commands, turns, the greeting, the sign-off and anything below that.
    """
    used = {word for finding in findings for word in finding.words}
    pieces = [
        as_typed(words, lines).strip(" ,;:-、")
        for sentence in sentences
        if sentence.place is Place.BODY and not (sentence.command or sentence.fault)
        for words in _talk(sentence, used)
    ]
    return " ".join(piece.strip("()") if piece.count("(") != piece.count(")") else piece for piece in pieces)


def _talk(sentence: Sentence, used: set[Word]) -> Iterator[list[Word]]:
    """Yields the runs of a sentence's words that may be passed on. `used` are the words of commands."""
    if used.isdisjoint(sentence.words):
        if any(_gives_a_turn_away(clause, sentence) for clause in sentence.clauses):
            return
        if sentence.has(Role.PLEASANTRY) or not sentence.is_only(
            *POLITE, Role.FILLER, Role.JOINER, Role.POSTSCRIPT
        ):
            yield _without_sign_off(sentence.words)
        return
    # Beside a command, only what is known to be friendly: the rest may explain the turn, or be part of it.
    for is_friendly, run in groupby(sentence.words, lambda word: word not in used and word.has(*FRIENDLY)):
        words = _without_sign_off(list(run))
        if is_friendly and any_has(words, Role.PLEASANTRY, Role.FAREWELL):
            yield words[next(at for at, word in enumerate(words) if not word.has(Role.PUNCTUATION)) :]


def _without_sign_off(words: list[Word]) -> list[Word]:
    for at, word in enumerate(words):
        is_after_a_pause = at and words[at - 1].has(Role.PUNCTUATION)
        if is_after_a_pause and word.has(Role.SIGN_OFF) and all(each.has(*POLITE) for each in words[at:]):
            return words[:at]
    return words


def _gives_a_turn_away(clause: list[Word], sentence: Sentence) -> bool:
    """Whether a clause names a turn, which must not be passed on to the opponent.

    A tile in a remark is no turn: "Your unicorn on f6 scares me", "We have moved to room B2".
    """
    named = [word for word in clause if word in sentence.named]
    kinds = [sentence.named[word].mention.kind for word in named]
    is_notation = any(one.end == other.start and one.text.isascii() for one, other in pairwise(named))
    is_terse = sum(word.is_unknown for word in clause) < 2
    if MentionKind.TILE in kinds and (is_notation or (is_terse and kinds.count(MentionKind.TILE) > 1)):
        return True
    if any_has(clause, Role.OTHER_PERSON, Role.PLEASANTRY, Role.PAST):
        return False
    if MentionKind.TILE in kinds:
        return is_terse or MentionKind.PIECE in kinds
    return is_terse and bool({MentionKind.ACTION, MentionKind.SORCERY} & {*kinds})
