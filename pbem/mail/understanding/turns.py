"""Finds the turn that a mail means, among all of its words that are about the game."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from notation import Likeness, Side
from notation.mentions import Mention, MentionKind
from notation.typed import fold
from pbem.mail.commands import Command
from pbem.mail.commands.reader import tidy
from pbem.mail.commands.turns import MOVE, likeness
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import MOST_READINGS, Finding
from pbem.mail.understanding.sentences import Sentence, Word
from pbem.mail.understanding.turn_candidates import Candidate, TurnReader, text_of
from pbem.mail.understanding.turn_parts import (
    Part,
    annotations,
    explained,
    has_second_thoughts,
    is_loose,
    parts_in,
)
from pbem.play.games.games import StoredGame

# These bound the work on a long mail.
_MOST_PARTS = 12
_MOST_OPTIONAL = 4
_MOST_MISTYPED = 40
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
    notes = set(annotations(sentences))
    every = list(parts_in(sentences, notes))
    parts = [part for part in every if not (part.is_talk or part.is_denied)]
    if len(parts) > _MOST_PARTS:
        parts = [part for part in parts if part.sentence.command or part.is_in_notation][:_MOST_PARTS]
    if game is None or side is None or not game.is_running or game.position.side is not side:
        typed = [(part, _as_typed(part, lines, number)) for part in parts]
        return [_finding([command], [part], sentences, notes, True) for part, command in typed if command]

    reader = TurnReader(game, side, lines)
    parts = [part for part in parts if not part.is_aside] or [
        part for part in parts if MentionKind.TILE in part.kinds
    ]
    if any(part.sentence.command for part in parts):
        parts = [part for part in parts if not _is_a_label(part)]
    meant = _corrected(parts, reader)
    chosen = _with_written(meant, parts, reader)
    if not (chosen.turns or chosen.fault):
        return _mistyped([each for each in sentences if notes.isdisjoint(each.words)], game, reader, number)
    if _is_far_fetched(chosen):
        return []
    others = [part for part in every if part not in chosen.parts and not _is_mere_talk(part)]
    others = [part for part in others if not _is_a_label(part) or _may_amend(part, chosen, reader)]
    options = [Command(MOVE, turn, number) for turn in chosen.turns]
    finding = _finding(options, chosen.parts, sentences, notes, chosen.is_certain and not others)
    has_favourite = len(chosen.turns) > 1 and not chosen.fault and [*meant.turns] == [chosen.turns[0]]
    return [replace(finding, fault=chosen.fault, has_favourite=has_favourite)]


def _finding(
    options: list[Command],
    parts: Sequence[Part],
    sentences: Sequence[Sentence],
    notes: set[Word],
    is_certain: bool,
) -> Finding:
    """Returns the finding of a turn's parts, which takes in the glyphs and the comment after them."""
    noted = [each for each in sentences if not notes.isdisjoint(each.words)]
    own = list(dict.fromkeys([*(part.sentence for part in parts), *noted]))
    words = [*explained(parts), *(word for each in noted for word in each.words if word in notes)]
    is_asked = any(part.is_aside for part in parts) or has_second_thoughts(notes)
    return Finding(
        options, own, list(dict.fromkeys(words)), is_certain and not (is_asked or is_loose(parts, notes))
    )


def _is_a_label(part: Part) -> bool:
    """Whether a part has unknown words and names tiles only in capitals, as an address does: "Flat B2"."""
    letters = "".join(word.typed for word in part.named if not word.typed.isdigit())
    return not part.is_change and letters.isupper() and any(word.is_unknown for word in part.sentence.words)


def _may_amend(part: Part, chosen: Candidate, reader: TurnReader) -> bool:
    """Whether a part's tile, put into the chosen turn or taken by itself, may give another legal turn."""
    old = [each for own in chosen.parts for each in own.mentions]
    tiles = [each for each in part.mentions if each.kind is MentionKind.TILE]
    return len(tiles) != 1 or not {*reader.narrowed([part], reader.amended(old, tiles)).turns} <= {
        *chosen.turns
    }


def _is_far_fetched(chosen: Candidate) -> bool:
    """Whether the words were hardly meant as a turn: an illegal one of another time, or vague talk.

    An illegal turn that is asked about is refused, as the reason answers the question.
    """
    if any(part.is_aside for part in chosen.parts):
        is_asked = all(part.sentence.has(Role.QUESTION) for part in chosen.parts)
        return chosen.fault is not None and not is_asked
    has_a_tile = any(MentionKind.TILE in part.kinds for part in chosen.parts)
    is_vague = len(chosen.turns) != 1 or sum(len(part.mentions) for part in chosen.parts) < 2
    return is_vague and not has_a_tile and not any(part.is_plain for part in chosen.parts)


def _is_mere_talk(part: Part) -> bool:
    """Whether a part cannot bear on a turn: it is talk that names only pieces, and not the enemy's."""
    things = [each for each in part.mentions if each.kind not in (MentionKind.NUMBER, MentionKind.DIRECTION)]
    return not part.is_plain and all(each.kind is MentionKind.PIECE and not each.is_enemy for each in things)


def _as_typed(part: Part, lines: Sequence[str], number: int | None) -> Command | None:
    """Returns the command for a turn in notation, unchecked, for when the writer has no turn to play.

    It is refused with the reason, when it is run.
    """
    text, tiles = text_of(part, lines), [each for each in part.mentions if each.kind is MentionKind.TILE]
    is_an_order = len(tiles) + ("@" in text) > 1 and part.is_plain and not part.is_aside
    is_a_turn = is_an_order and likeness(text) is Likeness.TURN
    return part.sentence.command or (Command(MOVE, text, number) if is_a_turn else None)


def _corrected(parts: list[Part], reader: TurnReader) -> Candidate:
    """Returns what the parts mean after each correction among them has been applied."""
    cuts = [at for at, part in enumerate(parts) if at and part.is_change]
    if not cuts:
        return _joined(parts, reader)
    first, *changes = (parts[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    mentions = [each for part in first for each in part.mentions]
    chosen = _joined(first, reader)
    for change in changes:
        new, alone = [each for part in change for each in part.mentions], _joined(change, reader)
        has_a_place = any(each.kind is MentionKind.TILE for each in mentions)
        if not new or (alone.is_certain and has_a_place and _has_a_subject(new)):
            mentions, chosen = new, alone
        else:
            mentions = reader.amended(mentions, new)
            amended = reader.narrowed(change, mentions)
            chosen = next((each for each in (amended, alone) if each.turns or each.fault), chosen)
    return replace(chosen, is_certain=False)


def _has_a_subject(mentions: Sequence[Mention]) -> bool:
    """Whether mentions say who acts, as "build on c2" does not."""
    return mentions[0].kind is not MentionKind.ACTION or any(
        each.kind is MentionKind.PIECE for each in mentions
    )


def _joined(parts: list[Part], reader: TurnReader) -> Candidate:
    """Returns the turn that as many of the parts as possible make together, or else the turn of each.

    A part that is plainly about the turn is never left out to make the others fit.
    """
    alone = [reader.read([part]) for part in parts]
    whole = [each for each in alone if each.is_certain]
    is_each_written = all(part.sentence.command or part.is_in_notation for part in parts)
    is_each_apart = len({part.sentence for part in parts}) == len(whole) == len(parts)
    if is_each_written and is_each_apart and len({each.turns[0] for each in whole}) == 1:
        return replace(whole[0], parts=parts)  # one turn, however often it was written
    needed = [part for part in parts if _is_needed(part)]
    optional = [part for part in parts if part not in needed][:_MOST_OPTIONAL]
    for count in reversed(range(not needed, len(optional) + 1)):
        sets = (
            [part for part in parts if part in (*needed, *more)] for more in combinations(optional, count)
        )
        if fitting := [each for each in map(reader.read, sets) if each.fits]:
            certain = [each for each in fitting if each.is_certain]
            used = {part for each in fitting for part in each.parts}
            rivals = [each for each in whole if each.parts[0] not in used]
            return _either([*(certain or fitting), *rivals])
    if len(whole) > 1:
        return _either(whole)
    # An illegal turn in notation is refused, even beside other words.
    refused = [each for each in alone if each.fault and each.parts[0].is_in_notation]
    failures = [*refused, *([reader.read(needed)] if needed else []), *alone]
    return next((each for each in failures if each.fault), _either([each for each in alone if each.fits]))


def _is_needed(part: Part) -> bool:
    """Whether a part is plainly about the turn, and more than a cry such as "Attack!"."""
    says_something = len(part.mentions) > 1 or not part.kinds <= {MentionKind.ACTION, MentionKind.PIECE}
    return part.is_plain and (says_something or part.sentence.command is not None)


def _either(candidates: Sequence[Candidate]) -> Candidate:
    """Returns one candidate with the turns of several."""
    if len(candidates) == 1:
        return candidates[0]
    turns = list(dict.fromkeys(turn for each in candidates for turn in each.turns))
    return Candidate([part for each in candidates for part in each.parts], turns[:MOST_READINGS])


def _with_written(chosen: Candidate, parts: list[Part], reader: TurnReader) -> Candidate:
    """Returns a candidate that also has each legal turn that was typed in notation.

    Those come last if other words make just one turn of them, or are plainly about the turn. Else those
    words are talk, and they stand alone.
    """
    holders = {part: turns for part in parts if (turns := reader.written(part))}
    written = list(dict.fromkeys(turn for turns in holders.values() for turn in turns))
    is_plain = all(part.is_plain for part in chosen.parts)
    is_one_sentence = len({part.sentence for part in chosen.parts}) == 1
    if not written or written == list(chosen.turns) or (chosen.is_certain and is_plain and is_one_sentence):
        return chosen
    is_extended = chosen.fits and (is_plain or len({*chosen.turns} - {*written}) <= 1)
    is_refused = chosen.fault and is_plain and len(written) == 1
    if not (is_extended or is_refused):
        return Candidate(list(holders), written[:MOST_READINGS])
    others = [] if chosen.fault else [turn for turn in chosen.turns if turn not in written]
    turns = [
        *others[: max(MOST_READINGS - len(written), 0)],
        *sorted(written, key=lambda each: each not in chosen.turns),
    ]
    return Candidate([*dict.fromkeys([*holders, *chosen.parts])], turns[:MOST_READINGS], fault=chosen.fault)


def _mistyped(
    sentences: Sequence[Sentence], game: StoredGame, reader: TurnReader, number: int | None
) -> list[Finding]:
    """Returns the refusal of the first line that is surely an attempt at a turn but is not valid, if any."""
    for sentence in [each for each in sentences if each.is_whole_line][:_MOST_MISTYPED]:
        text = tidy(fold(sentence.text))
        announced = _ANNOUNCED.fullmatch(text)
        is_nearly_a_turn = sentence.named and likeness(text, [game.rules]) in (
            Likeness.MISTYPED,
            Likeness.PART,
        )
        if (announced or is_nearly_a_turn) and not (sentence.command or sentence.fault):
            parsed = reader.parse([], announced[1] if announced else text)
            if parsed.fault and not any(part.is_aside for part in parts_in([sentence])):
                options = [Command(MOVE, turn, number) for turn in parsed.turns]
                return [Finding(options, [sentence], sentence.words, fault=parsed.fault)]
    return []
