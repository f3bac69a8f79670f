"""Matches parts of a turn to the legal turns: alone, joined, or one as a correction of another."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from notation import IllegalTurnError, Likeness, Side, TurnError
from notation.mentions import MOVE as MOVING
from notation.mentions import Link, Mention, MentionKind
from pbem.mail.commands.turns import likeness
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import MOST_READINGS
from pbem.mail.understanding.sentences import as_typed
from pbem.mail.understanding.turn_parts import CHANGES, Part, text_of
from pbem.play.events import BadInput, Refusal
from pbem.play.games.games import StoredGame
from pbem.play.games.typed_turns import read_turn, split_number


@dataclass(frozen=True)
class Candidate:
    """Some parts of a mail, with the legal turns that they may mean or the reason why none fits."""

    parts: Sequence[Part]
    turns: Sequence[str]
    is_certain: bool = False
    fault: Refusal | None = None


class TurnReader:
    """Matches parts of a mail to the legal turns in one game's position."""

    def __init__(self, game: StoredGame, side: Side, lines: Sequence[str]) -> None:
        self._game, self._side, self._lines = game, side, lines

    def candidates(self, parts: list[Part]) -> list[Candidate]:
        """Returns candidates in the order typed, each from the longest run of parts that makes a turn."""
        alone = [self._read([part]) for part in parts]
        if len({tuple(each.turns) for each in alone}) == 1 and all(each.is_certain for each in alone):
            return alone  # one turn, however often it was written
        found: list[Candidate] = []
        start = 0
        while start < len(parts):
            end = start + 1
            while end < len(parts) and _may_join(parts[end - 1], parts[end]):
                end += 1
            runs = (self._read(parts[start:stop]) for stop in range(end, start + 1, -1))
            best = next((each for each in runs if 0 < len(each.turns) <= MOST_READINGS), alone[start])
            if start and CHANGES & parts[start].follows and not best.is_certain:
                best = self._amended(parts[:start], parts[start]) or best
            found.append(best)
            start += len(best.parts)
        return found

    def refusal_of(self, text: str) -> tuple[Refusal | None, list[str]]:
        """Returns why a text cannot be played, or None if it can, and the turns to suggest instead."""
        try:
            read_turn(self._game, self._side, text)
        except Refusal as refusal:
            try:
                return refusal, self._allowed([self._game.position.parse(split_number(text)[2])])
            except TurnError as error:
                return refusal, self._allowed(error.suggestions)
        return None, []

    def _allowed(self, turns: Sequence[object]) -> list[str]:
        """Returns the turns as text, without any that are barred in the game just now."""
        return [turn for turn in map(str, turns) if turn not in self._game.barred_now]

    def _read(self, parts: Sequence[Part]) -> Candidate:
        """Returns the candidate for parts together: as notation if they parse, else by what they name."""
        text = text_of(parts, self._lines)
        is_exact = len(parts) == 1 and parts[0].sentence.command is not None
        fault, suggested = None, list[str]()
        if is_exact or (text and likeness(text, [self._game.rules]) is Likeness.TURN):
            fault, suggested = self.refusal_of(text)
            if not fault:
                return Candidate(parts, [str(read_turn(self._game, self._side, text))], is_certain=True)
        mentions = [each for part in parts for each in part.mentions]
        narrowed = self._game.position.turns_with(mentions)
        turns = self._allowed(narrowed.turns)
        if not narrowed.turns and len(parts) == 1 and (ends := _without_the_way(mentions)):
            suggested = suggested or self._allowed(self._game.position.turns_with(ends).turns)[:MOST_READINGS]
            if suggested and not fault:
                return Candidate(parts, suggested)
        is_in_words = bool(re.search("[a-z]{3} | [a-z]{3}", text.lower()))
        if fault and not (is_in_words and narrowed.is_certain and turns):
            is_talk = parts[0].unknown_count > 1 and (is_in_words or len(mentions) < 3)
            if not is_exact and (is_talk or self._was_just_played(text)):
                return Candidate(parts, [])
            return Candidate(parts, turns[:MOST_READINGS] or suggested, fault=fault)
        if not narrowed.turns and len(parts) == 1 and (refused := self._explained(parts[0])):
            return refused
        is_talk = min(part.unknown_count for part in parts) > 1 and len(mentions) < 2
        is_certain = narrowed.is_certain and not fault and parts[0].sentence is parts[-1].sentence
        return Candidate(parts, [] if is_talk else turns, is_certain)

    def _explained(self, part: Part) -> Candidate | None:
        """Returns a candidate with the rule that a turn in words breaks, or None if none is found.

        The turn is put in the notation's order first, as the parser knows no other language or order.
        """
        if part.unknown_count or part.is_weighed or not part.tiles or len(part.mentions) < 2:
            return None
        for text in _for_the_parser(part.mentions):
            try:
                self._game.position.parse(text)
            except IllegalTurnError as error:
                meant = self._allowed(error.suggestions)
                typed = as_typed(part.words, self._lines).rstrip(".!。！、, ")
                fault = BadInput(IllegalTurnError(typed, error.reason, meant).message)
                return None if self._was_just_played(text) else Candidate([part], meant, fault=fault)
            except TurnError:
                continue
        return None

    def _was_just_played(self, text: str) -> bool:
        """Whether a text is the opponent's last turn, which people repeat to remark on it."""
        with suppress(TurnError):
            previous = self._game.previous
            return previous is not None and previous.step(text)[1] == self._game.position
        return False

    def _amended(self, before: list[Part], later: Part) -> Candidate | None:
        """Returns the candidate for a correction that names only what changes: "Ud1-d3, no wait, d2"."""
        earlier = next((part for part in reversed(before) if part.tiles and not part.is_rejected), before[-1])
        for mentions in _amendments(
            earlier.mentions, [each for each in later.mentions if each.value != MOVING]
        ):
            turns = self._allowed(self._game.position.turns_with(mentions).turns)
            if 0 < len(turns) <= MOST_READINGS:
                return Candidate([later], turns)
        return None


def _without_the_way(mentions: list[Mention]) -> list[Mention]:
    """Returns the mentions without the tiles between the first and the last, or [] if there are none.

    A game's notation may leave those out.
    """
    between = [each for each in mentions if each.kind is MentionKind.TILE][1:-1]
    return [each for each in mentions if each not in between] if between else []


def _for_the_parser(mentions: list[Mention]) -> Iterator[str]:
    """Yields ways to write the mentions in the order of the notation, the fullest first."""
    if mentions[0].is_enemy or any(each.link is Link.EXCEPT for each in mentions):
        return
    named = sorted(mentions, key=lambda each: each.link is not Link.FROM)
    casts, pieces, actions, (start, *rest) = (
        [
            each.value
            for each in named
            if each.kind is kind and not (each.is_enemy and kind is MentionKind.PIECE)
        ]
        for kind in (MentionKind.SORCERY, MentionKind.PIECE, MentionKind.ACTION, MentionKind.TILE)
    )
    if len(actions) < 2:
        for piece in (pieces[:1], []):
            yield " ".join([*casts, *piece, start, *actions, *rest])
            yield " ".join([*casts, *piece, *actions, start, *rest])


def _amendments(old: list[Mention], new: list[Mention]) -> Iterator[list[Mention]]:
    """Yields the lists of mentions that may be meant when `new` corrects `old`, the likeliest first."""
    actions = [each for each in old if each.kind is MentionKind.ACTION and each.value != MOVING]
    tiles = [each for each in old if each.kind is MentionKind.TILE]
    casts = [each for each in old if each.kind is MentionKind.SORCERY]
    kinds = {each.kind for each in new}
    if len(new) == 1 and new[0].kind is not MentionKind.PIECE:
        for at in [at for at, each in enumerate(old) if each.kind is new[0].kind][::-1][:4]:
            yield [*old[:at], new[0]._replace(link=old[at].link), *old[at + 1 :]]
    if kinds == {MentionKind.PIECE, MentionKind.ACTION} and old and old[-1].kind is MentionKind.PIECE:
        yield [*old[:-1], next(each for each in new if each.kind is MentionKind.PIECE)]
    if MentionKind.TILE not in kinds:
        yield [*casts, *([] if MentionKind.ACTION in kinds else actions), *new, *tiles[-1:]]
    if MentionKind.PIECE not in kinds and len(tiles) > 1:
        yield [*casts, tiles[0], *new]
    if MentionKind.PIECE not in kinds:
        yield [*casts, *(each for each in old[:2] if each.kind is MentionKind.PIECE), *actions[:1], *new]


def _may_join(earlier: Part, later: Part) -> bool:
    """Whether two neighbouring parts can belong to one turn, and the later does not replace the earlier."""
    if earlier.is_rejected or later.is_rejected or earlier.is_weighed != later.is_weighed:
        return False
    is_instead = later.follows & {*CHANGES, Role.ALTERNATIVE} and Role.JOINER not in later.follows
    return not (
        is_instead and any(each.kind in (MentionKind.TILE, MentionKind.PIECE) for each in later.mentions)
    )
