"""Finds commands that are put in everyday words or misspelt: "I give up", "whose turn is it?", `resgin`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import notation
from pbem.mail.commands import Command
from pbem.mail.commands.general import GAMES
from pbem.mail.commands.matchmaking import REMATCH
from pbem.mail.commands.reader import read_commands
from pbem.mail.commands.turns import MOVE, RESIGN, STATUS, UNDO
from pbem.mail.commands.verb import Risk, Trait, Verb
from pbem.mail.understanding.lexicon import Role, misspelling_of
from pbem.mail.understanding.meaning import Finding, Situation
from pbem.mail.understanding.sentences import HARMLESS, POLITE, Place, Sentence, Word, any_has
from pbem.play.events import Refusal

_DENYING = (Role.NEGATION, Role.PAST, Role.CONDITION, Role.POSTPONEMENT, Role.RETRACTION)
_WORDINGS = (Role.WISH, Role.BARE_WISH, Role.SUGGESTION)
_MOST_IN_A_CLAUSE = 3
_MOST_RESPELT = 40


def find_wishes(
    sentences: Sequence[Sentence], has_turn: bool, situation: Situation, number: int | None
) -> list[Finding]:
    """Returns a finding for each command that the sentences put in everyday words, or misspell.

    `number` is the game's, if the mail names it.
    """
    found: dict[str, Finding] = {}
    shows_a_game = situation.game is not None and situation.is_reply
    games = [word.value(Role.GAME) for each in sentences for word in each.words if word.has(Role.GAME)]
    for sentence in sentences:
        for wish, word in _wishes(sentence, has_turn, situation) if not sentence.command else ():
            if has_turn and wish.verb.risk is Risk.FINAL and not _is_unmistakable(sentence):
                continue  # beside a turn it is talk, and a yes to the turn must not carry it out
            if situation.is_practice and wish.verb is RESIGN and sentence.has(Role.CONTRAST, Role.SUPPOSING):
                continue  # nobody is asked before a solution is shown
            named = [*(each for each in word.text.split() if each in notation.GAMES), *games][:1]
            text = str(wish)
            if wish.verb.has(Trait.TAKES_GAME_NAME) and not wish.arguments:
                text = " ".join([text, *named])
            elif wish.verb is REMATCH and named:
                text = _rematch_in(named[0], situation)
            elif wish.verb is STATUS and not (shows_a_game or number):
                text = GAMES.name
            wish = situation.command(text, number)
            if wish.verb.has(Trait.EASY_WISH):
                finding = _easy(wish, word, sentence)
                earlier = found.get(text, finding)
                found[text] = replace(earlier.joined(finding), is_sure=earlier.is_sure or finding.is_sure)
            elif not wish.verb.changes or (situation.is_practice and wish.verb is RESIGN):  # for the solution
                found.setdefault(text, Finding([wish], [sentence], sentence.words, True))
            else:
                found.setdefault(text, Finding([wish], [sentence], [word], wish.verb.has(Trait.OFFER)))
    if shows_a_game and situation.game and not (situation.game.is_running or number):  # "You win. Another?"
        found.pop(RESIGN.name, None)
    return [*_without_outranked(found), *_misspelt_commands(sentences, situation.verbs)]


def _without_outranked(found: dict[str, Finding]) -> list[Finding]:
    """Returns the findings, which come by their commands' text, without those that another verb outranks.

    If one that would change something is left out, the one that outranks it is asked about.
    """
    kept = dict(found)
    for text, finding in found.items():
        wish = finding.options[0]
        for verb in wish.verb.outranks if wish.arguments != "off" else ():
            if (other := kept.pop(verb.name, None)) and verb.changes:
                kept[text] = replace(finding.joined(other), is_sure=False)
    return list(kept.values())


def _rematch_in(variant: str, situation: Situation) -> str:
    """Returns the command for another game of a variant: `rematch`, or a challenge if the variant differs."""
    game, side = situation.game, situation.side
    if game is None or side is None or game.variant == variant:
        return REMATCH.name
    return f"challenge {game.player(side.other).name} {variant}"


def _easy(wish: Command, word: Word, sentence: Sentence) -> Finding:
    """Returns the finding for a low-risk wish, which may be put as a question: "Another game?"."""
    small = (Role.REQUESTING, Role.PREPOSITION, Role.POSTPOSITION)
    used = [each for each in sentence.words if each is word or each.has(*small) or each.text == "?"]
    is_sure = not word.has(Role.SUGGESTION)
    return Finding([wish], [sentence], used if wish.verb.changes else sentence.words, is_sure)


def _is_easy_wish(verb: Verb, word: Word, clause: list[Word], sentence: Sentence, has_turn: bool) -> bool:
    """Whether a phrase for a low-risk verb is meant as a request, and is not denied or just talk."""
    others = [each for each in clause if each is not word and not each.has(*HARMLESS, Role.REQUESTING)]
    at = clause.index(word)
    near = [each for each in others if each.comes_last == (clause.index(each) > at)]
    if any(each.holds(Role.NEGATION, Role.PAST) for each in near) or any_has(others, Role.POSTPONEMENT):
        return False
    if any_has(others, Role.CONDITION, Role.RETRACTION) or sentence.place is Place.AFTERWORD:
        return False
    if verb is REMATCH and sentence.has(Role.PROGRAM, Role.ADDRESS):
        return False  # it may be another opponent, and so a challenge
    if has_turn and word.has(Role.BARE_WISH) and not sentence.has(Role.COURTESY):
        return False  # "English" is also a surname
    after = [each for each in clause[at:] if each in others and not each.comes_last and each.text != "?"]
    if verb.has(Trait.TAKES_GAME_NAME) and not all(each.has(Role.GAME, Role.AGREEING) for each in after):
        return False  # "I want to learn Spanish"
    if word.has(Role.BARE_WISH) or has_turn:
        is_a_request = not verb.changes and any_has(clause, Role.REQUESTING)
        beside = (Role.GAME, Role.POSTPOSITION, *([Role.AGREEING, Role.COMMON] if is_a_request else []))
        is_thanks = any_has(clause[:at], Role.SIGN_OFF) or (
            any_has(clause[at:], Role.SIGN_OFF) and word.comes_last
        )
        return not is_thanks and all(each.has(*beside) or each.text == "?" for each in others)
    return word.comes_last or word.holds(Role.SELF) or not any(each.is_unknown for each in clause[:at])


def _is_unmistakable(sentence: Sentence) -> bool:
    """Whether a sentence is in the mail's body and has only known words."""
    return sentence.place is Place.BODY and not any(word.is_unknown for word in sentence.words)


def _wishes(sentence: Sentence, has_turn: bool, situation: Situation) -> Iterator[tuple[Command, Word]]:
    """Yields each command that a sentence asks for in everyday words, with the phrase that says it."""
    for clause in sentence.clauses:
        candidates = [(at, word) for at, word in enumerate(clause) if word.has(*_WORDINGS)]
        for at, word in candidates[:_MOST_IN_A_CLAUSE]:
            before, after = clause[:at], clause[at + 1 :]
            text = word.value(Role.WISH) or word.value(Role.BARE_WISH) or word.value(Role.SUGGESTION)
            if text.partition(" ")[0] not in situation.verbs:
                continue
            wish = situation.command(text)
            if wish.verb.has(Trait.EASY_WISH):
                if _is_easy_wish(wish.verb, word, clause, sentence, has_turn):
                    yield wish, word
            elif word.has(Role.WISH):
                if not (wish.verb.changes and _is_denied(wish.verb, before, after, sentence, has_turn)):
                    yield wish, word
            elif word.has(Role.BARE_WISH) and _is_meant(wish.verb, word, clause, sentence, has_turn):
                yield wish, word


def _is_meant(verb: Verb, bare: Word, clause: list[Word], sentence: Sentence, has_turn: bool) -> bool:
    """Whether a bare word such as "draw" is meant as its command.

    It must stand alone or follow a word such as "offer". One that only shows something also counts in any
    short request.
    """
    if bare.text[0] == "?":
        return len(sentence.words) == 1
    others = [word for word in clause if word is not bare and word not in sentence.named]
    if not verb.changes and sentence.has(Role.QUESTION, Role.COURTESY) and not has_turn:
        is_theirs = any_has(others, Role.PAST) or any(word.value(Role.OWNER) == "enemy" for word in others)
        return sum(word.is_unknown for word in others) < 2 and not is_theirs
    if any_has(others, Role.ASKING) and not any_has(others, *_DENYING):
        return verb.has(Trait.OFFER)
    beside = (*POLITE, Role.JOINER) if has_turn else (*HARMLESS, Role.GAME, Role.CORRECTION)
    return all(word.has(*beside) or word.text == "?" for word in others)


def _is_denied(verb: Verb, before: list[Word], after: list[Word], sentence: Sentence, has_turn: bool) -> bool:
    """Whether the words around a wish show that it is not meant: negated, supposed, or someone else's."""
    loose = [word for word in [*before, *after] if not word.has(*HARMLESS)]
    if any(word.holds(*_DENYING) for word in loose if word in before or word.comes_last):
        return True
    if any_has(before, Role.SUPPOSING) and sentence.has(Role.CONTRAST):  # "I'd offer a draw, but"
        return True
    if verb is not RESIGN:  # "The kids want to draw you a picture"
        return has_turn and all(any(word.is_unknown for word in side) for side in (before, after))
    # Of all commands this is most talked about: "Should I resign?", "Our treasurer is resigning".
    if any_has(loose, Role.QUESTION, *_DENYING) or sentence.has(Role.CONDITION, Role.RETRACTION):
        return True
    is_of_oneself = any(word.holds(Role.SELF) or word.comes_last for word in sentence.words)
    has_other_object = any(word.is_unknown and not word.comes_last for word in after[:2])
    has_other_subject = any(word.is_unknown for word in before) and not is_of_oneself
    return (
        has_other_subject or any_has(before[-2:], Role.OTHER_PERSON) or (has_other_object and len(after) > 3)
    )


def find_regret(sentences: Sequence[Sentence], number: int | None) -> list[Finding]:
    """Returns an `undo` to ask about, if the sentences correct or retract a turn that was already played."""
    regrets = [
        each
        for each in sentences
        if each.has(Role.CORRECTION, Role.RETRACTION)
        and not each.has(Role.OTHER_PERSON)
        and (each.named or sum(word.is_unknown for word in each.words) <= each.has(Role.POINTER) * 2)
    ]
    words = [word for each in regrets for word in each.words]
    return [Finding([Command(UNDO, game=number)], regrets, words)] if regrets else []


def _misspelt_commands(sentences: Sequence[Sentence], verbs: Mapping[str, Verb]) -> Iterator[Finding]:
    """Yields a finding for each sentence that would be an exact command if its verb were spelt right."""
    for sentence in [each for each in sentences if each.place is not Place.AFTERWORD][:_MOST_RESPELT]:
        words = [word for word in sentence.words if not word.has(*POLITE, Role.FILLER)]
        if sentence.command or not words or not words[0].is_unknown:
            continue
        rest = sentence.text.partition(words[0].typed)[2] if len(words) > 1 else ""
        verb = verbs.get(misspelling_of(words[0].text, verbs) or "")
        # Just any word after it shows nothing, where the command would take any word.
        if verb is None or verb is MOVE or verb.has(Trait.COMMON_WORD):
            continue
        if "@" in rest or not verb.has(Trait.TAKES_A_PERSON):
            with suppress(Refusal):
                if commands := read_commands([verb.name + rest], verbs):
                    yield Finding(commands, [sentence], sentence.words)
