"""Finds the tiles, pieces and actions that a sentence names, in the form that `turns_with` takes."""

import re
from collections.abc import Sequence

from notation import Position
from notation.mentions import MOVE, NOTATION, Link, Mention, MentionKind, Term
from pbem.mail.understanding.lexicon import Lexicon, Role
from pbem.mail.understanding.sentences import Sentence, Word, any_has

_LIKE_A_TILE = re.compile("[a-z][0-9]{1,2}")
LINKING = (Role.PREPOSITION, Role.POSTPOSITION, Role.OWNER)


def mark_game_words(sentence: Sentence, lexicon: Lexicon, position: Position | None) -> None:
    """Fills `sentence.named` with the words that name something in the game.

    An everyday word such as "take" counts only beside a word that is surely the game's.
    """
    words = sentence.words
    _join_spelt_tiles(words, lexicon)
    if any(word.term and word.term.mention.kind is MentionKind.TILE for word in words):
        for word in words:
            if word.is_unknown and _LIKE_A_TILE.fullmatch(word.text):  # off the board, and so to be refused
                word.term = Term(word.text, NOTATION, Mention(MentionKind.TILE, word.text))
    terms = {word: word.term for word in words if word.term}
    things = {word: term for word, term in terms.items() if not _is_sign(term)}
    firm = [word for word, term in things.items() if not (term.is_everyday or word.is_guessed)]
    has_two_tiles = sum(term.mention.kind is MentionKind.TILE for term in things.values()) > 1
    has_no_other_subject = not any(word.is_unknown for word in words)
    for word, term in things.items():
        is_sorcery = term.mention.kind is MentionKind.SORCERY and not word.is_guessed
        if (
            firm
            or has_two_tiles
            or (has_no_other_subject and (len(things) > 1 or is_sorcery))
            or (is_sorcery and position and position.turns_with([term.mention]).turns)
        ):
            sentence.named[word] = term
    # A letter or a sign counts where it leads up to something named, or hangs on a sign: `Ud3xe5/C`.
    for index in reversed(range(len(words) - 1)):
        word, after = words[index], words[index + 1]
        if (
            word in terms
            and _is_sign(terms[word])
            and _leads_to(word, after, words[max(index - 1, 0) : index], sentence)
        ):
            sentence.named[word] = terms[word]
            if after in terms:
                sentence.named[after] = terms[after]


def _is_sign(term: Term) -> bool:
    """Whether a term is a letter or a sign of the notation, and not a tile."""
    return term.language == NOTATION and term.mention.kind is not MentionKind.TILE


def _leads_to(word: Word, after: Word, before: list[Word], sentence: Sentence) -> bool:
    """Whether a letter or a sign is part of a turn, judging by the words before and after it."""
    assert word.term
    if word.term.mention.kind is MentionKind.PIECE:
        is_turn_next = after.term and (after.term.mention.kind is MentionKind.TILE or _is_sign(after.term))
        return bool(after in sentence.named and is_turn_next) or (
            word.typed.isupper() and after.has(*LINKING) and bool(sentence.named)
        )
    if not (before and before[0].term and after.term and sentence.named):
        starts_a_clause = all(each.has(Role.PUNCTUATION, Role.JOINER) for each in before)
        is_an_action = word.text == "@" or (starts_a_clause and word.term.mention.value != MOVE)
        return is_an_action and after in sentence.named
    if after.term.mention.kind is MentionKind.TILE:
        return True
    return after.term.mention.kind is MentionKind.PIECE and word.term.mention.value != MOVE


def _join_spelt_tiles(words: list[Word], lexicon: Lexicon) -> None:
    """Replaces each tile that was dictated as two words, `d 3` or "dee three", with one word.

    It is marked as guessed, because "a 2" need not be a tile.
    """
    for index in reversed(range(len(words) - 1)):
        letter, number = words[index : index + 2]
        row = number.text if number.text.isdigit() else number.value(Role.DIGIT)
        is_a_word = (
            letter.has(Role.FILLER)
            and not number.text.isdigit()
            and (letter.has(Role.SELF) or letter.typed.islower())
        )
        if (
            not row
            or is_a_word
            or letter.line != number.line
            or any_has(words[index + 2 : index + 3], Role.DAYS)
        ):
            continue
        text = (letter.value(Role.LETTER) or letter.text) + row
        node = lexicon.node(text)
        if node.term:
            words[index : index + 2] = [
                Word(text, text, letter.line, letter.start, number.end, {}, node.term, is_guessed=True)
            ]


def mentions_in(words: Sequence[Word], named: dict[Word, Term]) -> list[Mention]:
    """Returns what the words name in the game, in English order, each with its "from", "to" or owner."""
    mentions: list[Mention] = []
    link, is_enemy = Link.NONE, None
    clause_start = 0  # of the mentions that a verb at the end is about
    for index, word in enumerate(words):
        if word in named:
            mention = named[word].mention
            if mention.kind is MentionKind.ACTION:
                mentions.insert(clause_start if word.comes_last else len(mentions), mention)
                clause_start = len(mentions) if word.comes_last else clause_start
                link, is_enemy = Link.NONE, None
                continue
            mentions.append(mention._replace(link=link, is_enemy=is_enemy))
            # "with my d3 unicorn" says that of both.
            goes_on = link is Link.WITH and mention.kind is MentionKind.TILE
            link, is_enemy = (link, is_enemy) if goes_on else (Link.NONE, None)
        elif word.has(Role.POSTPOSITION) and index and words[index - 1] in named:
            if named[words[index - 1]].mention.kind is not MentionKind.ACTION:
                mentions[-1] = mentions[-1]._replace(link=Link(word.value(Role.POSTPOSITION)))
                if mentions[-1].link is Link.TO and _ends_a_list(words[max(index - 3, 0) : index], named):
                    mentions[-2] = mentions[-2]._replace(link=Link.TO)  # "a1とb1に" says that of both
        elif word.text == "," and mentions and mentions[-1].link is Link.TO:
            clause_start = len(mentions)
        elif word.has(Role.PREPOSITION):
            link = Link(word.value(Role.PREPOSITION))
        elif word.has(Role.OWNER):
            is_enemy = word.value(Role.OWNER) == "enemy"
    return mentions


def _ends_a_list(words: Sequence[Word], named: dict[Word, Term]) -> bool:
    """Whether three words are a tile, an "and" and a tile."""
    tiles = [word for word in words[::2] if word in named and named[word].mention.kind is MentionKind.TILE]
    return len(tiles) == 2 and words[1].has(Role.LISTING)
