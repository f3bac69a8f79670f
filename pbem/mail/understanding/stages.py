"""Runs the stages of understanding in order, and decides whether to act, to ask or only to answer."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

from pbem.mail.commands import Command
from pbem.mail.commands.general import NO, YES
from pbem.mail.commands.matchmaking import CHALLENGE, REMATCH
from pbem.mail.commands.turns import ACCEPT, DECLINE, DRAW, MOVE, RESIGN, UNDO
from pbem.mail.commands.verb import Risk, Trait
from pbem.mail.understanding import doubts
from pbem.mail.understanding.answers import find_answer, is_loose_yes
from pbem.mail.understanding.challenges import find_challenge
from pbem.mail.understanding.conversation import talk_in
from pbem.mail.understanding.dates import find_vacation
from pbem.mail.understanding.guesses import guess
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.mail_text import MailText, read_text
from pbem.mail.understanding.meaning import MOST_READINGS, Asked, Concern, Finding, Meaning, Situation
from pbem.mail.understanding.sentences import Place, Sentence
from pbem.mail.understanding.time_zones import find_time_zone
from pbem.mail.understanding.turns import find_turn, names_a_turn
from pbem.mail.understanding.wishes import find_regret, find_wishes
from pbem.play.events import Refusal


def understand(lines: Sequence[str], subject: str, situation: Situation) -> Meaning:
    """Returns what a mail means: commands to run, readings to ask about, a refusal, or nothing.

    `lines` are the writer's own, as they were typed, with an empty one after each paragraph.
    """
    try:
        text = read_text(lines, subject, situation)
    except Refusal as refusal:
        return Meaning(fault=refusal)
    findings = _find(text, situation)
    words = talk_in(text.sentences, findings, text.lines)
    if fault := _standing_fault(text, findings):
        return Meaning(fault=fault, words=words)
    fault = next((each.fault for each in findings if each.fault), None)
    choices = product(*(each.options for each in findings))
    readings = [list(dict.fromkeys(reading)) for reading in islice(choices, MOST_READINGS) if reading]
    if fault or not readings:
        return Meaning(readings=readings, fault=fault, words=words, concern=_concern(text, situation))
    if len(readings) == 1 and _may_act(text, findings, situation):
        return Meaning(readings[0], words=words, is_loose_yes=is_loose_yes(findings))
    if any(each.is_of(YES, NO) for each in findings):  # to ask would only be to put the question again
        return Meaning(
            words=words, concern=Concern.THE_QUESTION if situation.asked is Asked.REQUEST else Concern.OTHER
        )
    return Meaning(readings=readings, words=words)


def _find(text: MailText, situation: Situation) -> list[Finding]:
    """Returns all that a mail asks for: a turn, exact commands, commands in words, an answer, or a guess."""
    said, game, number = text.said, text.game, text.number
    exact = [
        Finding([each.command], [each], each.words, True)
        for each in said
        if each.command and each.command.verb is not MOVE
    ]
    turn = find_turn(said, text.lines, game, text.side, number)
    shows_a_game = game is not None and situation.is_reply
    # What these take is not read again, as a wish to resign from something else resigns no game.
    worded = [each for finder in situation.finders for each in finder.find(said, situation, bool(turn))]
    worded += find_time_zone(said, bool(turn))
    rest = _besides(said, worded)
    worded += [*find_vacation(rest, situation.today), *find_wishes(rest, bool(turn), situation, number)]
    if situation.asked is Asked.NOTHING:
        is_about_a_game = bool(turn) or any(each.options[0].verb.is_about_a_game for each in worded)
        rest = _besides(rest, [each for each in worded if _names_what_to_play(each)])
        worded += find_challenge(rest, situation, is_in_a_game=shows_a_game or is_about_a_game)
    is_playing = game is not None and text.side is not None and game.is_running
    if not (game and is_playing and game.position.side is text.side):
        # A turn that cannot be played now is not worth a question.
        turn = [each for each in turn if each.is_sure or each.is_exact]
        has_moved = game and is_playing and game.has_moved(game.position.side.other)
        if (
            has_moved
            and not (exact or situation.is_practice)
            and situation.asked is Asked.NOTHING
            and (regret := find_regret(said, number))
        ):
            turn, worded = [], [*worded, *regret]
    findings = _with_answer(said, _compatible([*turn, *exact], worded), situation)
    return findings or (guess(text, situation) if situation.asked is Asked.NOTHING else [])


def _besides(sentences: list[Sentence], findings: list[Finding]) -> list[Sentence]:
    """Returns the sentences that none of the findings came from."""
    taken = {sentence for each in findings for sentence in each.sentences}
    return [each for each in sentences if each not in taken]


def _names_what_to_play(finding: Finding) -> bool:
    """Whether a finding's words could be mistaken for a challenge, as "teach me to play Vocare" could."""
    return finding.is_of(REMATCH, CHALLENGE) or (
        finding.has(Trait.TAKES_GAME_NAME) and finding.has(Trait.EASY_WISH)
    )


def _compatible(firm: list[Finding], worded: list[Finding]) -> list[Finding]:
    """Returns the `firm` findings, and those in everyday words that may go with them.

    It drops a repeated verb, a wish to be shown something beside a real order, and an undo beside a turn.
    """
    findings = list(firm)
    gives_an_order = any(option.verb.changes for each in [*firm, *worded] for option in each.options)
    for each in worded:
        verb = each.options[0].verb
        same = next((other for other in findings if other.is_of(verb)), None)
        if same and verb.risk is not Risk.FINAL and not {*same.options}.isdisjoint(each.options):
            findings[findings.index(same)] = same.taking_in(each.words)  # it only says that again
        is_talk = not verb.changes and (gives_an_order or firm)
        is_regret = verb is UNDO and any(other.is_of(MOVE) for other in findings)
        if not (same or is_talk or is_regret):
            findings.append(each)
    return findings


def _with_answer(said: list[Sentence], findings: list[Finding], situation: Situation) -> list[Finding]:
    """Returns the findings with the writer's answer to the open question added, and its repeats left out."""
    bare = [each for each in findings if each.is_of(YES, NO)]
    others = [each for each in findings if each not in bare]
    if situation.asked is Asked.NOTHING:
        return others or bare  # beside a command, a stray "Yes!" is only talk
    offered = {Asked.DRAW: [DRAW], Asked.UNDO: [UNDO]}.get(situation.asked, [])
    matter = (*offered, YES, NO, ACCEPT, DECLINE)
    if any(each.is_exact and each.is_of(*matter) for each in others):
        return others
    if situation.asked is not Asked.REQUEST:  # "a draw" is then part of the answer, and no new offer
        others = [each for each in others if not each.is_of(*matter)]
    answer = find_answer(said, situation)
    if answer is None:
        return others
    for each in [each for each in others if answer.has(Trait.AGREES) and _is_what_was_asked(each, situation)]:
        others.remove(each)
        answer = answer.joined(each)
    if situation.asked is Asked.INVITATION and (joins := [each for each in others if each.has(Trait.JOINS)]):
        if answer.is_of(ACCEPT):  # but not of what was offered
            return [replace(each, is_sure=False) for each in others]
        others, answer = [each for each in others if each not in joins], replace(answer, is_sure=False)
    others = [each for each in others if each.is_exact or not {*each.words} <= {*answer.words}]
    orders = [each for each in others if each.fault or each.options[0].verb.changes]
    turn = next((each for each in orders if each.fault or each.is_of(MOVE)), None)

    if situation.asked is Asked.REQUEST and (turn or (orders and not bare)):
        given = turn or orders[0]
        combined = given.taking_in(answer.words)  # it was typed in place of an answer
    elif turn and situation.asked is not Asked.INVITATION:
        given, combined = turn, _turn_and_answer(turn, answer)
    else:
        return [answer, *(each for each in others if each in orders or each.is_exact)]
    return [combined if each is given else each for each in others]


def _is_what_was_asked(finding: Finding, situation: Situation) -> bool:
    """Whether a finding only repeats the command that awaits confirmation: "Yes, I want to drop out"."""
    asked = [[(each.verb, each.arguments) for each in reading] for reading in situation.offered]

    if finding.fault or finding.is_of(MOVE) or len(asked) != 1 or len(asked[0]) != 1:
        return False
    (verb, arguments), meant = asked[0][0], finding.options[0]
    return meant.verb is verb and meant.arguments in ("", arguments) and meant.game is None


def _turn_and_answer(turn: Finding, answer: Finding) -> Finding:
    """Combines a turn and an answer to an offer into one finding.

    A turn declines an offer by itself, so it absorbs a no. With a yes, the writer is asked which is meant.
    """
    if answer.is_of(ACCEPT):
        return replace(turn, options=[*turn.options, *answer.options], is_sure=False)
    whole = [each for each in answer.sentences if {*each.words} <= {*answer.words}]
    return replace(turn.taking_in(answer.words), sentences=[*turn.sentences, *whole])


def _standing_fault(text: MailText, findings: list[Finding]) -> Refusal | None:
    """Returns the refusal of the first malformed command, unless its line was understood in another way."""
    used = {word for each in findings for word in each.words}
    for sentence in text.said:
        is_understood = not used.isdisjoint(sentence.words) and all(
            word in used or (word.roles and not word.has(Role.NUMBER)) for word in sentence.words
        )
        is_only_a_title = sentence.place is Place.SUBJECT and findings
        if sentence.fault and not (is_understood or is_only_a_title):
            return sentence.fault
    return None


def _may_act(text: MailText, findings: list[Finding], situation: Situation) -> bool:
    """Whether the findings are clear enough to be carried out without asking the writer first."""
    orders = [each for each in findings if each.options[0].verb.changes or each.is_of(YES, NO)]
    if situation.is_practice:  # where giving up only shows the solution
        orders = [each for each in orders if not each.is_of(RESIGN)]
    if not all(each.is_sure for each in findings):
        return False
    if not orders:
        return True
    if not text.is_whole or doubts.is_in_doubt(text.sentences, findings):
        return False
    is_of_an_offer = any(each.is_of(DRAW) for each in orders) or (
        situation.asked in (Asked.DRAW, Asked.UNDO) and any(each.is_of(ACCEPT, DECLINE) for each in orders)
    )
    if is_of_an_offer and not doubts.has_only_small_talk(text.sentences, findings):
        return False
    final = [each for each in orders if _is_final(each.options[0], text, situation)]
    others = [sentence for each in findings for sentence in each.sentences]
    return all(doubts.stands_alone(text.sentences, next(iter(each.sentences)), others) for each in final)


def _is_final(command: Command, text: MailText, situation: Situation) -> bool:
    """Whether a command cannot be taken back, which includes a `draw` that could end the game at once."""
    game, side = text.game, text.side
    is_offered = situation.asked is Asked.DRAW or (game and side is not None and game.offer_for(side))
    may_end_the_game = is_offered or game is None or game.rules.repetitions_to_claim
    return command.verb.risk is Risk.FINAL or (command.verb is DRAW and bool(may_end_the_game))


def _concern(text: MailText, situation: Situation) -> Concern:
    """Returns what a mail with no command seems to be about, so that the answer can speak to that."""
    if names_a_turn(text.said):
        return Concern.LEGALITY
    about = (
        Role.YES,
        Role.NO,
        Role.HESITATION,
        Role.POSTPONEMENT,
        Role.QUESTION,
        Role.BARE_WISH,
        Role.WISH,
        Role.ACKNOWLEDGEMENT,
    )
    is_about_it = situation.asked is not Asked.NOTHING and any(each.has(*about) for each in text.said)
    return Concern.THE_QUESTION if is_about_it else Concern.OTHER
