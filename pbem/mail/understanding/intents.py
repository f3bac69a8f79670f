"""Finds commands that are put in everyday words or misspelt: "I give up", "whose turn is it?", `resgin`.

The word files hold a table of intents. Its keys are templates of commands, such as "vacation {days}", and a
slot function fills each name in braces from the mail.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product, takewhile, zip_longest

from pbem.mail.commands.reader import read_commands
from pbem.mail.commands.turns import MOVE, UNDO
from pbem.mail.commands.verb import Command, Risk, Trait, Verb
from pbem.mail.understanding.gate import explains_all
from pbem.mail.understanding.lexicon import Role, misspelling_of
from pbem.mail.understanding.meaning import MOST_READINGS, Finding, Situation, Slot, Wording
from pbem.mail.understanding.sentences import POLITE, Sentence, Word
from pbem.mail.understanding.slots import SLOTS
from pbem.play.events import Refusal

_SLOT = re.compile(r"\{(\w+)\}")
_INQUIRY, _ADDRESSEE = "inquiry", "addressee"  # lists within a role's table
_MOST_WORDINGS = 12  # these two bound the work for one mail
_MOST_RESPELT = 40


def find_intents(sentences: Sequence[Sentence], situation: Situation, number: int | None) -> list[Finding]:
    """Returns a finding for each command that the sentences ask for. `number` is the game's, if named."""
    found = list(_matches(sentences, situation, number, Role.WISH))
    bare = filter(_stands_alone, _matches(sentences, situation, number, Role.BARE_WISH))
    found += (replace(each, is_sure=each.is_sure and _is_unmistakable(each, sentences)) for each in bare)
    return [*_without_outranked(_merged(found)), *_misspelt_commands(sentences, situation.verbs)]


def _stands_alone(finding: Finding) -> bool:
    """Whether a bare wording is all that its clause says. A question mark must be the whole sentence."""
    wording, sentence = next(iter(finding.words)), next(iter(finding.sentences))
    if wording.text.startswith("?"):
        return all(word.text.startswith("?") for word in sentence.words)
    return explains_all(replace(finding, sentences=[sentence.only_clause_of(wording)]))


def _is_unmistakable(finding: Finding, sentences: Sequence[Sentence]) -> bool:
    """Whether a bare wording can only be a command. A weighty one, such as "A tie!", may be a remark."""
    if finding.risk < Risk.HIGH:
        return explains_all(finding)
    rest = [word for each in finding.sentences for word in each.words if word not in finding.words]
    return all(word.has(Role.PUNCTUATION) for word in rest) and not any(
        each.has(Role.PLEASANTRY) for each in sentences
    )


def guess_intent(sentences: Sequence[Sentence], situation: Situation, number: int | None) -> list[Finding]:
    """Returns the commands that a request's key words suggest, as one finding or none.

    The writer is asked first, unless it only shows something and the words cannot be for a human opponent.
    """
    found = [
        each
        for each in _merged(list(_matches(sentences, situation, number, Role.KEYWORD)))
        if explains_all(each) or _is_a_request(sentences, may_be_a_question=not each.changes)
    ]
    if any(each.named for each in sentences):  # it is about the game, so it asks for no change
        found = [each for each in found if not each.changes]
    if not found:
        return []
    options = list(dict.fromkeys(option for each in found for option in each.options))[:MOST_READINGS]
    game = situation.game if situation.shows_a_game and not situation.is_practice else None
    has_a_listener = game is not None and game.is_between_people
    is_sure = not (has_a_listener or options[0].verb.changes)
    return [Finding(options, sentences, [word for each in found for word in each.words], is_sure)]


def _is_a_request(sentences: Sequence[Sentence], may_be_a_question: bool) -> bool:
    words = (word for each in sentences for word in each.words)
    return any(word.requests or (may_be_a_question and word.has(Role.QUESTION)) for word in words)


def _matches(
    sentences: Sequence[Sentence], situation: Situation, number: int | None, role: Role
) -> Iterator[Finding]:
    """Yields a finding for each wording in one of the table's lists that is meant, and whose slots fill."""
    slots = {**SLOTS, **{name: slot for each in situation.finders for name, slot in each.slots().items()}}
    wordings: dict[tuple[Sentence, str], list[Word]] = defaultdict(list)
    for sentence in [each for each in sentences if not each.command]:
        for word in [each for each in sentence.words if each not in sentence.named]:
            for template in sorted(word.suggests if role is Role.KEYWORD else word.values(role)):
                wordings[sentence, template].append(word)
    for (sentence, template), words in islice(wordings.items(), _MOST_WORDINGS):
        wording = Wording(words[0], template, sentence, sentences, situation)
        finding = _filled(wording, slots, number)
        if finding and not _is_denied(wording, finding := finding.taking_in(words)):
            yield finding


def _filled(wording: Wording, slots: Mapping[str, Slot], number: int | None) -> Finding | None:
    """Returns a wording's finding, with an option for each way to fill its slots, if there is any."""
    word, template, sentence, _, situation = wording
    names = _SLOT.findall(template)
    try:
        values = [slots[name](wording) if name in slots else [] for name in names]
    except Refusal as refusal:
        return Finding([], [sentence], sentence.words, fault=refusal)
    ways = list(islice(product(*values), MOST_READINGS))
    texts = (
        template.format_map({name: each.text for name, each in zip(names, way, strict=True)}) for way in ways
    )
    options = [command for text in texts for command in _command(text, situation, number)]
    fillings = [each for way in ways for each in way]
    given = [each for filling in fillings for each in filling.words]
    is_sure = all(each.is_sure for each in fillings)
    small = _small_words(wording, given, changes=any(each.verb.changes for each in options))
    return Finding(options, [sentence], [word, *given, *small], is_sure) if options else None


def _small_words(wording: Wording, given: Sequence[Word], changes: bool) -> Iterator[Word]:
    """Yields the words that only make a request of a wording, or tie the `given` words of its slots to it.

    To ask about something is not to ask for it, so a command that changes something takes no inquiry.
    """
    words = wording.sentence.words
    for word, after in zip_longest(words, words[1:]):
        is_a_request = word.has(Role.REQUESTING) and not (
            changes and _INQUIRY in word.values(Role.REQUESTING)
        )
        ends_a_request = word.text == "?" and (not changes or any(each.requests for each in words))
        is_an_oops = wording.template == UNDO.name and word.retracts and word is words[0]
        is_to_someone = after and after.has(Role.NAME) and word.values(Role.PARTICLE) == {_ADDRESSEE}
        ties = word.comes_last or after in given or is_to_someone
        if (
            is_a_request
            or ends_a_request
            or (is_an_oops and after and after.has(Role.PUNCTUATION))
            or (word.has(Role.PARTICLE) and ties)
        ):
            yield word


def _command(text: str, situation: Situation, number: int | None) -> Iterator[Command]:
    """Yields the command that a filled template spells, if the server has its verb and takes it so."""
    name, _, arguments = text.partition(" ")
    with suppress(Refusal):  # such as a size for a game that has one board
        if (verb := situation.verbs.get(name)) and (command := verb.read(" ".join(arguments.split()))):
            yield replace(command, game=number if verb.is_about_a_game else None)


def _is_denied(wording: Wording, finding: Finding) -> bool:
    """Whether a wording's clause negates it, or shows that it is no wish for now: "Should I resign?"."""
    word, clause = wording.word, wording.sentence.clause_of(wording.word)
    if word.requests and not word.comes_last:  # "If so I would like to join"
        clause = clause[max(clause.index(word) - 1, 0) :]
    near = clause[clause.index(word) + 1 :] if word.comes_last else clause[: clause.index(word)][::-1]
    return any(
        each.has(Role.NEGATION, Role.RESERVATION)
        and not each.has(*POLITE)
        and (finding.fault or each not in finding.words)
        for each in takewhile(lambda each: not each.has(Role.JOINER, Role.CONTRAST, Role.REQUESTING), near)
    )


def _merged(found: list[Finding]) -> list[Finding]:
    """Returns one finding for each verb, and leaves out any whose words another explains better."""
    by_verb: dict[Verb | None, Finding] = {}
    for each in sorted(
        found, key=lambda each: (-len({*each.words}), not each.options[:1] or not each.options[0].arguments)
    ):
        verb = each.options[0].verb if each.options else None
        if same := by_verb.get(verb):
            by_verb[verb] = same.joined(each) if same.options == each.options else same
        elif not any(next(iter(each.words)) in other.words for other in by_verb.values()):
            by_verb[verb] = each
    return sorted(by_verb.values(), key=lambda each: min(word.place for word in each.words))


def _without_outranked(found: list[Finding]) -> list[Finding]:
    """Returns the findings without those that another one's verb outranks.

    If one that would change something is left out, the one that outranks it is asked about.
    """
    kept = list(found)
    for finding in found:
        outranked = [
            verb for each in finding.options if each.arguments != "off" for verb in each.verb.outranks
        ]
        for other in [each for each in kept if each.is_of(*outranked) and finding in kept]:
            kept.remove(other)
            at = kept.index(finding)
            finding = kept[at] = replace(finding.joined(other), is_sure=finding.is_sure and not other.changes)
    return kept


def _misspelt_commands(sentences: Sequence[Sentence], verbs: Mapping[str, Verb]) -> Iterator[Finding]:
    """Yields a finding for each sentence that would be an exact command if its verb were spelt right."""
    for sentence in sentences[:_MOST_RESPELT]:
        words = [word for word in sentence.words if not word.has(*POLITE, Role.FILLER, Role.REQUESTING)]
        words = [word for word in words if word.text != "?"]
        if sentence.command or not words or not words[0].is_unknown:
            continue
        rest = sentence.text.partition(words[0].typed)[2] if len(words) > 1 else ""
        verb = verbs.get(misspelling_of(words[0].text, verbs) or "")
        if verb is None or verb is MOVE or verb.has(Trait.COMMON_WORD):
            continue
        if "@" in rest or not verb.has(Trait.TAKES_A_PERSON):  # which any word after it would fit
            with suppress(Refusal):
                if commands := read_commands([verb.name + rest], verbs):
                    yield Finding(commands, [sentence], sentence.words, is_sure=not verb.changes)
