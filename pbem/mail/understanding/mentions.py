"""Finds the tiles, pieces and actions that a sentence names, in the form that `turns_with` takes."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache

from notation import Position
from notation.mentions import MOVE, NOTATION, Link, Mention, MentionKind, Term
from pbem.mail.understanding.lexicon import Lexicon, Role
from pbem.mail.understanding.sentences import Sentence, Word


class TurnRole(StrEnum):
    """What a small word does in a turn. Each names a list or a table in `words/turns/CODE.toml`."""

    PREPOSITION = "turn_preposition"  # these two by `Link`
    POSTPOSITION = "turn_postposition"
    OWNER = "turn_owner"
    DIRECTION = "turn_direction"
    COUNT = "turn_count"
    LEAD = "turn_lead"  # it adds nothing, but more of the turn must follow: "the"
    PADDING = "turn_padding"  # it adds nothing, even at the end: "square"
    THEN = "turn_then"  # it joins parts of a turn, in the order in which they are done
    AND = "turn_and"  # between things, in a language where `THEN` is only for clauses
    LETTER = "turn_letter"  # these two as dictation spells a tile: "dee three"
    DIGIT = "turn_digit"

    # These only choose among readings. A turn never accounts for them.
    CHANGE = "turn_change"  # what follows corrects what went before
    DENIAL = "turn_denial"
    ASIDE = "turn_aside"  # its clause is about another time, or another's turn
    BREAK = "turn_break"  # it parts two clauses


LINKING = (TurnRole.PREPOSITION, TurnRole.POSTPOSITION, TurnRole.OWNER)
JOINING = (Role.JOINER, TurnRole.THEN, TurnRole.AND)
PAUSES = (",", ";", ":", "-", "(", ")", "...")
_PLAIN = (
    *(Role.FILLER, Role.COURTESY, Role.PUNCTUATION, Role.NAME, Role.NUMBER, Role.ORDINAL, *LINKING, *JOINING),
    *(TurnRole.DIRECTION, TurnRole.COUNT, TurnRole.LEAD, TurnRole.PADDING, TurnRole.CHANGE, TurnRole.DENIAL),
)
_THINGS = (MentionKind.TILE, MentionKind.PIECE)
_LIKE_A_TILE = re.compile("[a-z][0-9]{1,2}")


def is_plain(words: Sequence[Word]) -> bool:
    """Whether words have no subject but the game: each is one of its terms, or a small word."""
    return all(word.term or word.has(*_PLAIN) for word in words)


def is_firm(word: Word) -> bool:
    """Whether a word is surely the game's, as "Siren" is and "take" is not."""
    return word.term is not None and not (word.term.is_everyday or word.is_guessed or is_sign(word))


def is_sign(word: Word) -> bool:
    """Whether a word is a letter or a sign of the notation, and not a tile."""
    return word.term is not None and word.term.language == NOTATION and not _is(word, MentionKind.TILE)


def _is(word: Word, kind: MentionKind) -> bool:
    return word.term is not None and word.term.mention.kind is kind


def mark_game_words(sentence: Sentence, lexicon: Lexicon, position: Position | None) -> None:
    """Fills `sentence.named` with the words that name something in the game.

    An everyday word such as "take" counts beside a word that is surely the game's, in a sentence with no
    other subject, or if it is a sorcery that can be cast.
    """
    words = sentence.words
    _join_spelt_tiles(words, lexicon)
    tiles = [word for word in words if _is(word, MentionKind.TILE) and _LIKE_A_TILE.fullmatch(word.text)]
    for word in words if tiles else ():
        if word.is_unknown and _LIKE_A_TILE.fullmatch(word.text):  # off the board, and so to be refused
            word.term = Term(word.text, NOTATION, Mention(MentionKind.TILE, word.text))
    things = {word: word.term for word in words if word.term and not is_sign(word)}
    has_no_other_subject = is_plain(words)
    has_more = len(things) > 1 or any(word.has(TurnRole.DIRECTION) for word in words)
    is_of_the_game = any(map(is_firm, things)) or len(tiles) > 1 or (has_no_other_subject and has_more)
    for word, term in things.items():
        is_sorcery = _is(word, MentionKind.SORCERY) and not word.is_guessed
        if is_of_the_game or (
            is_sorcery and (has_no_other_subject or (position and _can_cast(position, term.mention)))
        ):
            sentence.named[word] = term
    # A letter or a sign counts where it leads up to something named, or hangs on a sign: `Ud3xe5/C`.
    for index in reversed(range(len(words) - 1)):
        word, after = words[index : index + 2]
        if is_sign(word) and _leads_to(word, after, words[max(index - 1, 0) : index], sentence):
            sentence.named |= {each: each.term for each in (word, after) if each.term}


@lru_cache(maxsize=16)
def _can_cast(position: Position, sorcery: Mention) -> bool:
    return bool(position.turns_with([sorcery]).turns)


def _leads_to(word: Word, after: Word, before: list[Word], sentence: Sentence) -> bool:
    """Whether a letter or a sign is part of a turn, judging by the words before and after it."""
    assert word.term
    is_a_dash = word.term.mention.value == MOVE
    if _is(word, MentionKind.PIECE):
        return (after in sentence.named and (_is(after, MentionKind.TILE) or is_sign(after))) or (
            word.typed.isupper() and after.has(*LINKING) and bool(sentence.named)
        )
    if not (before and before[0].term and after.term and sentence.named):
        starts_a_clause = all(each.has(Role.PUNCTUATION, *JOINING) for each in before)
        return after in sentence.named and (word.text == "@" or (starts_a_clause and not is_a_dash))
    return _is(after, MentionKind.TILE) or (_is(after, MentionKind.PIECE) and not is_a_dash)


def _join_spelt_tiles(words: list[Word], lexicon: Lexicon) -> None:
    """Replaces each tile that was dictated as two words, `d 3` or "dee three", with one word.

    It is marked as guessed, because "a 2" need not be a tile.
    """
    for index in reversed(range(len(words) - 1)):
        letter, number = words[index : index + 2]
        row = number.text if number.text.isdigit() else number.value(TurnRole.DIGIT)
        is_a_word = letter.has(TurnRole.LEAD) and not number.text.isdigit() and letter.typed != "A"
        text = (letter.value(TurnRole.LETTER) or letter.text) + row
        is_a_pair = row and text[1:] == row and letter.line == number.line
        if is_a_pair and not is_a_word and (term := lexicon.node(text).term):
            tile = Word(text, text, letter.line, letter.start, number.end, {}, term, is_guessed=True)
            words[index : index + 2] = [tile]


class Mentions:
    """What the words of one clause name, in English order, each with its "from", "to" or owner.

    `words` are those that say it: the game's, their small words, numbers and directions.
    """

    def __init__(self, words: Sequence[Word], named: dict[Word, Term]) -> None:
        self.found: list[Mention] = []
        self.words: list[Word] = []
        self._waiting: dict[TurnRole, Word] = {}  # the preposition and the owner of the next mention
        self._is_listed = True
        self._objects = 0  # where the mentions start that a verb at the end is about
        for index, word in enumerate(words):
            if word in named:
                self._add(named[word].mention, word)
            elif word.has(TurnRole.DIRECTION):
                for direction in word.value(TurnRole.DIRECTION).split():
                    self._add(Mention(MentionKind.DIRECTION, direction), word)
            elif count := _count(word, words[index + 1 : index + 2]):
                self._add(Mention(MentionKind.NUMBER, count), word)
            elif word.has(TurnRole.POSTPOSITION):
                if not self._is_listed:
                    self._link_last(word, is_final=named.keys().isdisjoint(words[index:]))
            elif word.has(*LINKING):
                self._await(word)
            elif word.text in PAUSES or word.has(*JOINING):
                self._waiting, self._is_listed = {}, True
                follows_a_tile = index and words[index - 1] in named and self._ends_with_a_bare_tile()
                if not (follows_a_tile or word.has(TurnRole.AND)):  # "a1、b1に召喚" is one list
                    self._objects = len(self.found)

    def _ends_with_a_bare_tile(self) -> bool:
        return self.found[-1].kind is MentionKind.TILE and not self.found[-1].link

    def _await(self, word: Word) -> None:
        """Notes a preposition or an owner for the next mention. "With the one on c1" is "with c1"."""
        role = TurnRole.OWNER if word.has(TurnRole.OWNER) else TurnRole.PREPOSITION
        earlier = self._waiting.get(role)
        links = (earlier and earlier.value(role), word.value(role))
        if links == (Link.WITH, Link.AT):
            self.words.append(word)
            return
        if earlier and links[0] == Link.AT:  # "in at d2", "on up to d5"
            self.words.append(earlier)
        self._waiting[role] = word

    def _add(self, mention: Mention, word: Word) -> None:
        mention = mention._replace(is_listed=self._is_listed)
        self._is_listed = False
        self.words.append(word)
        if mention.kind in (MentionKind.NUMBER, MentionKind.DIRECTION):  # "my two Knights"
            self.found.append(mention)
            return
        said = {role: each.value(role) for role, each in self._waiting.items()}
        self.words += self._waiting.values()
        self._waiting = {}
        if mention.kind in _THINGS:
            is_enemy = said[TurnRole.OWNER] == "enemy" if TurnRole.OWNER in said else None
            mention = mention._replace(link=Link(said.get(TurnRole.PREPOSITION, "")), is_enemy=is_enemy)
            used = mention._replace(link=Link.WITH)  # as in "with the d4 Unicorn"
            goes_on = self.found and not (said or word.comes_last) and used.describes(self.found[-1])
            self.found.append(used if goes_on else mention)
            if any(each.kind is MentionKind.ACTION for each in self.found[self._objects :]):
                self._objects = len(self.found)  # it has its verb
        elif mention.kind is MentionKind.ACTION and word.comes_last:
            objects = self.found[self._objects :]
            first = [each._replace(is_listed=False) for each in objects[:1]]
            self.found[self._objects :] = [mention._replace(is_listed=True), *first, *objects[1:]]
            self._objects = len(self.found)
        else:
            self.found.append(mention)

    def _link_last(self, postposition: Word, is_final: bool) -> None:
        """Gives the last thing named the role that a word after it says: "d3へ"."""
        found, link = self.found, Link(postposition.value(TurnRole.POSTPOSITION))
        is_only_an_ending = is_final and postposition.has(TurnRole.PADDING)
        self.words.append(postposition)
        if self._objects == len(found) or found[-1].kind not in _THINGS or is_only_an_ending:
            return
        # "d4のユニコーンで" is "with the d4 Unicorn".
        at = -2 if len(found) > 1 and found[-1].describes(found[-2]) and not found[-2].link else -1
        for each in {at, -1} if link is Link.WITH else {at}:
            found[each] = found[each]._replace(link=found[each].link or link)
        # "a1とb1に" says it of both.
        while found[at].is_listed and -at < len(found) - self._objects and link is Link.TO:
            at -= 1
            if found[at].kind is MentionKind.TILE and not found[at].link:
                found[at] = found[at]._replace(link=link)


def _count(word: Word, following: Sequence[Word]) -> str:
    """Returns the number that a word stands for, or "" if it is none or only numbers a line: `2.`."""
    is_a_label = any(each.text in (".", ")") for each in following)
    is_a_numeral = word.text.isdecimal() and len(word.text) < 3 and not is_a_label
    return word.text if is_a_numeral else word.value(TurnRole.COUNT)
