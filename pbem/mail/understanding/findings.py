"""Gathers what a mail asks for: its turn, its exact commands, and the commands that it puts in words."""

import re
from collections.abc import Sequence

from pbem.mail.commands.account import VACATION
from pbem.mail.commands.turns import MOVE, RESIGN, UNDO
from pbem.mail.commands.verb import Command, Risk
from pbem.mail.understanding.conversation import signature_start
from pbem.mail.understanding.gate import explains_all
from pbem.mail.understanding.intents import find_intents
from pbem.mail.understanding.mail_text import MailText
from pbem.mail.understanding.meaning import Finding, Situation
from pbem.mail.understanding.sentences import ELLIPSIS
from pbem.mail.understanding.turns import find_turn

_SUPPOSING = re.compile(r"Say [^:]*\b[A-Za-z@]{1,2}[0-9]")  # a sentence about a plan: "Say Ud1-d3 is next"


def find_all(text: MailText, situation: Situation) -> list[Finding]:
    """Returns all findings of a mail but the answer to an open question."""
    game, side = text.game, text.side
    exact = [
        Finding(
            each.command.readings,
            [each],
            [word for word in each.words if word.text != ELLIPSIS],
            is_sure=not _SUPPOSING.match(each.text),
        )
        for each in text.sentences
        if each.command and each.command.verb is not MOVE
    ]
    worded = _worded(text, situation)
    taken = {word for each in worded if not each.changes for word in each.words}  # "How do I make a Knight?"
    rest = [each for each in text.sentences if each.command or not taken.issuperset(each.words)]
    turn = find_turn(rest, text.lines, game, side, text.number)
    is_to_move = game is not None and game.is_running and game.position.side is side
    if not is_to_move or any(each.is_of(UNDO) and explains_all(each) for each in worded):
        # A doubtful turn is then not worth a question.
        turn = [each for each in turn if each.is_sure or each.is_exact]
    return _together([*turn, *exact], worded)


def _worded(text: MailText, situation: Situation) -> list[Finding]:
    """Returns the commands in words, but none from a label, and below the signature only a weighty one."""
    labels = {at for each in text.labels if each.command for at in each.lines}
    sentences = [each for each in text.sentences if each.lines.start not in labels]
    signed_at = signature_start(text.sentences)
    is_over = text.game is not None and not text.game.is_running and situation.shows_a_game
    return [
        each
        for each in find_intents(sentences, situation, text.number)
        if min(word.line for word in each.words) < signed_at or each.risk is Risk.HIGH
        if not (is_over and each.is_of(RESIGN))  # "You win. Another?"
    ]


def _together(firm: list[Finding], worded: list[Finding]) -> list[Finding]:
    """Returns the `firm` findings, and those in words that are more than talk beside them."""
    findings = list(firm)
    for each in worded:
        same = next((other for other in firm if {*other.options} & {*each.options}), None)
        if same is None and _is_more_than_talk(each, [*firm, *worded], firm):
            findings.append(each)
        elif same in findings and same.risk is not Risk.FINAL:  # it only says that again
            findings[findings.index(same)] = same.taking_in(each.words)
    return findings


def _is_more_than_talk(finding: Finding, every: Sequence[Finding], firm: Sequence[Finding]) -> bool:
    """Whether a command in words may be meant along with the other findings of its mail.

    Beside an order, a wish to be shown something or to undo is likelier a doubt about that order.
    """
    has_turn = any(each.is_of(MOVE) or each.fault for each in firm)
    has_order = has_turn or any(each.risk >= Risk.HIGH for each in every if each is not finding)
    if not finding.changes or finding.is_of(UNDO):
        return not has_order and (not firm or explains_all(finding))
    if not has_turn:
        return True
    wording, sentence = next(iter(finding.words)), next(iter(finding.sentences))
    if finding.risk is Risk.LOW:  # a single word may be a name: "English"
        return (
            finding.is_sure
            and explains_all(finding)
            and " " in " ".join(word.text for word in {*finding.words})
        )
    before = sentence.words[: sentence.words.index(wording)]
    has_a_subject = any(each.is_unknown for each in before[-1:])  # "The kids want to draw you one"
    is_for_the_game = finding.options[0].verb.is_about_a_game and (wording.comes_last or not has_a_subject)
    return is_for_the_game or finding.is_of(VACATION) or explains_all(finding)


def find_regret(text: MailText, findings: Sequence[Finding], situation: Situation) -> list[Finding]:
    """Returns an `undo` to ask about, if the words correct the turn that the writer has just played."""
    game, side = text.game, text.side
    if game is None or side is None or situation.is_practice:
        return []
    has_moved = game.is_running and game.position.side is not side and game.has_moved(side)
    regrets = [each for each in text.sentences if each.retracts]
    if has_moved and regrets and all(each.is_of(MOVE) and not each.is_exact for each in findings):
        return [Finding([Command(UNDO, game=text.number)], regrets, [])]
    return []
