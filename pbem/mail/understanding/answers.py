"""Reads a yes, a no or a number as the answer to the one question that the answered mail put."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import notation
from pbem.mail.commands.general import NO, YES
from pbem.mail.commands.turns import ACCEPT, DECLINE
from pbem.mail.commands.verb import Command
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import Asked, Finding, Situation
from pbem.mail.understanding.sentences import (
    FRIENDLY,
    HARMLESS,
    POLITE,
    Place,
    Sentence,
    Word,
    any_has,
    count_words,
)

_PUTTING_OFF = (Role.POSTPONEMENT, Role.HESITATION)
_BESIDE_AN_ANSWER = (*HARMLESS, Role.YES, Role.NO, Role.NEGATION, Role.AGREEING)
_FEW_UNKNOWN_WORDS = 2
_RESERVATIONS = (
    *_PUTTING_OFF,
    *(Role.QUESTION, Role.CONDITION, Role.ALTERNATIVE, Role.SUPPOSING, Role.CONTRAST, Role.ACKNOWLEDGEMENT),
    *(Role.RETRACTION, Role.CORRECTION),
)


@dataclass(frozen=True)
class _AnswerWord:
    """A word that says yes or no."""

    is_yes: bool
    word: Word
    sentence: Sentence
    is_direct: bool = True  # rather than a yes that was negated, or only a friendly word


def find_answer(sentences: Sequence[Sentence], situation: Situation) -> Finding | None:
    """Returns the writer's yes, no or numbered choice for the open question, or None if they give none."""
    sentences = [each for each in sentences if not each.command or each.command.verb in (YES, NO)]
    if situation.asked is Asked.REQUEST and (choice := _choice(sentences, situation.offered)):
        return choice
    kinds = situation.kinds
    answers = list(_answer_words(sentences, kinds))
    if not any(each.is_direct for each in answers):
        answers = answers or _guessed(sentences, kinds)
    elif situation.asked is not Asked.REQUEST and answers[-1].is_yes:
        answers += _second_thought(answers[-1])
    if not answers:
        return None
    is_yes = answers[-1].is_yes  # people end on what they mean
    agreeing = [each for each in answers if each.is_yes == is_yes]
    own = list(dict.fromkeys(each.sentence for each in agreeing))
    used = {each.word for each in agreeing} | {
        word for each in own for word in each.words if _may_agree(word, is_yes, kinds)
    }
    if situation.asked is Asked.REQUEST and len(agreeing) == len(answers) > 1:
        # Said twice, as in "Yes, it is me who wrote", it outweighs a few words that are not known.
        unknown = {word for each in own for word in each.words if word.is_unknown}
        used |= unknown if count_words(unknown) <= _FEW_UNKNOWN_WORDS else set()
    if situation.asked is Asked.REQUEST and is_yes and any(_unasked_names(each, situation) for each in own):
        return None
    loose = [
        word for each in sentences for word in each.words if word not in used and not word.has(*FRIENDLY)
    ]
    if situation.asked is Asked.REQUEST and _ends_with_no(answers[-1], sentences):
        # A dropped request costs one mail, so the reasons for a no need not be understood.
        everything = [word for each in sentences for word in each.words if word not in each.named]
        return Finding([Command(NO)], sentences, everything, is_sure=True)
    if _answers_nothing(agreeing, loose):
        return None
    is_plain = len(agreeing) == len(answers) and not any(
        word.has(*_RESERVATIONS) and not word.has(Role.FILLER) for word in loose
    )
    # Another game's name may be a counter-offer.
    if is_yes and any(word.holds(Role.NEGATION, Role.GAME) for word in loose):
        is_plain = False
    is_sure = is_plain and _is_unmistakable(agreeing, sentences, situation.asked, kinds)
    verbs = (NO, YES) if situation.asked is Asked.REQUEST else (DECLINE, ACCEPT)
    return Finding([Command(verbs[is_yes])], own, used, is_sure)


def is_loose_yes(findings: Sequence[Finding]) -> bool:
    """Whether the findings are just a yes, said in other words than the "yes" or the number asked for."""
    if [list(each.options) for each in findings] != [[Command(YES)]]:
        return False
    return not any("literal" in word.values(Role.YES) for word in findings[0].words)


def _unasked_names(sentence: Sentence, situation: Situation) -> list[Word]:
    """Returns the words for people and games that a yes names and the request did not: "Yes, to Cy"."""
    asked = " ".join(each.arguments for reading in situation.offered for each in reading).lower()
    known = {*re.findall(r"[^\W_]+", f"{asked} {situation.author.lower()}"), *asked.split()}
    has_a_game = not known.isdisjoint(notation.GAMES)
    words, names = sentence.words, []
    for at, word in enumerate(words):
        is_someone = word.has(Role.ADDRESS, Role.PROGRAM) or (word.is_unknown and word.typed.istitle())
        is_an_object = any_has(words[max(at - 1, 0) : at], Role.PREPOSITION, Role.CHALLENGE) or any_has(
            words[at + 1 : at + 2], Role.POSTPOSITION, Role.HONORIFIC
        )
        name = word.value(Role.PROGRAM) or word.text
        if name not in known and ((is_someone and is_an_object) or (has_a_game and word.has(Role.GAME))):
            names.append(word)
    return names


def _is_unmistakable(
    answers: list[_AnswerWord], sentences: Sequence[Sentence], asked: Asked, kinds: set[str]
) -> bool:
    """Whether an answer is plain enough to act on, given the rest of the mail.

    Accepting an offer ends or changes the game, so no loose word may stand beside it: "Sure you would".
    """
    first = answers[0]
    if first.is_direct and not (first.is_yes and asked in (Asked.DRAW, Asked.UNDO)):
        return True
    is_customary = asked is Asked.REQUEST or (asked is Asked.INVITATION and first.word.has(Role.SIGN_OFF))
    if not (first.is_direct or (first.is_yes and is_customary)):
        return False
    return all(
        word.has(*POLITE, Role.FAREWELL, Role.FAINT)
        or kinds & (word.values(Role.YES) | word.values(Role.BARE_WISH))
        or (word.has(*HARMLESS) and (word.comes_last or not first.is_direct))
        for sentence in sentences
        for word in sentence.words
    )


def _may_agree(word: Word, is_yes: bool, kinds: set[str]) -> bool:
    """Whether a word in an answer's sentence only goes along with that yes or no, and adds nothing new."""
    is_the_matter = (
        bool(kinds & (word.values(Role.BARE_WISH) | word.values(Role.WISH))) and "?" not in word.text
    )
    if word.has(Role.CORRECTION, Role.NO) and is_yes:
        return False
    is_a_name = word.is_unknown and word.typed.istitle()
    return (
        word.has(Role.AGREEING, Role.GAME, Role.PREPOSITION)
        or (is_the_matter and is_yes)
        or (is_yes and word.has(Role.FAINT))
        or (not is_yes and word.has(Role.CONTRAST))
        or ("request" in kinds and (word.has(Role.CHALLENGE, Role.ADDRESS) or is_a_name))
    )


def _answer_words(sentences: Sequence[Sentence], kinds: set[str]) -> Iterator[_AnswerWord]:
    """Yields each word that says yes or no to the given kinds of question. A negated yes is a no."""
    for sentence in sentences:
        for clause in sentence.clauses if sentence.place is not Place.AFTERWORD else ():
            for at, word in enumerate(clause):
                yes, no = word.values(Role.YES) & kinds, word.values(Role.NO) & kinds
                # "Take it back" grants what was asked, and so does "a draw".
                if kinds & (word.values(Role.BARE_WISH) | word.values(Role.WISH)) and not (yes or no):
                    if any_has(clause, Role.NEGATION):
                        yield _AnswerWord(False, word, sentence, is_direct=False)
                    continue
                if not (yes or no) or not _stands_out(word, clause[:at], clause[at + 1 :]):
                    continue
                beside = clause[at + 1 :] if word.comes_last else clause[:at]
                is_negated = any(
                    each.has(Role.NEGATION) and not each.values(Role.NO) & kinds for each in beside
                )
                if no or not is_negated:
                    yield _AnswerWord(not no, word, sentence)
                else:
                    yield _AnswerWord(False, word, sentence, is_direct=False)


def _stands_out(word: Word, before: list[Word], after: list[Word]) -> bool:
    """Whether a yes or a no stands where an answer would, unlike the "no" in "I have no idea"."""
    if "any" not in word.values(Role.YES) | word.values(Role.NO) or len(word.text) > 7:
        return len(word.text) > 6 or not any(each.is_unknown for each in after[:1])
    is_first = all(each.has(*_BESIDE_AN_ANSWER, Role.CONTRAST, Role.CORRECTION) for each in before[1:])
    is_alone = all(
        each.has(*_BESIDE_AN_ANSWER, Role.BARE_WISH, Role.WISH, Role.QUESTION, Role.OTHER_PERSON)
        for each in after[:1]
    )
    return is_first and (is_alone or (word.has(Role.YES) and len(word.text) > 1 and not word.comes_last))


def _guessed(sentences: Sequence[Sentence], kinds: set[str]) -> list[_AnswerWord]:
    """Guesses the answer from the tone of a mail with no yes or no: "Not really my thing", "How lovely!"."""
    statements = [each for each in sentences if not each.text.endswith(("?", "？")) and not each.named]
    words = [(word, each) for each in statements for word in each.words]
    for word, sentence in words:
        is_the_matter = kinds & (word.values(Role.BARE_WISH) | word.values(Role.WISH))
        is_alone = all(each.has(*HARMLESS, Role.FAINT, Role.AGREEING) for each in sentence.words)
        is_friendly = word.values(Role.FAINT) & kinds and (is_alone or "any" not in word.values(Role.FAINT))
        if (is_the_matter or is_friendly) and not sentence.has(Role.NEGATION, Role.RETRACTION, Role.CONTRAST):
            return [_AnswerWord(True, word, sentence, is_direct=False)]
    if "request" in kinds or any(
        word.has(Role.WISH) and not kinds & word.values(Role.WISH) for word, _ in words
    ):
        return []
    for word, sentence in words:
        if word.holds(Role.NEGATION, Role.RETRACTION, Role.APOLOGY) and not word.has(
            Role.PLEASANTRY, Role.WISH
        ):
            return [_AnswerWord(False, word, sentence, is_direct=False)]
    return []


def _second_thought(yes: _AnswerWord) -> list[_AnswerWord]:
    """Returns a no if a yes is taken back in its own sentence: "I'd love to, but I just can't"."""
    later = [clause for clause in yes.sentence.clauses if clause[0].start > yes.word.start]
    but = [clause for clause in later if clause[0].has(Role.CONTRAST)]
    words = [word for clause in but for word in clause if word.holds(Role.REJECTION) and len(clause) < 9]
    words += [word for clause in later for word in clause if word.has(Role.RETRACTION)]
    return [_AnswerWord(False, word, yes.sentence, is_direct=False) for word in words[:1]]


def _ends_with_no(last: _AnswerWord, sentences: Sequence[Sentence]) -> bool:
    """Whether a mail's last answer is a plain no, with no question, wavering or other wish beside it."""
    words = [word for each in sentences for word in each.words]
    after = [word for word in words[words.index(last.word) + 1 :] if not word.has(*FRIENDLY)]
    wavers = any_has(words, Role.QUESTION, Role.ALTERNATIVE) or any_has(
        after, *_PUTTING_OFF, Role.CONTRAST, Role.CONDITION
    )
    return last.is_direct and not last.is_yes and not wavers and not any_has(words, Role.WISH)


def _answers_nothing(answers: list[_AnswerWord], loose: list[Word]) -> bool:
    """Whether a yes or a no is no real answer, as the words around it put it off or only ask back."""
    own = [word for each in answers for word in each.sentence.words if word in loose]
    is_firm_no = not answers[0].is_yes and answers[0].is_direct
    last = answers[-1].word
    after = [word for word in loose if (word.line, word.start) > (last.line, last.start)]
    if any_has(after, Role.RETRACTION) and answers[0].is_yes:
        return True
    if any_has(loose, Role.HESITATION) or any_has(own, Role.POSTPONEMENT):
        return not is_firm_no
    is_echo = any(word.text == "?" for word in own) and len(answers) == 1
    return (
        is_echo or any_has(own, Role.ALTERNATIVE) or (any_has(own, Role.ACKNOWLEDGEMENT) and not is_firm_no)
    )


def _choice(sentences: Sequence[Sentence], offered: Sequence[Sequence[Command]]) -> Finding | None:
    """Returns a `yes` with a number, if a sentence just picks one of the offered readings: "the second one".

    Where each reading is for another of our games, a game's name serves as its number.
    """
    count = len(offered) or 1
    by_name = {
        name: str(numbers[0])
        for name in (notation.GAMES if count > 1 else ())
        if len(numbers := [at for at, each in enumerate(offered, 1) if name in each[0].arguments.split()])
        == 1
    }
    for sentence in sentences:
        picks = [word for word in sentence.words if word.text.isdigit() or word.has(Role.ORDINAL)]
        picks = [word for word in picks if word.value(Role.ORDINAL) != "label"]
        picks += [word for word in sentence.words if word.text in by_name]
        beside = (*HARMLESS, Role.ORDINAL, Role.AGREEING, Role.YES)
        if (
            len(picks) != 1
            or sentence.named
            or not all(word in picks or word.has(*beside) for word in sentence.words)
        ):
            continue
        value = by_name.get(picks[0].text) or picks[0].value(Role.ORDINAL) or picks[0].value(Role.NUMBER)
        number = count if value == "last" else int(value or 0)
        if 0 < number <= count and (count > 1 or picks[0].text.isdigit()):
            others = [word for each in sentences for word in each.words if each is not sentence]
            is_sure = not any_has(
                [word for word in others if not word.has(*FRIENDLY)], *_RESERVATIONS, Role.NEGATION
            )
            used = [*sentence.words, *(word for word in others if word.has(Role.YES))]
            return Finding([Command(YES, str(number))], [sentence], used, is_sure)
    return None
