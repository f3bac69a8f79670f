"""The first stages: turns a mail's subject and lines into sentences, and finds the game that it names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import notation
from notation import Side
from notation.mentions import MentionKind
from notation.typed import fold
from pbem.mail.commands.reader import LONGEST_LINE, Found, find_commands, unlinked
from pbem.mail.commands.turns import DECLINE, MOVE
from pbem.mail.commands.verb import Trait
from pbem.mail.parse.phrases import GAME_NUMBER, any_of
from pbem.mail.understanding.layout import mark_places
from pbem.mail.understanding.lexicon import Lexicon, Occasion, Role, lexicon
from pbem.mail.understanding.meaning import Asked, Situation
from pbem.mail.understanding.mentions import mark_game_words
from pbem.mail.understanding.sentences import SHORTEST_WRAPPED_LINE, Place, Sentence, goes_on, read_sentences
from pbem.mail.understanding.tokens import split
from pbem.play.games.games import StoredGame

_GAME_NUMBER = re.compile(GAME_NUMBER, re.IGNORECASE)
_SUPPOSING = re.compile(r"Say (?:I|you|we)\b|Say\b.*\?")  # with a capital it starts a sentence
_PREFIX = re.compile(rf"(?:{any_of('subject_prefixes')}(?:\[\d+\])? ?: ?)+", re.IGNORECASE)
_LONGEST_SUBJECT = 300
_MOST_LINES, _MOST_WORDS = 200, 1600  # from the top; a quarter of that is read from the bottom
_MOST_FROM_THE_MIDDLE = 21
_WORD = re.compile(r"[A-Za-z]{1,12}|\S")
_LIKE_A_TURN = r"(?:[a-z]+,){0,2}[a-z@]{1,2}@?\d\S{0,40}"


@dataclass(frozen=True)
class MailText:
    """A mail's subject and typed lines as marked-up sentences, with the game that they are about."""

    lines: list[str]  # the first is the subject
    sentences: list[Sentence]
    is_whole: bool  # nothing was left unread, and nothing may be left over from an earlier mail
    game: StoredGame | None  # the one that it is about
    side: Side | None
    number: int | None  # that game's, if the mail names it
    lexicon: Lexicon  # that it was read with

    @property
    def said(self) -> list[Sentence]:
        """The sentences that are not part of a signature or of an app's heading above a quote."""
        return [each for each in self.sentences if each.place not in (Place.SIGNATURE, Place.STAMP)]


def read_text(typed: Sequence[str], subject: str, situation: Situation) -> MailText:
    """Splits a mail's subject and lines into sentences, and marks their commands, words and places.

    Raises `Refusal` for a mail with too many commands.
    """
    body, is_whole = _excerpt(typed, situation.verbs)
    subject, is_inherited = _typed_subject(subject, situation)
    if is_inherited and situation.topic and not situation.game:
        subject = ""  # it may have the topic's name, which is anyone's text
    lines = [subject, "", *map(unlinked, body)]
    rules = [situation.game.rules] if situation.game else list(notation.GAMES.values())
    author = set(re.findall(r"\w+", fold(situation.author).lower()))
    prose = set(_only_like_commands(lines, author, situation))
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
    words = lexicon(game and game.variant, situation.word_folders, occasions)
    sentences = read_sentences(lines, [*titled, *found], words, names, situation.kinds)
    if more := set(_occasions(situation, game, number, sentences)) - occasions:
        occasions |= more
        words = lexicon(game and game.variant, situation.word_folders, occasions)
        sentences = read_sentences(lines, [*titled, *found], words, names, situation.kinds)
    for sentence in sentences:
        mark_game_words(sentence, words, game.position if game else None)
    in_body = [each for each in sentences if each.lines.start]
    mark_places(in_body, lines, author, situation.verbs)
    in_subject = [
        each
        for each in sentences
        if not each.lines.start and _subject_counts(each, in_body, situation, is_inherited)
    ]
    for sentence in in_subject:
        sentence.place = Place.SUBJECT
    if is_inherited and in_subject and any(each.named or each.command for each in in_body):
        is_whole &= all(each.text in [other.text for other in in_body] for each in in_subject)
        in_subject = []
    is_whole &= is_clear and not (is_inherited and in_subject)
    return MailText(lines, [*in_subject, *in_body], is_whole, game, side, number, words)


def _excerpt(lines: Sequence[str], verbs: Iterable[str]) -> tuple[list[str], bool]:
    """Returns the lines to read, and whether that is all of them.

    To bound the work, a long mail is cut to its two ends and the lines between that look like commands.
    """
    top = _count_within(lines, _MOST_LINES, _MOST_WORDS)
    bottom = len(lines) - _count_within(reversed(lines[top:]), _MOST_LINES // 4, _MOST_WORDS // 4)
    middle = "\n".join(["", *lines[top:bottom], ""])
    # It starts with a newline, which lets the search skip from line to line.
    like_a_command = re.compile(rf"\n((?:{'|'.join(verbs)})\b.{{0,80}}|{_LIKE_A_TURN})(?=\n)", re.IGNORECASE)
    found = [match[1] for match in islice(like_a_command.finditer(middle), _MOST_FROM_THE_MIDDLE)]
    between = ["", *(each for line in found for each in (line, ""))] if top < bottom else []
    kept = [*lines[:top], *between, *lines[bottom:]]
    is_whole = not middle.strip() and all(len(line) <= LONGEST_LINE for line in kept)
    # One character too many is left on, so that a `say` is still seen to be too long.
    return [line[: LONGEST_LINE + 1].strip() for line in kept], is_whole


def _count_within(lines: Iterable[str], most_lines: int, most_words: int) -> int:
    """Returns how many of the first lines fit within the limits."""
    count = 0
    for line in islice(lines, most_lines):
        most_words -= min(len(_WORD.findall(line, 0, LONGEST_LINE)), _MOST_WORDS)
        if most_words < 0:
            break
        count += 1
    return count


def _typed_subject(subject: str, situation: Situation) -> tuple[str, bool]:
    """Returns a subject without our title and any "Re:", and whether it may be from an earlier mail."""
    text = " ".join(subject[:_LONGEST_SUBJECT].split())
    game = situation.game
    if game and (title := re.search(re.escape(game.rules.title) + rf"\D{{0,12}}{game.id}\b", text)):
        # Ours runs from the title to the last name. A name must not be read: it could look like a turn.
        names = {game.white.name, game.black.name, *game.subject_names}
        ends = [text.find(name, title.end()) + len(name) for name in names if name in text[title.end() :]]
        before, after = _PREFIX.sub("", text[: title.start()]), text[max(ends) :] if len(ends) > 1 else ""
        return f"{before} {after}".strip(" -–—:,/()[]"), False
    prefix = _PREFIX.match(fold(text))
    return (text[prefix.end() :], True) if prefix else (text, False)


def _occasions(
    situation: Situation, game: StoredGame | None, number: int | None, sentences: Sequence[Sentence] = ()
) -> Iterator[str]:
    """Yields the names of the occasions, the core's and the features', whose word lists apply to a mail."""
    is_in_a_game = situation.shows_a_game or number is not None
    if situation.is_practice:
        yield from [Occasion.SOLO] if game and game.is_running else []
    elif game and is_in_a_game and not game.is_running:
        yield Occasion.FINISHED
    elif game and is_in_a_game and (game.white.is_program or game.black.is_program):
        yield Occasion.SOLO
    elif not is_in_a_game and situation.asked is Asked.NOTHING:
        yield Occasion.NO_GAME
    for finder in situation.finders:
        yield from finder.occasions(situation, is_in_a_game, sentences)


def _only_like_commands(lines: list[str], author: set[str], situation: Situation) -> Iterator[int]:
    """Yields the index of each line that looks like a command and is prose.

    Such are "Say hi to Kim", the writer's own name, and "pass" or "cancel" as a way to say no.
    """
    verbs, words = situation.verbs, lexicon(situation.game and situation.game.variant, situation.word_folders)
    for index, line in enumerate(lines):
        tokens = [token.text for token in split(line[:40]) if token.text not in ".!"]
        if not tokens:
            continue
        node, _, end = next(words.segment(tokens, situation.kinds))
        roles = node.roles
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
    """Whether a line looks like the wrapped end of the line above."""
    return len(above) >= SHORTEST_WRAPPED_LINE and above[-1].isalpha() and line.islower()


def _game_number(lines: list[str], found: list[Found], situation: Situation) -> tuple[int | None, bool]:
    """Returns the number of the game that a mail names, and whether it is clear that commands are for it."""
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


def _subject_counts(
    subject: Sentence, body: list[Sentence], situation: Situation, is_inherited: bool
) -> bool:
    """Whether a sentence of the subject is to be read along with the body.

    In a reply only a turn is, or a command that was typed anew over an empty body.
    """
    if any(term.mention.kind is MentionKind.TILE for term in subject.named.values()):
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
