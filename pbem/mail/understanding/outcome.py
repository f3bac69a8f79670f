"""Turns a mail's findings into its meaning: commands if the gate is open, or a question or an answer."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice, product

from notation.mentions import NOTATION, MentionKind
from notation.messages import shortened
from pbem.mail.commands.turns import ACCEPT, MOVE
from pbem.mail.commands.verb import Command, Risk
from pbem.mail.understanding.answers import is_loose_yes
from pbem.mail.understanding.conversation import signature_start, talk_in
from pbem.mail.understanding.gate import Gate, loose_words
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.mail_text import MailText
from pbem.mail.understanding.meaning import MOST_READINGS, Asked, Concern, Finding, Meaning, Situation
from pbem.mail.understanding.mentions import LINKING
from pbem.mail.understanding.sentences import FRIENDLY, Sentence, Word, as_typed
from pbem.play.events import Refusal

_LONGEST_QUOTE = 120


def decide(text: MailText, findings: list[Finding], situation: Situation) -> Meaning:
    """Returns the meaning of a mail with these findings."""
    if malformed := _malformed_command(text, findings):
        return replace(left_over(text, findings), fault=malformed)
    gate = Gate(text.sentences, findings, situation)
    fault = next((each.fault for each in findings if each.fault), None)
    turn = next((each for each in findings if each.is_of(MOVE)), None)
    may_act = fault is None and (text.is_whole or not any(each.changes for each in findings))
    hides_an_order = any(each.command and each.command.verb.changes for each in text.labels)
    is_only_talk = may_act and not hides_an_order and gate.is_open_after_ask_off()
    is_waived = turn is not None and is_only_talk and not situation.asks_about_talk
    if findings and may_act and (gate.is_open() or is_waived):
        return replace(
            left_over(text, findings, gate.loose),
            commands=_readings(findings)[0],
            would_act_after_ask_off=is_only_talk,
            is_loose_yes=is_loose_yes(findings),
        )
    # A yes to a turn must never resign as well.
    findings = [each for each in findings if turn in (None, each) or each.risk is not Risk.FINAL]
    readings, above = _readings(findings), _above_the_signature(text, findings) or findings
    has_favourite = turn is not None and turn.has_favourite and len(readings) == len(turn.options)
    if len(readings) == 1 and above != findings:
        readings, has_favourite = [*readings, *_readings(above)], True
    is_in_notation = turn is not None and _is_in_notation(turn)
    return replace(
        left_over(text, above),
        readings=readings,
        fault=fault,
        concern=_concern(text, situation),
        would_act_after_ask_off=is_only_talk and (turn is not None or not findings),
        is_typed_turn=is_in_notation and fault is None and len(readings) == 1,
        is_worded_turn=turn is not None and not (is_in_notation or is_only_talk),
        has_favourite=has_favourite,
    )


def _above_the_signature(text: MailText, findings: Sequence[Finding]) -> list[Finding]:
    """Returns the findings without the wishes below the writer's name, such as an out-of-office line."""
    signed_at = signature_start(text.sentences)
    return [
        each
        for each in findings
        if each.is_exact or each.is_of(MOVE) or any(own.lines.start <= signed_at for own in each.sentences)
    ]


def left_over(text: MailText, findings: Sequence[Finding], loose: Collection[Word] | None = None) -> Meaning:
    """Returns what is left of a mail beside its findings: talk, and the words that are not accounted for."""
    loose = set(loose_words(text.sentences, findings)) if loose is None else loose
    used = {word.line for each in findings for word in each.words}
    # After an `accept` no second mail shows which lines recur, so only those below it are learnt.
    first = max(used, default=0) + 1 if any(each.is_of(ACCEPT) for each in findings) else 0
    never = used | {at for each in text.sentences if _only_retracts(each) for at in each.lines}
    quoted = " ".join(
        filter(None, (_not_understood(each, loose, findings, text.lines) for each in text.sentences))
    )
    return Meaning(
        words=talk_in(text.sentences, findings, text.lines),
        unexplained=shortened(quoted, _LONGEST_QUOTE),
        unexplained_lines=[
            text.lines[at] for at in sorted({word.line for word in loose} - never) if at >= first
        ],
    )


def _not_understood(
    sentence: Sentence, loose: Collection[Word], findings: Sequence[Finding], lines: Sequence[str]
) -> str:
    """Returns a sentence that has loose words, or just their span if the rest of it is a command."""
    words = [word for word in sentence.words if word in loose]
    if words and any(sentence in each.sentences for each in findings):
        is_mere_grammar = all(word.has(*LINKING, Role.PARTICLE, Role.CONTRAST) for word in words)
        return "" if is_mere_grammar else as_typed(words, lines)
    return sentence.text if words else ""


def _only_retracts(sentence: Sentence) -> bool:
    """Whether a sentence takes something back and has no subject of its own, as a disclaimer has."""
    return sentence.retracts and not any(word.is_unknown for word in sentence.words)


def _readings(findings: Sequence[Finding]) -> list[list[Command]]:
    choices = product(*(each.options for each in findings))
    return [list(dict.fromkeys(reading)) for reading in islice(choices, MOST_READINGS) if reading]


def _is_in_notation(finding: Finding) -> bool:
    """Whether a finding names everything by the notation's own letters, signs and sorceries."""
    terms = [term for each in finding.sentences for word, term in each.named.items() if word in finding.words]
    return all(term.language == NOTATION or term.mention.kind is MentionKind.SORCERY for term in terms)


def _malformed_command(text: MailText, findings: list[Finding]) -> Refusal | None:
    """Returns the refusal of the first malformed command, unless its line was understood in another way."""
    used = {word for each in findings for word in each.words}
    for sentence in text.sentences:
        is_understood = not used.isdisjoint(sentence.words) and all(
            word in used or (word.roles and not word.has(Role.NUMBER)) for word in sentence.words
        )
        is_only_a_title = not sentence.lines.start and findings
        if sentence.fault and not (is_understood or is_only_a_title):
            return sentence.fault
    return None


def _concern(text: MailText, situation: Situation) -> Concern:
    """Returns what a mail with no command seems to be about, so that the answer can speak to that."""
    if any(each.named for each in text.sentences):
        return Concern.LEGALITY
    about = (Role.YES, Role.NO, Role.FAINT, Role.RETRACTION, Role.BARE_WISH, Role.WISH)
    if situation.asked is not Asked.NOTHING and any(each.has(*about) for each in text.sentences):
        return Concern.THE_QUESTION
    return Concern.A_COMMAND if _is_one_bare_word(text.sentences) else Concern.OTHER


def _is_one_bare_word(sentences: Sequence[Sentence]) -> bool:
    """Whether a mail is one word with perhaps a number or a game, as commands are, and no exclamation."""
    words = [word for each in sentences for word in each.words]
    rest = [word for word in words if not word.has(*FRIENDLY, Role.NUMBER, Role.GAME) or word.text == "!"]
    return len(rest) == 1 and rest[0].text.isascii() and rest[0].text.isalpha()
