"""Reads a wish for a new game: "I'd like to play cy@example.org", "play the computer at vocare"."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

import notation
from notation.typed import closest_spelling
from pbem.mail.commands import Command
from pbem.mail.understanding.lexicon import Role, values_of
from pbem.mail.understanding.meaning import Finding, Situation
from pbem.mail.understanding.sentences import Sentence, Word, any_has
from pbem.play.events import Refusal

_PARTS = (Role.CHALLENGE, Role.PROGRAM, Role.ANYONE, Role.GAME, Role.OPTION, Role.ADDRESS)
_SMALL_WORDS = (Role.PREPOSITION, Role.POSTPOSITION, Role.OWNER)


def find_challenge(sentences: Sequence[Sentence], situation: Situation, is_in_a_game: bool) -> list[Finding]:
    """Returns the `challenge` or `seek` that the sentences ask for in everyday words, if any.

    If they name no game, there is an option for each. Only a game against a program can be sure, as it
    mails nobody.
    """
    prose = [
        each
        for each in sentences
        if not each.command and (not each.named or each.has(Role.PROGRAM, Role.ADDRESS))
    ]
    asking = [each for each in prose if any(map(_asks, each.clauses)) or _is_only_parts(each)]
    if not asking:
        return []
    words = [
        word
        for sentence in [*asking, *(each for each in prose if each not in asking)]
        for word in sentence.words
    ]
    own_words = [word for sentence in asking for word in sentence.words]
    games = list(dict.fromkeys(word.value(Role.GAME) for word in words if word.has(Role.GAME)))[:1]
    games = games or [game for word in own_words for game in _misspelt_game(word)][:1]
    name = None if is_in_a_game and not any_has(own_words, Role.GAME) else _name(own_words, bool(games))
    address = next((word.typed for word in words if word.has(Role.ADDRESS) and "@" in word.text), None)
    programs = [f"challenge {name}" for name in values_of(Role.PROGRAM, situation.word_folders)]
    if address and (not is_in_a_game or any_has(own_words, Role.ADDRESS)):
        starts = [f"challenge {address}"]
    elif any_has(own_words, Role.PROGRAM):
        starts = programs
    elif any_has(own_words, Role.ANYONE) and (games or not is_in_a_game):
        starts = ["seek"]
    elif name:
        starts = [f"challenge {name.typed}"]
    else:
        starts = [*programs, "seek"] if games and not is_in_a_game else []
    options = list(dict.fromkeys(_options(words, starts == programs)))
    commands = [
        each
        for start in starts
        for game in games or notation.GAMES
        for each in _read(start, game, options, situation)
    ]
    values = {option.split()[-1] for option in options}
    used = [
        word for word in own_words if word.has(*_PARTS, *_SMALL_WORDS) or word is name or word.text in values
    ]
    is_sure = starts == programs and not any_has(own_words, Role.NUMBER, Role.OPTION)
    return [Finding(commands, asking, used, is_sure)] if commands else []


def _misspelt_game(word: Word) -> list[str]:
    """Returns the name of the game that an unknown word is spelt like, as a list of one or none."""
    games = [game for game in notation.GAMES if game[:2] == word.text[:2] and not word.roles]
    return [close] if (close := closest_spelling(word.text, games, 0.65)) else []


def _asks(clause: list[Word]) -> bool:
    """Whether a clause asks for a game, and is neither negated nor in the past."""
    return any_has(clause, Role.CHALLENGE) and not any_has(clause, Role.NEGATION, Role.PAST)


def _is_only_parts(sentence: Sentence) -> bool:
    """Whether a sentence names a game and an opponent, which needs no verb: "vocare with cy@example.org"."""
    has_both = sentence.has(Role.GAME) and sentence.has(Role.PROGRAM, Role.ADDRESS, Role.ANYONE)
    return has_both and not sentence.has(Role.NEGATION, Role.PAST)


def _name(words: Sequence[Word], has_game: bool) -> Word | None:
    """Returns the word that seems to name the opponent, after a word such as "challenge" or "with"."""
    for word, after in pairwise(words):
        is_unknown = after.is_unknown or after.has(Role.NAME)
        is_a_name = after.typed.istitle() or (has_game and after.text.isascii() and after.text.isalpha())
        if (word.has(Role.CHALLENGE) or word.value(Role.PREPOSITION) == "with") and is_unknown and is_a_name:
            return after
    return None


def _options(words: Sequence[Word], is_for_a_program: bool) -> Iterator[str]:
    """Yields the terms that the words ask for, as a `challenge` takes them: "unrated", "size 8"."""
    for at, word in enumerate(words):
        option, following = word.value(Role.OPTION), [each.text for each in words[at + 1 : at + 3]]
        if option in ("level", "size"):
            yield from (f"{option} {number}" for number in following[:1] if number.isdigit())
        elif option and (is_for_a_program or not option.startswith("level")):
            yield option
        elif word.text.isdigit() and following in (["x", word.text], ["by", word.text], [f"x{word.text}"]):
            yield f"size {word.text}"


def _read(start: str, game: str, options: list[str], situation: Situation) -> Iterator[Command]:
    """Yields the command made of a start such as "challenge Bo", a game and its options, if it is valid."""
    verb, *who = start.split()
    with suppress(Refusal):  # such as a size for a game that has one board
        if command := situation.verbs[verb].read(" ".join([*who, game, *options])):
            yield command
