"""Decides whether a mail's commands act at once. The gate is closed: only listed words get through.

No list can hold every way to take a turn back, so nothing here depends on recognising one. A gap in the lists
costs a question, and never a game.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from notation.mentions import NOTATION
from pbem.mail.commands.general import NO
from pbem.mail.commands.turns import ACCEPT, MOVE, RESIGN
from pbem.mail.commands.verb import Command, Risk
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import Asked, Finding, Situation
from pbem.mail.understanding.sentences import BARE_NAME, FRIENDLY, POLITE, Sentence, Word

_QUOTED = re.compile("[\"“'‘「『]")
_LEFT_OPEN = (",", ";", "-")
_GREETING, _HANDOVER, _PARTICLE = "greeting", "handover", "particle"  # lists within a role's table
_NO_WORD = Word("", "", 0, 0, 0, {})  # before a sentence, and after it


class Gate:
    """Weighs one mail's findings against the words that they leave over."""

    def __init__(
        self, sentences: Sequence[Sentence], findings: Sequence[Finding], situation: Situation
    ) -> None:
        self._sentences, self._findings, self._situation = sentences, findings, situation
        self.loose = set(loose_words(sentences, findings))  # the words that are not accounted for

    def is_open(self) -> bool:
        """Whether every finding may act."""
        return all(each.is_sure and len(each.options) == 1 and self._passes(each) for each in self._findings)

    def is_open_after_ask_off(self) -> bool:
        """Whether the loose words are only talk, beside no order but a turn.

        A turn is not sure if other words could be part of it or name another. Where there is no turn, the
        words may be about that of another game, so they must name nothing.
        """
        orders = [
            each for each in self._findings if any(self._risk(option) > Risk.LOW for option in each.options)
        ]
        named = set() if orders else {word for each in self._sentences for word in each.named}
        return (
            all(
                each.is_sure and len(each.options) == 1 and self._has_no_loose_word(each.sentences)
                for each in self._findings
            )
            and all(each.is_of(MOVE) for each in orders)
            and self.loose.isdisjoint(named)
            and not self._is_retracted()
        )

    def _passes(self, finding: Finding) -> bool:
        match self._risk(finding.options[0]):
            case Risk.NONE:
                return True
            case Risk.LOW:
                return self._has_no_loose_word(finding.sentences) and not self._is_retracted()
            case Risk.HIGH:
                return not self.loose
            case Risk.FINAL:
                return self._is_bare(finding) and not any(
                    loose_words(self._sentences, self._findings, is_final=True)
                )

    def _is_bare(self, finding: Finding) -> bool:
        """Whether a command is in its exact form. Beside another weighty one, there may be nothing else."""
        others = [each for each in self._findings if each is not finding]
        if any(each.risk >= Risk.HIGH for each in others):  # "stop!" may be a cry
            return all(each.command for each in self._sentences) and not any(
                each.has(Role.PUNCTUATION) for each in finding.sentences
            )
        return all(each.command and not _QUOTED.match(each.text) for each in finding.sentences)

    def _risk(self, command: Command) -> Risk:
        """Returns a command's risk, which is less in reply to an invitation or to a position for practice."""
        if command.verb is ACCEPT and self._situation.asked is Asked.INVITATION:
            return Risk.LOW
        if command.verb is RESIGN and self._situation.is_practice:
            return Risk.NONE  # it shows the solution
        return command.risk

    def _has_no_loose_word(self, sentences: Collection[Sentence]) -> bool:
        return all(self.loose.isdisjoint(each.words) for each in sentences)

    def _is_retracted(self) -> bool:
        """Whether a loose word is a plain retraction, or a "no" by itself."""
        noes = [each.words for each in self._sentences if each.command and each.command.verb is NO]
        return any(word.retracts for word in self.loose) or any(
            not self.loose.isdisjoint(each) for each in noes
        )


def loose_words(
    sentences: Sequence[Sentence], findings: Sequence[Finding], is_final: bool = False
) -> Iterator[Word]:
    """Yields the words that no finding accounts for, and that may not stand where they do beside one.

    A listed word counts only in its place, since in another it can turn the sense round: "next turn",
    "Bo offers a draw". Beside a final verb there is no place for banter or fillers.
    """
    used = {word for each in findings for word in each.words}
    places = [word.place for word in used]
    places += [(each.lines.start, 0) for each in sentences if each.command and not each.words]
    first, last = min(places, default=(0, 0)), max(places, default=(0, 0))
    leading = set() if is_final else set(_leading_fillers(sentences, findings))
    anywhere = (*POLITE, Role.FAREWELL) if is_final else FRIENDLY
    distancing = set(_distancing(sentences, findings))
    for sentence in sentences:
        misplaced = {*_misplaced(sentence, used), *distancing}
        after = list(takewhile(lambda word: word not in used, reversed(sentence.words)))[::-1]
        closers = [word for word in after if word.has(Role.CLOSER) and not word.has(*anywhere)]
        own = used.intersection(sentence.words)
        if own:
            own.update(closers[:1])
        for word in sentence.words:
            joins = word.has(Role.JOINER) and first < word.place < last
            if not (
                word in own or word in leading or joins or (word.has(*anywhere) and word not in misplaced)
            ):
                yield word


def _leading_fillers(sentences: Sequence[Sentence], findings: Sequence[Finding]) -> Iterator[Word]:
    """Yields the fillers that lead up to the start of a command. Within one they may mark a correction.

    A particle must lead up to a word of a command with nothing between.
    """
    used = {word for each in findings for word in each.words}
    starts = {min(each.words, key=lambda word: word.place) for each in findings if each.words}
    leads, is_direct = False, False
    for sentence in reversed(sentences):
        leads &= not sentence.command
        for word in reversed(sentence.words):
            if word in used:
                is_direct = not sentence.command or sentence.command.verb is MOVE
                leads = is_direct and word in starts
            elif word.has(Role.FILLER) and word not in sentence.named:
                is_a_particle = word.comes_last and _PARTICLE in word.values(Role.FILLER)
                yield from [word] if (is_direct if is_a_particle else leads) else []
            elif not word.has(Role.PUNCTUATION, Role.JOINER):
                is_direct = False


def _distancing(sentences: Sequence[Sentence], findings: Sequence[Finding]) -> Iterator[Word]:
    """Yields the words that may make a command in everyday words someone else's, or one for later.

    They are quotation marks around it, a goodbye or a "your move" before it, and a name beside its "please".
    """
    for finding in [each for each in findings if each.words and each.changes and not each.is_exact]:
        start = min(word.place for word in finding.words)
        for sentence in sentences:
            is_own = sentence in finding.sentences
            is_a_request = is_own and any(word.requests for word in sentence.words)
            for word in sentence.words:
                takes_leave = word.has(Role.SIGN_OFF) and not word.has(Role.COURTESY)
                if word.place < start and (
                    takes_leave
                    or _HANDOVER in word.values(Role.PLEASANTRY)
                    or (word.has(Role.NAME) and (is_a_request or sentence.is_only(*BARE_NAME)))
                    or (is_own and word.text == '"')
                ):
                    yield word


def _misplaced(sentence: Sentence, used: set[Word]) -> Iterator[Word]:
    """Yields the friendly words of a sentence that may be part of a statement about a command."""
    words = sentence.words
    own = [word for word in words if word in used]
    for before, word, after in zip([_NO_WORD, *words], words, [*words[1:], _NO_WORD], strict=False):
        is_ahead = bool(own) and word.place < own[-1].place
        if word.has(Role.NAME) and is_ahead:  # unless it is greeted or an object, it may be who acts
            is_greeted = before.has(Role.COURTESY, Role.REGRET, Role.NAME) and not before.has(Role.REQUESTING)
            is_in_place = is_greeted or before.has(Role.PARTICLE) or {before, after} <= used
        elif word.text == ":":  # it may introduce someone else's words
            is_in_place = not before.has(*FRIENDLY) or before.has(Role.PUNCTUATION)
        elif word.text == "/":  # it may be an "or"
            is_in_place = not own
        elif word.text in _LEFT_OPEN:
            is_in_place = not (after is _NO_WORD and before in used and before.term)
        elif word.term and word.term.language == NOTATION and word.text.isalpha():  # the kiss "x"
            is_in_place = not own and word.typed.isascii()
        elif word.has(Role.REQUESTING) and not own:  # "Bo, please" asks it of Bo
            is_in_place = not sentence.has(Role.NAME) or word.comes_last
        else:  # the command may be its object: "thanks for offering a draw"
            governs = is_ahead != word.comes_last and not used.isdisjoint(sentence.clause_of(word))
            governs &= not word.comes_last or before.end == word.start  # a space parts them
            governs |= is_ahead and own[0].place < word.place  # or it breaks in, to mark a correction
            is_in_place = not governs or word.has(*BARE_NAME) or _GREETING in word.values(Role.COURTESY)
        if not is_in_place:
            yield word


def explains_all(finding: Finding) -> bool:
    """Whether a finding accounts for all of its own sentences."""
    return not any(loose_words(list(finding.sentences), [finding]))
