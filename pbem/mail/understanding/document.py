"""The first stages: from a mail's subject and lines to its sentences, each in its place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import notation
from notation import Side
from notation.mentions import Kind
from notation.typed import fold
from pbem.mail.commands.reader import Found, find_commands, unlinked
from pbem.mail.commands.turns import DECLINE, MOVE
from pbem.mail.commands.verb import Trait
from pbem.mail.parse.phrases import GAME_NUMBER
from pbem.mail.understanding.excerpt import excerpt
from pbem.mail.understanding.layout import mark_places
from pbem.mail.understanding.lexicon import Lexicon, Occasion, Role, lexicon
from pbem.mail.understanding.meaning import Asked, Situation
from pbem.mail.understanding.mentions import mark_game_words
from pbem.mail.understanding.sentences import SHORTEST_WRAPPED_LINE, Place, Sentence, goes_on, read_sentences
from pbem.mail.understanding.subject import typed_subject
from pbem.mail.understanding.tokens import split
from pbem.play.games.games import StoredGame

_GAME_NUMBER = re.compile(GAME_NUMBER, re.IGNORECASE)
_SUPPOSING = re.compile(r"Say (?:I|you|we)\b|Say\b.*\?")  # with a capital it starts a sentence


@dataclass(frozen=True)
class Document:
    lines: list[str]  # the first is the subject
    sentences: list[Sentence]
    is_whole: bool  # nothing was left unread, and nothing may be left over from an earlier mail
    game: StoredGame | None  # the one that it is about
    side: Side | None
    number: int | None  # that game's, if the mail names it
    occasions: frozenset[str]

    @property
    def said(self) -> list[Sentence]:
        return [each for each in self.sentences if each.place not in (Place.SIGNATURE, Place.STAMP)]


def read_document(typed: Sequence[str], subject: str, situation: Situation) -> Document:
    """Raises `Refusal` for a mail with too many commands."""
    body, is_whole = excerpt(typed, situation.verbs)
    subject, is_inherited = typed_subject(subject, situation)
    if is_inherited and situation.topic and not situation.game:
        subject = ""  # it may have the topic's name, which is anyone's text
    lines = [subject, "", *map(unlinked, body)]
    rules = [situation.game.rules] if situation.game else list(notation.GAMES.values())
    author = set(re.findall(r"\w+", fold(situation.author).lower()))
    prose = set(
        _only_like_commands(lines, author, lexicon(situation.game and situation.game.variant), situation)
    )
    # Apart, so that a subject such as "Game 1" is no heading for the body.
    found = find_commands(["", "", *lines[2:]], situation.verbs, rules, prose)
    titled = [
        each for each in find_commands(lines[:1], situation.verbs, rules, prose) if each.command or each.fault
    ]
    number, is_clear = _game_number(lines, [*titled, *found], situation)
    game, side = (
        (situation.game, situation.side) if number is None else situation.find_game(number) or (None, None)
    )

    players = [player.name for player in (game.white, game.black)] if game else []
    names = author | set(re.findall(r"\w+", " ".join(players).lower()))
    occasions = frozenset(_occasions(situation, game, number))
    words = lexicon(game and game.variant, occasions)
    sentences = read_sentences(lines, [*titled, *found], words, names, situation.kinds)
    if more := set(_occasions(situation, game, number, sentences)) - occasions:
        occasions |= more
        words = lexicon(game and game.variant, occasions)
        sentences = read_sentences(lines, [*titled, *found], words, names, situation.kinds)
    for sentence in sentences:
        mark_game_words(sentence, words, game.position if game else None)
    in_body = [each for each in sentences if each.lines.start]
    mark_places(in_body, lines, author, situation.verbs)
    in_subject = [
        each for each in sentences if not each.lines.start and _counts(each, in_body, situation, is_inherited)
    ]
    for sentence in in_subject:
        sentence.place = Place.SUBJECT
    if is_inherited and in_subject and any(each.named or each.command for each in in_body):
        is_whole &= all(each.text in [other.text for other in in_body] for each in in_subject)
        in_subject = []
    is_whole &= is_clear and not (is_inherited and in_subject)
    return Document(lines, [*in_subject, *in_body], is_whole, game, side, number, occasions)


def _occasions(
    situation: Situation, game: StoredGame | None, number: int | None, sentences: Sequence[Sentence] = ()
) -> Iterator[str]:
    is_in_a_game = situation.shows_a_game or number is not None
    if situation.is_practice:
        yield from (Occasion.EXERCISE, Occasion.SOLO) if game and game.is_running else [Occasion.SOLVED]
    elif game and is_in_a_game and not game.is_running:
        yield Occasion.FINISHED
    elif game and is_in_a_game and (game.white.is_program or game.black.is_program):
        yield Occasion.SOLO
    elif not is_in_a_game and situation.asked is Asked.NOTHING:
        yield Occasion.NO_GAME
    for finder in situation.finders:
        yield from finder.occasions(situation, is_in_a_game, sentences)


def _only_like_commands(
    lines: list[str], author: set[str], words: Lexicon, situation: Situation
) -> Iterator[int]:
    """Lines such as "Say hi to Kim", the writer's own name, and "pass" or "cancel" as a way to say no."""
    verbs = situation.verbs
    for index, line in enumerate(lines):
        tokens = [token.text for token in split(line[:40]) if token.text not in ".!"]
        if not tokens:
            continue
        entry, _, end = next(words.segment(tokens, situation.kinds))
        roles = entry.roles
        is_a_no = situation.asked.name.lower() in roles.get(Role.NO, ()) and end == len(tokens)
        if is_a_no and situation.asked is not Asked.REQUEST:
            is_a_no = tokens != [DECLINE.name]
        is_a_word = line.lower() in verbs and verbs[line.lower()].usage is None
        is_a_label = len(tokens) == 1 and tokens[0] in verbs and verbs[tokens[0]].has(Trait.LABEL)
        if (
            (is_a_word and any(goes_on(line, below, words) for below in lines[index + 1 : index + 2]))
            or (is_a_label and _is_wrapped(lines[index - 1], line))
            or Role.IDIOM in roles
            or is_a_no
            or _SUPPOSING.match(line)
            or (len(author) > 1 and {*tokens} == author)
        ):
            yield index


def _is_wrapped(above: str, line: str) -> bool:
    return len(above) >= SHORTEST_WRAPPED_LINE and above[-1].isalpha() and line.islower()


def _game_number(lines: list[str], found: list[Found], situation: Situation) -> tuple[int | None, bool]:
    """The game that the mail names, and whether that leaves no doubt which game a command is for."""
    exact = [each.command for each in found if each.command and each.command.verb.is_about_a_game]
    covered = {index for each in found if each.command for index in each.lines}
    prose = "\n".join(line for index, line in enumerate(lines) if index > 0 and index not in covered)
    in_prose = {int(number) for number in _GAME_NUMBER.findall(fold(prose))[:5]}
    if situation.game:
        in_prose.discard(situation.game.id)
    others = {number for number in in_prose if situation.find_game(number)}
    if turns := [each for each in exact if each.verb is MOVE]:
        return turns[0].game, len({each.game for each in turns}) == 1 and others <= {turns[0].game}
    if any(each.verb.changes for each in exact):
        return next(each.game for each in exact if each.verb.changes), others <= {each.game for each in exact}
    return min(others, default=None), not others


def _counts(subject: Sentence, body: list[Sentence], situation: Situation, is_inherited: bool) -> bool:
    """In a reply only a turn does, or a subject that was typed anew over an empty body."""
    if any(term.mention.kind is Kind.TILE for term in subject.named.values()):
        return True
    if situation.is_reply or is_inherited:
        is_ours = subject.has(Role.GAME, Role.NAME) or not subject.command
        return not (is_inherited or is_ours or any(each.place is Place.BODY for each in body))
    verbs = {each.command.verb for each in body if each.command}
    if subject.command:  # the body spells out what the subject only sums up
        return subject.command.verb not in verbs
    return not verbs or (
        MOVE in verbs and subject.has(Role.QUESTION, Role.HESITATION, Role.RETRACTION, Role.CONDITION)
    )
