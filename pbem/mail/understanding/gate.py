"""Decides whether a mail's commands act at once. The gate is closed: only listed words get through.

No list can hold every way to take a turn back, so nothing here depends on recognising one. A gap in the lists
costs a question, and never a game.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from notation.mentions import NOTATION
from pbem.mail.commands.general import NO
from pbem.mail.commands.turns import ACCEPT, MOVE, RESIGN
from pbem.mail.commands.verb import Command, Risk
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import Asked, Finding, Situation
from pbem.mail.understanding.sentences import FRIENDLY, POLITE, Sentence, Word

_QUOTED = re.compile("[\"“'‘「『]")
_LEFT_OPEN = (",", ";", ":", "-")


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
                is_exact = all(each.command and not _QUOTED.match(each.text) for each in finding.sentences)
                return is_exact and not any(loose_words(self._sentences, self._findings, may_banter=False))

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
    sentences: Sequence[Sentence], findings: Sequence[Finding], may_banter: bool = True
) -> Iterator[Word]:
    """Yields the words that no finding accounts for, and that may not stand where they do beside one.

    Small words count only in their place, since in another they can turn the sense round: "next turn".
    """
    anywhere = FRIENDLY if may_banter else (*POLITE, Role.FAREWELL)
    used = {word for each in findings for word in each.words}
    places = [word.place for word in used]
    places += [(each.lines.start, 0) for each in sentences if each.command and not each.words]
    first, last = min(places, default=(0, 0)), max(places, default=(0, 0))
    for sentence in sentences:
        own = [word for word in sentence.words if word in used]
        after = [word for word in sentence.words if own and word.place > own[-1].place]
        closer = next((word for word in after if word.has(Role.CLOSER) and not word.has(*anywhere)), None)
        for word in sentence.words:
            if word in used or word is closer:
                continue
            is_cut_off = after == [word] and word.text in _LEFT_OPEN and own[-1].term is not None
            is_a_stray_sign = own and word.term and word.term.language == NOTATION and word.text.isalpha()
            is_in_place = (
                (word.has(*anywhere) and not (is_cut_off or is_a_stray_sign))
                or (word.has(Role.FILLER) and word.place < last and word not in sentence.named)
                or (word.has(Role.JOINER) and first < word.place < last)
            )
            if not is_in_place:
                yield word


def is_plain(finding: Finding) -> bool:
    """Whether a finding accounts for all of its own sentences."""
    return not any(loose_words(list(finding.sentences), [finding]))
