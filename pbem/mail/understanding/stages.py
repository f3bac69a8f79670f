"""Runs the stages of understanding in order: finds what a mail asks for, and puts that to the gate."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

from notation.mentions import NOTATION, MentionKind
from notation.messages import shortened
from pbem.mail.commands.general import ALWAYS, NO, YES
from pbem.mail.commands.turns import ACCEPT, DECLINE, DRAW, MOVE, RESIGN, UNDO
from pbem.mail.commands.verb import Command, Risk, Trait
from pbem.mail.understanding.answers import answer_to_offer, answer_to_request, is_loose_yes
from pbem.mail.understanding.conversation import signature_start, talk_in
from pbem.mail.understanding.gate import Gate, is_plain, loose_words
from pbem.mail.understanding.intents import find_intents, guess_intent
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.mail_text import MailText, read_text
from pbem.mail.understanding.meaning import MOST_READINGS, Asked, Concern, Finding, Meaning, Situation
from pbem.mail.understanding.sentences import ELLIPSIS, FRIENDLY, Sentence, Word
from pbem.mail.understanding.turns import find_turn
from pbem.play.events import Refusal

_ANSWERS = (YES, ALWAYS, NO)
_LONGEST_QUOTE = 120


def understand(lines: Sequence[str], subject: str, situation: Situation) -> Meaning:
    """Returns what a mail means: commands to run, readings to ask about, a refusal, or nothing.

    `lines` are the writer's own, as they were typed, with an empty one after each paragraph.
    """
    try:
        text = read_text(lines, subject, situation)
    except Refusal as refusal:
        return Meaning(fault=refusal)
    if situation.asked is Asked.REQUEST:
        return _reply_to_request(text, situation)
    findings = _find(text, situation)
    if situation.asked is not Asked.NOTHING:
        return _decide(text, _with_answer_to_offer(text.sentences, findings, situation), situation)
    orders = [each for each in findings if not each.is_of(*_ANSWERS)]  # beside these a "Yes!" is only talk
    findings = _regret(text, orders, situation) or orders or findings
    if not findings and not any(each.named or each.fault for each in text.sentences):
        findings = guess_intent(text.sentences, situation, text.number)
    return _decide(text, findings, situation)


# What a mail asks for


def _find(text: MailText, situation: Situation) -> list[Finding]:
    """Returns the turn, the exact commands and the commands in words that a mail holds."""
    game, side, sentences = text.game, text.side, text.sentences
    exact = [
        Finding([each.command], [each], [word for word in each.words if word.text != ELLIPSIS], is_sure=True)
        for each in sentences
        if each.command and each.command.verb is not MOVE
    ]
    labels = {at for each in text.labels if each.command for at in each.lines}
    signed_at = signature_start(text.sentences)
    worded = [
        each
        for each in find_intents(
            [each for each in sentences if each.lines.start not in labels], situation, text.number
        )
        if min(word.line for word in each.words) < signed_at
        or any(option.risk is Risk.HIGH for option in each.options)
    ]
    taken = {word for each in worded if not each.changes for word in each.words}  # "How do I make a Knight?"
    rest = [each for each in sentences if not taken.issuperset(each.words) or each.command]
    turn = find_turn(rest, text.lines, game, side, text.number)
    if not (game and game.is_running and game.position.side is side):
        # A turn that cannot be played now is not worth a question.
        turn = [each for each in turn if each.is_sure or each.is_exact]
    if game and not game.is_running and situation.shows_a_game:  # "You win. Another?"
        worded = [each for each in worded if not each.is_of(RESIGN)]
    return _compatible([*turn, *exact], worded)


def _compatible(firm: list[Finding], worded: list[Finding]) -> list[Finding]:
    """Returns the `firm` findings, and those in everyday words that are more than talk beside them."""
    findings = list(firm)
    has_turn = any(each.is_of(MOVE) or each.fault for each in firm)
    gives_an_order = bool(firm) or any(each.changes for each in worded)
    for each in worded:
        same = next((other for other in firm if {*other.options} & {*each.options}), None)
        if same in findings and same.options[0].risk is not Risk.FINAL:  # it only says that again
            findings[findings.index(same)] = same.taking_in(each.words)
        elif same or (has_turn and (each.is_of(UNDO) or each.fault)):
            continue
        elif each.fault or each.options[0].risk > (Risk.LOW if has_turn else Risk.NONE):
            findings.append(each)
        elif not gives_an_order or (is_plain(each) and each.is_sure and not _is_one_word(each)):
            findings.append(each)
    return findings


def _is_one_word(finding: Finding) -> bool:
    """Whether a finding rests on a single word, which beside a command may be a name: "English"."""
    return " " not in " ".join(word.text for word in dict.fromkeys(finding.words))


def _regret(text: MailText, findings: list[Finding], situation: Situation) -> list[Finding]:
    """Returns an `undo` to ask about, if the words correct the turn that the writer has just played."""
    game, side = text.game, text.side
    if game is None or side is None or situation.is_practice:
        return []
    has_moved = game.is_running and game.position.side is not side and game.has_moved(side)
    regrets = [each for each in text.sentences if each.retracts]
    is_all = all(each.is_of(MOVE) and not each.is_exact for each in findings)
    return (
        [Finding([Command(UNDO, game=text.number)], regrets, [])] if has_moved and regrets and is_all else []
    )


# Answers


def _with_answer_to_offer(
    sentences: Sequence[Sentence], findings: list[Finding], situation: Situation
) -> list[Finding]:
    """Returns the findings with the answer to an invitation or an offer added, and its repeats left out."""
    matter = (ACCEPT, DECLINE, *{Asked.DRAW: [DRAW], Asked.UNDO: [UNDO]}.get(situation.asked, []))
    others = [
        each for each in findings if not each.is_of(*_ANSWERS) and (each.is_exact or not each.is_of(*matter))
    ]
    answer = answer_to_offer(
        [each for each in sentences if not each.command or each.command.verb in _ANSWERS], situation
    )
    if exact := next((each for each in others if each.is_of(*matter)), None):
        agrees = answer is not None and answer.is_of(DECLINE) == exact.is_of(DECLINE)
        return [
            each.taking_in(answer.words) if answer and agrees and each is exact else each for each in others
        ]
    if answer is None:
        return others
    others = [each for each in others if each.is_exact or not _is_within(each, answer)]
    turn = next((each for each in others if each.fault or each.is_of(MOVE)), None)
    if turn and situation.asked is not Asked.INVITATION:
        # A turn declines an offer by itself. Beside a yes, the writer is asked which of the two is meant.
        is_torn = answer.is_of(ACCEPT) and answer.is_sure
        both = replace(turn, options=[*turn.options, *answer.options]) if is_torn else turn
        return [
            both.taking_in(answer.words if answer.is_of(DECLINE) else []) if each is turn else each
            for each in others
        ]
    joins = any(option.verb.has(Trait.JOINS) for each in others for option in each.options)
    if joins and answer.is_of(DECLINE):
        return [answer]
    if others and (joins or not (answer.is_sure and is_plain(answer))):  # "OK, what are the rules?"
        return [replace(each, is_sure=each.is_sure and not joins) for each in others]
    return [answer, *others]


def _is_within(finding: Finding, answer: Finding) -> bool:
    """Whether a finding rests only on words that are an answer too: "Count me in"."""
    small = (Role.REQUESTING, Role.PARTICLE)
    return all(word in answer.words or word.has(*small) for word in finding.words)


def _reply_to_request(text: MailText, situation: Situation) -> Meaning:
    """Returns what a reply to the server's own question means: an answer, more than that, or something else."""
    answer, found = answer_to_request(text.sentences, situation), _find(text, situation)
    if answer is None:
        findings = [each for each in found if not each.is_of(*_ANSWERS)]
        return _decide(text, findings, situation)
    others = [each for each in found if not each.is_of(*_ANSWERS, ACCEPT, DECLINE)]
    others = [each for each in others if each.is_exact or (each.changes and not _is_within(each, answer))]
    if answer.is_of(NO):
        orders = [
            each.taking_in(answer.words) for each in others if each.changes or each.fault
        ]  # "No, Ud1-d2"
        return _decide(text, orders or [answer, *others], situation)
    number = int(answer.options[0].arguments or 1)
    chosen = list(situation.offered[number - 1]) if 0 < number <= len(situation.offered) else []
    for each in [each for each in others if _repeats(each, chosen)]:
        others.remove(each)
        answer = answer.joined(each)
    gate = Gate(text.sentences, [answer, *others], situation)
    names_more = any(word in gate.loose for each in text.sentences for word in each.named)
    if gate.is_open() and not names_more and all(each.is_exact and not each.is_of(MOVE) for each in others):
        meaning = _meaning(text, [answer, *others])
        return replace(
            meaning, commands=_readings([answer, *others])[0], is_loose_yes=is_loose_yes([answer, *others])
        )
    return _extended(text, chosen, situation)


def _repeats(finding: Finding, reading: Sequence[Command]) -> bool:
    """Whether a finding only says again what was asked: "Yes, I want to drop out"."""
    return not finding.fault and any(
        option.verb.name == asked.verb.name
        and option.arguments in ("", asked.arguments)
        and option.game in (None, asked.game)
        for option in finding.options
        for asked in reading
    )


def _extended(text: MailText, chosen: Sequence[Command], situation: Situation) -> Meaning:
    """Returns a new question for a yes that adds to its reading: "Yes, and knock down c2 too"."""
    typed = [each.arguments if each.verb is MOVE else str(each) for each in chosen if each.verb.is_typed]
    more = [each.text for each in text.sentences if not (each.command and each.command.verb in _ANSWERS)]
    meaning = understand(
        [line for each in (*typed, *more) for line in (each, "")], "", replace(situation, asked=Asked.NOTHING)
    )
    readings = [meaning.commands] if meaning.commands else meaning.readings
    return Meaning(
        readings=readings,
        fault=meaning.fault,
        concern=Concern.THE_QUESTION,
        unexplained=meaning.unexplained,
        unexplained_lines=_meaning(text, []).unexplained_lines,
    )


# Act, ask or answer


def _decide(text: MailText, findings: list[Finding], situation: Situation) -> Meaning:
    """Returns the meaning of a mail with these findings: commands if the gate is open, and else readings."""
    gate = Gate(text.sentences, findings, situation)
    is_whole = text.is_whole or not any(each.changes for each in findings)
    fault = _standing_fault(text, findings) or next((each.fault for each in findings if each.fault), None)
    is_only_talk = not fault and is_whole and not _has_final_label(text) and gate.is_open_after_ask_off()
    has_turn = any(each.is_of(MOVE) for each in findings)
    if findings and not fault and is_whole:
        if gate.is_open() or (is_only_talk and has_turn and not situation.asks_about_talk):
            return replace(
                _meaning(text, findings),
                commands=_readings(findings)[0],
                would_act_after_ask_off=is_only_talk,
            )
    if has_turn:  # a yes to a turn must never resign as well
        findings = [
            each
            for each in findings
            if each.is_of(MOVE) or all(option.risk is not Risk.FINAL for option in each.options)
        ]
    readings = [] if _standing_fault(text, findings) else _readings(findings)
    is_typed = len(readings) == 1 and any(each.is_of(MOVE) and _is_in_notation(each) for each in findings)
    return replace(
        _meaning(text, findings),
        readings=readings,
        fault=fault,
        concern=_concern(text, situation),
        would_act_after_ask_off=is_only_talk and (has_turn or not findings),
        is_typed_turn=is_typed and not fault,
    )


def _meaning(text: MailText, findings: Sequence[Finding]) -> Meaning:
    """Returns what is left of a mail beside its findings: talk, and the words that are not accounted for."""
    loose = list(loose_words(text.sentences, findings))
    used = {word.line for each in findings for word in each.words}
    # An invitation is accepted on the strength of one sentence, so only what stands below it can be a signature.
    start = max(used, default=0) if any(each.is_of(ACCEPT) for each in findings) else -1
    retracting = {at for each in text.sentences if _only_retracts(each) for at in each.lines}
    lines = [
        at for at in dict.fromkeys(word.line for word in loose) if at > start and at not in used | retracting
    ]
    left_over = {*loose}
    quoted = " ".join(each.text for each in text.sentences if not left_over.isdisjoint(each.words))
    return Meaning(
        words=talk_in(text.sentences, findings, text.lines),
        unexplained=shortened(quoted, _LONGEST_QUOTE),
        unexplained_lines=[text.lines[at] for at in lines],
    )


def _only_retracts(sentence: Sentence) -> bool:
    """Whether a sentence takes something back and has no subject of its own, as a disclaimer has."""
    return sentence.retracts and not any(word.is_unknown for word in sentence.words)


def _readings(findings: Sequence[Finding]) -> list[list[Command]]:
    choices = product(*(each.options for each in findings))
    return [list(dict.fromkeys(reading)) for reading in islice(choices, MOST_READINGS) if reading]


def _has_final_label(text: MailText) -> bool:
    return any(each.command and each.command.verb.changes for each in text.labels)


def _is_in_notation(finding: Finding) -> bool:
    """Whether a finding names everything by the notation's own letters, signs and sorceries."""
    terms = [term for each in finding.sentences for word, term in each.named.items() if word in finding.words]
    return all(term.language == NOTATION or term.mention.kind is MentionKind.SORCERY for term in terms)


def _standing_fault(text: MailText, findings: list[Finding]) -> Refusal | None:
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
    words: list[Word] = [word for each in text.sentences for word in each.words if not word.has(*FRIENDLY)]
    is_one_word = len([word for word in words if not word.has(Role.NUMBER, Role.GAME)]) == 1
    is_bare = (
        is_one_word and words[0].text.isalpha() and words[0].text.isascii() and not words[0].has(Role.YES)
    )
    return Concern.A_COMMAND if is_bare and "!" not in text.sentences[0].text else Concern.OTHER
