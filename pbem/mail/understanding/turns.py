"""Finds the turn that a mail means, among all of its words that are about the game."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import notation
from notation import Likeness, Side
from notation.typed import fold
from pbem.mail.commands import Command
from pbem.mail.commands.reader import tidy
from pbem.mail.commands.turns import MOVE, likeness
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import MOST_READINGS, Finding
from pbem.mail.understanding.sentences import Sentence
from pbem.mail.understanding.turn_candidates import Candidate, TurnReader
from pbem.mail.understanding.turn_parts import (
    CHANGES,
    WEIGHING,
    Part,
    accounted,
    is_cut_off,
    parts_in,
    text_of,
)
from pbem.play.games.games import StoredGame

_MOST_PARTS = 8
_NEARLY = (Likeness.MISTYPED, Likeness.PART)
_ANNOUNCED = re.compile(r"move:? (\S*\d\S*)", re.IGNORECASE)


def find_turn(
    sentences: Sequence[Sentence],
    lines: Sequence[str],
    game: StoredGame | None,
    side: Side | None,
    number: int | None,
) -> list[Finding]:
    """Returns the turn that the sentences mean, with its likely alternatives or its refusal, if any.

    `number` is the game's, if the mail named it.
    """
    parts = [part for part in parts_in(sentences) if part.sentence.command or not part.is_aside]
    if game is None or side is None or not game.is_running or game.position.side is not side:
        return _as_typed(sentences, parts, lines, number)
    if len(parts) > _MOST_PARTS:  # too many to weigh against each other
        parts = [part for part in parts if part.sentence.command][:_MOST_PARTS]
    reader = TurnReader(game, side, lines)
    every = reader.candidates(parts)
    chosen = _choose(every, parts, sentences)
    turns = list(dict.fromkeys(turn for candidate in chosen for turn in candidate.turns))
    fault = (
        next((each.fault for each in chosen if each.fault), None) if len(chosen) == 1 or not turns else None
    )
    if not any(part.sentence.command for each in chosen for part in each.parts):
        for sentence, text in _mistyped(sentences, game.rules, has_reading=bool(turns)):
            fault, suggested = reader.refusal_of(text)
            if fault:
                options = [Command(MOVE, turn, number) for turn in (turns or suggested)[:MOST_READINGS]]
                return [Finding(options, [sentence], sentence.words, fault=fault)]
    if len(turns) > MOST_READINGS:
        turns = []
    if not (turns or fault):
        return []
    used = [part for candidate in chosen for part in candidate.parts]
    is_sure = len(turns) == 1 and all(each.is_certain for each in chosen) and not any(map(is_cut_off, used))
    options = [Command(MOVE, turn, number) for turn in turns]
    return [Finding(options, [part.sentence for part in used], accounted(used), is_sure, fault)]


def names_a_turn(sentences: Sequence[Sentence]) -> bool:
    return any(part.tiles for part in parts_in(sentences))


def _as_typed(
    sentences: Sequence[Sentence], parts: list[Part], lines: Sequence[str], number: int | None
) -> list[Finding]:
    """Returns a finding for each turn in notation, unchecked, for when the writer has no turn to play.

    The command is then refused with the reason, when it is run.
    """
    findings = []
    for part in parts[: _MOST_PARTS * 2]:
        sentence, text = part.sentence, text_of([part], lines)
        is_plain = len(part.tiles) + ("@" in text) > 1 and not (part.is_weighed or part.unknown_count)
        if sentence.command or (is_plain and likeness(text) is Likeness.TURN):
            option = sentence.command or Command(MOVE, text, number)
            findings.append(Finding([option], [sentence], accounted([part]), is_sure=not is_cut_off(part)))
    return findings


def _mistyped(
    sentences: Sequence[Sentence], rules: notation.Game, has_reading: bool
) -> Iterator[tuple[Sentence, str]]:
    """Yields each line that is surely an attempt at a turn but is not valid, with its tidied text."""
    for sentence in [each for each in sentences if each.is_whole_line and len(each.text) < 200][:40]:
        text = tidy(fold(sentence.text))
        if sentence.command or sentence.fault or sentence.has(*WEIGHING):
            continue
        is_garbled = (
            " " not in text
            and text.isascii()
            and any(word.is_unknown or (word.term and word not in sentence.named) for word in sentence.words)
        )
        if (announced := _ANNOUNCED.fullmatch(text)) and not has_reading:
            yield sentence, announced[1]
        elif sentence.named and (is_garbled or not has_reading) and likeness(text, [rules]) in _NEARLY:
            yield sentence, text


def _choose(every: list[Candidate], parts: list[Part], sentences: Sequence[Sentence]) -> list[Candidate]:
    """Returns the candidates that the writer most likely means, after corrections and rejections."""
    live = [each for each in every if (each.turns or each.fault) and not each.parts[0].is_rejected]
    live = [each for each in live if len(each.turns) <= MOST_READINGS]
    live = [each for each in live if not (each.fault and each.parts[0].sentence.has(Role.QUESTION))]
    later = [each for each in live if each.parts[0] is not parts[0]]
    corrected = [
        each for each in later if each.parts[0].follows & CHANGES and not each.parts[0].is_weighed
    ] or [
        each
        for each in later
        if Role.CONTRAST in each.parts[0].follows and each.is_certain and not each.parts[0].is_weighed
    ]
    if corrected:
        return [replace(corrected[-1], is_certain=False)]
    if not live or _is_retracted(live[-1].parts[-1], sentences):
        return []

    def weakness(candidate: Candidate) -> tuple[bool, bool, bool]:
        first = candidate.parts[0]
        is_vague = not candidate.is_certain and len(candidate.parts) == 1
        return first.is_weighed, bool(candidate.fault) or is_vague, first.unknown_count > 0

    least = min(map(weakness, live))
    return [each for each in live if weakness(each) == least and not (each.fault and least[0])]


def _is_retracted(last: Part, sentences: Sequence[Sentence]) -> bool:
    """Whether the sentence after a part of a turn does nothing but take it back."""
    at = sentences.index(last.sentence)
    after = [each for each in sentences[at + 1 : at + 2] if not any(word.is_unknown for word in each.words)]
    return any(each.has(Role.RETRACTION) and not each.has(Role.NEGATION, Role.OTHER_PERSON) for each in after)
