"""Splits a mail into the clauses that name something of a turn, and says which words a turn explains."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from notation.mentions import NOTATION, Link, Mention, MentionKind
from pbem.mail.commands.turns import MOVE
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.mentions import (
    JOINING,
    LINKING,
    PAUSES,
    Mentions,
    TurnRole,
    is_firm,
    is_plain,
    is_sign,
)
from pbem.mail.understanding.sentences import Sentence, Word

_MOST_MENTIONS = 160  # a summons on the whole of the largest board
_CHANGES = (TurnRole.CHANGE, Role.RETRACTION)
_DENIALS = (TurnRole.DENIAL, Role.NEGATION)
_GLYPHS = ("!", "!!", "!?", "?!")  # `?` and `??` are as likely to ask


@dataclass(frozen=True, eq=False)
class Part:
    """A clause that names something of a turn."""

    sentence: Sentence
    words: list[Word]
    is_change: bool  # a word since the part before says that it corrects that
    is_negated: bool

    @cached_property
    def said(self) -> Mentions:
        # A number in an exact command is the game's or the move's.
        words = [word for word in self.words if not (self.sentence.command and word.text.isdecimal())]
        return Mentions(words, self.sentence.named)

    @property
    def mentions(self) -> list[Mention]:
        return self.said.found[:_MOST_MENTIONS]

    @property
    def firm_mentions(self) -> list[Mention]:
        """Its mentions without those in everyday words, which may belong to the talk around them."""
        kept = [
            word for word in self.words if is_firm(word) or word not in self.said.words or word.has(*LINKING)
        ]
        return Mentions(kept, self.sentence.named).found[:_MOST_MENTIONS]

    @property
    def named(self) -> list[Word]:
        return [word for word in self.words if word in self.sentence.named]

    @property
    def kinds(self) -> set[MentionKind]:
        return {each.kind for each in self.mentions}

    @cached_property
    def is_plain(self) -> bool:
        """Whether it has no subject but the game."""
        return self.sentence.command is not None or is_plain(self.words)

    @property
    def is_denied(self) -> bool:
        """Whether it only rules something out: "not d3", but not "I can't resist d3"."""
        return self.is_negated and is_plain([word for word in self.words if not word.has(*_DENIALS)])

    @property
    def is_aside(self) -> bool:
        """Whether it is asked, negated, or about another time."""
        is_marked = self.is_negated or any(word.has(TurnRole.ASIDE, Role.QUESTION) for word in self.words)
        return is_marked and not self.sentence.command

    @property
    def is_talk(self) -> bool:
        """Whether its words of the game are more likely part of something else: "you caught me off guard"."""
        beside_a_tile = any(term.mention.kind is MentionKind.TILE for term in self.sentence.named.values())
        if self.is_plain or (
            beside_a_tile and self.kinds == {MentionKind.SORCERY} and all(map(is_firm, self.named))
        ):
            return False
        has_a_role = self.is_change or any(
            each.link not in (Link.NONE, Link.AT) or each.is_enemy is not None for each in self.mentions
        )
        is_bare = len(self.mentions) == 1 or self.kinds.isdisjoint({MentionKind.TILE, MentionKind.ACTION})
        is_surely_named = any(map(is_firm, self.named)) or MentionKind.TILE in self.kinds
        return not is_surely_named or (is_bare and not has_a_role and MentionKind.DIRECTION not in self.kinds)

    @property
    def is_in_notation(self) -> bool:
        """Whether it names everything by the notation's own letters, signs and sorceries."""
        return all(self._is_notation(word) for word in self.said.words if not self._only_introduces(word))

    def _is_notation(self, word: Word) -> bool:
        term = self.sentence.named.get(word)
        return term is not None and (term.language == NOTATION or term.mention.kind is MentionKind.SORCERY)

    def _only_introduces(self, word: Word) -> bool:
        """Whether a word is the "with" of "I start with Ud1-d3", or an ending after the whole turn."""
        is_before = self.words.index(word) < self.words.index(self.named[0]) if self.named else False
        return word.value(TurnRole.PREPOSITION) == Link.WITH if is_before else word.has(TurnRole.PADDING)

    def notation_runs(self) -> Iterator[list[Word]]:
        """Yields each run of its words that is in notation and has no space in it."""
        runs: list[list[Word]] = []
        for word in self.words:
            is_joined = runs and (runs[-1][-1].line, runs[-1][-1].end) == (word.line, word.start)
            if is_joined and (self._is_notation(word) or word.text == ","):
                runs[-1].append(word)
            elif self._is_notation(word):
                runs.append([word])
        return (run for run in runs if len(run) > 1)


def annotations(sentences: Sequence[Sentence]) -> list[Word]:
    """Returns the words of the glyphs and the `{comment}` that follow any turn in notation."""
    words = [word for sentence in sentences for word in sentence.words]
    ends = {word for each in sentences for word, term in each.named.items() if term.language == NOTATION}
    texts = [word.text for word in words]
    last_brace = max((at for at, text in enumerate(texts) if text == "}"), default=-1)
    found: list[Word] = []
    at = 1
    while at < len(words):
        end = at
        if words[at - 1] in ends:
            marks = "".join(takewhile(("!", "?").__contains__, texts[at : at + 3]))
            end += len(marks) if marks in _GLYPHS else 0
            if end < last_brace and texts[end] == "{":
                end = texts.index("}", end) + 1
        found += words[at:end]
        at = end + 1
    return found


def parts_in(sentences: Sequence[Sentence], skipped: Collection[Word] = ()) -> Iterator[Part]:
    """Yields a part for each clause that names something in the game, or a way to go."""
    is_change = False
    for sentence in sentences:
        words = [word for word in sentence.words if word not in skipped]
        if not words or sentence.fault or (sentence.command and sentence.command.verb is not MOVE):
            continue
        for clause in [words] if sentence.command else _clauses(words, sentence):
            changes = [word for word in clause if _corrects(word, clause, sentence)]
            is_change |= any(not word.comes_last for word in changes)
            is_negated = any(_denies(word, clause, sentence) for word in clause)
            part = Part(sentence, clause, is_change, is_negated)
            is_a_way = part.is_plain and MentionKind.DIRECTION in part.kinds and _is_more_than_a_word(part)
            if sentence.command or part.named or is_a_way:
                yield part
                is_change &= part.is_talk or is_negated
            is_change |= any(word.comes_last for word in changes)


def _is_more_than_a_word(part: Part) -> bool:
    """Whether a part is "then left" or "two back", and not a mere "Right"."""
    return len(part.mentions) > 1 or any(word.has(*JOINING) for word in part.words)


def _corrects(word: Word, clause: list[Word], sentence: Sentence) -> bool:
    """Whether a word marks a correction. "Sorry" does, but not in "sorry about your Siren"."""
    if not word.has(*_CHANGES) or _denies(word, clause, sentence):
        return False
    return not word.has(Role.COURTESY) or is_plain(clause)


def _denies(word: Word, clause: list[Word], sentence: Sentence) -> bool:
    """Whether a word negates its clause. "No" does in "no Guard", and corrects in "no d2"."""
    if not word.has(*_CHANGES):
        return word.has(*_DENIALS)
    following = [sentence.named.get(each) for each in clause[clause.index(word) + 1 :][:1]]
    return word.has(*_DENIALS) and any(term and term.language != NOTATION for term in following)


def _clauses(words: list[Word], sentence: Sentence) -> list[list[Word]]:
    """Splits a sentence's words at pauses, and at words such as "but", "not" and "I mean"."""
    clauses: list[list[Word]] = [[]]
    for index, word in enumerate(words):
        is_a_marker = word.has(TurnRole.BREAK, *_CHANGES, *_DENIALS) and word not in sentence.named
        if is_a_marker and not word.comes_last and not _only_ends(word, words[index + 1 :], sentence):
            clauses.append([])
        clauses[-1].append(word)
        is_in_a_list = all(each in sentence.named for each in words[max(index - 1, 0) : index + 2 : 2])
        is_a_pause = word.text in PAUSES and word not in sentence.named
        if (is_a_marker and word.comes_last) or (
            is_a_pause and (not is_in_a_list or clauses[-1][0].has(*_DENIALS))
        ):
            clauses.append([])
    return [clause for clause in clauses if clause]


def _only_ends(word: Word, following: list[Word], sentence: Sentence) -> bool:
    """Whether a correction speaks of the words before it, as in "the Siren instead"."""
    return word.has(*_CHANGES) and not word.has(*_DENIALS) and sentence.named.keys().isdisjoint(following)


def explained(parts: Sequence[Part]) -> list[Word]:
    """Returns the words that a turn explains: those that name it, and the empty words among them."""
    own = {word for part in parts for word in (part.words if part.sentence.command else part.said.words)}
    own |= {word for part in parts for word in part.words if word.has(TurnRole.PADDING)}
    words = [word for sentence in dict.fromkeys(part.sentence for part in parts) for word in sentence.words]
    naming = {word for part in parts for word in part.said.words}
    span = [at for at, word in enumerate(words) if word in naming]
    if span:
        end = max(at for at, word in enumerate(words) if word in own)
        own |= {word for word in words[span[0] : span[-1]] if word.has(TurnRole.THEN, TurnRole.AND)}
        own |= {word for word in words[span[0] : end] if word.has(TurnRole.LEAD)}
        own |= set(takewhile(lambda word: word.has(TurnRole.LEAD), reversed(words[: span[0]])))
    return [word for word in words if word in own and not word.is_guessed]


def is_loose(parts: Sequence[Part], skipped: Collection[Word]) -> bool:
    """Whether a turn may not be as it reads: it starts or ends in the middle, or has a doubtful word."""
    first, final = parts[0].sentence, parts[-1].sentence
    spoken = [word for word in final.words if word not in skipped and word.text not in ".!。"]
    last = spoken[-1]
    is_used = last in parts[-1].said.words or last.text == "+"  # which marks a threat in a record
    if not is_used and (last.has(*JOINING, *LINKING) or last.text in (",", ";", ":", "-", "...", "?")):
        return True
    loose = [(word, part.sentence) for part in parts if not part.sentence.command for word in part.words]
    has_a_spare_sign = any(
        is_sign(word) and word not in sentence.named and not word.has(Role.PUNCTUATION, *JOINING)
        for word, sentence in loose
    )
    is_a_sequel = first.words[0].has(*JOINING) and not first.command
    may_reorder = any(word.has(Role.JOINER) and not word.has(TurnRole.THEN) for word, _ in loose)
    leans_on_talk = first is not final and not all(any(map(is_firm, part.named)) for part in parts)
    is_guessed = any(word.is_guessed for word, _ in loose)
    return has_a_spare_sign or is_a_sequel or may_reorder or leans_on_talk or is_guessed
