"""The first stages: turns a mail's subject and lines into sentences, and finds the game that it names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

import notation
from notation import Side
from notation.typed import fold
from pbem.mail.commands.general import RULES
from pbem.mail.commands.reader import LONGEST_LINE, Found, find_commands, unlinked
from pbem.mail.commands.turns import MOVE
from pbem.mail.commands.verb import Occasion, Risk, Trait
from pbem.mail.parse.phrases import GAME_NUMBER, SUBJECT_PREFIX, any_of
from pbem.mail.understanding.conversation import signature_start
from pbem.mail.understanding.lexicon import Lexicon, Role, lexicon
from pbem.mail.understanding.meaning import Asked, Situation
from pbem.mail.understanding.mentions import mark_game_words
from pbem.mail.understanding.sentences import FRIENDLY, Sentence, name_parts, read_sentences
from pbem.mail.understanding.tokens import split
from pbem.play.games.games import StoredGame

_GAME_NUMBER = re.compile(GAME_NUMBER, re.IGNORECASE)
_SUPPOSING = re.compile(r"Say (?:I|you|we)\b|Say\b.*\?")  # with a capital it starts a sentence
_PLAYERS = rf"[^\s:：]+ {any_of('versus')} [^\s,:()]+"
_ANSWERING = Trait.AGREES | Trait.REFUSES
_SECOND_TRY = "second_try"  # an occasion for word lists alone
_LONGEST_SUBJECT = 300
_MOST_LINES, _MOST_WORDS = 200, 1600  # from the top; a quarter of that is read from the bottom
_MOST_FROM_THE_MIDDLE = 21
_WORD = re.compile(r"[A-Za-z]{1,12}|\S")
_LIKE_A_TURN = r"(?:[a-z]+,){0,2}[a-z@]{1,2}@?\d\S{0,40}"


class Origin(Enum):
    """Where the words of a subject come from."""

    ADDED = auto()  # to the subject of a game's mail
    INHERITED = auto()  # after a "Re:", so perhaps from an earlier mail
    OWN = auto()


@dataclass(frozen=True)
class MailText:
    """A mail's subject and typed lines as marked-up sentences, with the game that they are about."""

    lines: list[str]  # the first is the subject
    sentences: list[Sentence]
    is_whole: bool  # nothing was left unread, and nothing may be left over from an earlier mail
    game: StoredGame | None  # the one that it is about
    side: Side | None
    number: int | None  # that game's, if the mail names it
    # The lines that are commands as typed, and are not read so because they may be labels in a signature.
    labels: list[Found]


def read_text(typed: Sequence[str], subject: str, situation: Situation) -> MailText:
    """Splits a mail's subject and lines into sentences, without the lines of its writer's known signature.

    Raises `Refusal` for a mail with too many commands.
    """
    body, is_whole = _excerpt(typed, situation.verbs)
    subject, origin = typed_subject(subject, situation)
    is_inherited = origin is Origin.INHERITED
    if is_inherited and situation.topic and not situation.game:
        subject = ""  # it may have the topic's name, which is anyone's text
    lines = [subject, "", *map(unlinked, body)]
    found = _exact_commands(lines, situation)
    is_bare = {at for each in found if not _may_be_a_label(each, lines) for at in each.lines}
    if sum(map(bool, lines)) > 1:
        lines = [
            "" if line and at not in is_bare and situation.is_known_line(line) else line
            for at, line in enumerate(lines)
        ]
        found = [each for each in found if lines[each.lines.start]]
    number, is_clear = _game_number(lines, found, situation)
    game, side = (
        (situation.game, situation.side) if number is None else situation.find_game(number) or (None, None)
    )
    words = _lexicon(situation, game, number)
    names = name_parts(
        [situation.author, situation.challenger, *([game.white.name, game.black.name] if game else [])]
    )

    def read(commands: list[Found]) -> list[Sentence]:
        sentences = read_sentences(lines, commands, words, names)
        for sentence in sentences:
            mark_game_words(sentence, words, game.position if game else None)
        return sentences

    sentences = read(found)
    if labels := _labels(found, sentences, lines, situation.is_reply):
        sentences = read([each for each in found if each not in labels])
    in_body = [each for each in sentences if each.lines.start]
    # A bare command there is an earlier mail's, as some apps keep the subject that began a thread.
    is_retyped = situation.began_with_our_subject and all(each.lines.start for each in found)
    in_subject = [
        each
        for each in sentences
        if not each.lines.start and _subject_counts(each, in_body, situation, origin, is_retyped)
    ]
    has_old_turn = is_inherited and any(each.names_a_tile for each in in_subject)
    if has_old_turn and any(each.named or each.command for each in in_body):
        is_whole &= all(each.text in [other.text for other in in_body] for each in in_subject)
        in_subject = []
    is_whole &= is_clear and not (has_old_turn and in_subject)
    return MailText(lines, [*in_subject, *in_body], is_whole, game, side, number, labels)


def _exact_commands(lines: list[str], situation: Situation) -> list[Found]:
    rules = [situation.game.rules] if situation.game else list(notation.GAMES.values())
    prose = set(_only_like_commands(lines, situation))
    # Apart, so that a subject such as "Game 1" is no heading for the body.
    titled = find_commands(lines[:1], situation.verbs, rules, prose)
    in_body = find_commands(["", "", *lines[2:]], situation.verbs, rules, prose)
    return [*(each for each in titled if each.command or each.fault), *in_body]


def _may_be_a_label(found: Found, lines: list[str]) -> bool:
    """Whether a command may be a line of a signature or a banner, as it starts with a capital: "Stop."."""
    is_beyond_doubt = not found.fault and (
        found.command is None or found.command.verb is MOVE or found.command.verb.has(_ANSWERING)
    )
    return lines[found.lines.start][:1].isupper() and not is_beyond_doubt


def _labels(found: list[Found], sentences: list[Sentence], lines: list[str], is_reply: bool) -> list[Found]:
    """Returns the commands that are likelier to be labels, which then count as words that are not understood.

    Phones start every line with a capital, so "Links off" above the name is still a command.
    """
    has_turn, signed_at = any(each.names_a_tile for each in sentences), signature_start(sentences)

    def is_a_label(each: Found) -> bool:
        if each.command is None:
            return has_turn or each.lines.start > signed_at
        verb = each.command.verb
        has_a_colon = lines[each.lines.start][len(verb.name) :].startswith(":")
        is_a_heading = verb.has(Trait.LABEL) and (has_a_colon or not each.command.arguments)
        is_below = each.lines.start > signed_at and not verb.gather
        return is_below or (has_turn and (is_a_heading or verb.risk is Risk.FINAL))

    def is_talk(each: Found) -> bool:
        """Whether it is in a reply's subject, or is `rules` with a sentence that may be about the rest."""
        if not each.lines.start:
            return (
                is_reply
                and any(sentence.lines.start for sentence in sentences)
                and not (each.command and each.command.verb is MOVE)
            )
        is_free_text = (
            each.command is not None and each.command.verb is RULES and each.command.value.is_free_text
        )
        return is_free_text and any(
            not sentence.is_only(*FRIENDLY)
            for sentence in sentences
            if sentence.lines.start not in (0, each.lines.start)
        )

    return [each for each in found if is_talk(each) or (_may_be_a_label(each, lines) and is_a_label(each))]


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


def typed_subject(subject: str, situation: Situation) -> tuple[str, Origin]:
    """Returns a subject without our title, the players' names and any "Re:", and where that rest is from."""
    text = " ".join(subject[:_LONGEST_SUBJECT].split())
    game = situation.game
    if game and (title := re.search(re.escape(game.rules.title) + rf"\D{{0,12}}{game.id}\b", text)):
        # A name could look like a turn. One may have changed since, and a language may not list its "vs".
        white, black = map(re.escape, game.subject_names or (game.white.name, game.black.name))
        after = re.sub(rf"{white} \S+ {black}|{_PLAYERS}", "", text[title.end() :], count=1)
        return f"{SUBJECT_PREFIX.sub('', text[: title.start()])} {after}".strip(" -–—:：,/()[]"), Origin.ADDED
    prefix = SUBJECT_PREFIX.match(fold(text))
    return (text[prefix.end() :], Origin.INHERITED) if prefix else (text, Origin.OWN)


def _lexicon(situation: Situation, game: StoredGame | None, number: int | None) -> Lexicon:
    """Returns the phrases of a game, and of the core's and the features' occasions that hold for a mail."""
    occasions = {each for finder in situation.finders for each in finder.occasions(situation)}
    occasions |= {_SECOND_TRY} if situation.is_second_try else set()
    if situation.asked is not Asked.NOTHING:
        occasions |= {Occasion.QUESTION, situation.asked.name.lower()}
        verbs = {each.verb for reading in situation.offered for each in reading}
        if verbs and all(verb.has(Trait.JOINS) for verb in verbs):
            occasions.add(Asked.INVITATION.name.lower())
    if not (game and (situation.shows_a_game or number is not None)):
        occasions |= {Occasion.NO_GAME} if situation.asked is Asked.NOTHING else set()
    elif not game.is_running:
        occasions |= set() if situation.is_practice else {Occasion.GAME_OVER}
    elif situation.is_practice or not game.is_between_people:
        occasions.add(Occasion.SOLO)
    return lexicon(game and game.variant, situation.word_folders, frozenset(occasions))


def _only_like_commands(lines: list[str], situation: Situation) -> Iterator[int]:
    """Yields the index of each line that looks like a command and is prose.

    Such are "Say hi to Kim", the writer's full name, and a short word that the answered mail gives another
    meaning, as an invitation does "pass".
    """
    words, author = _lexicon(situation, situation.game, None), name_parts([situation.author])
    for index, line in enumerate(lines):
        tokens = [token.text for token in split(line[:40]) if token.text not in ".!"]
        if not tokens:
            continue
        node, _, end = next(words.segment(tokens))
        verb = situation.verbs.get(tokens[0])
        meanings = node.roles.get(Role.BARE_WISH, set()) - {tokens[0]} or Role.NO in node.roles
        is_an_answer = verb is not None and verb.has(_ANSWERING)
        if (
            (node.is_occasional and meanings and end == len(tokens) and not is_an_answer)
            or Role.IDIOM in node.roles
            or _SUPPOSING.match(line)
            or (len(author) > 1 and {*tokens} == author)
        ):
            yield index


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
    subject: Sentence, body: list[Sentence], situation: Situation, origin: Origin, is_retyped: bool
) -> bool:
    """Whether a sentence of the subject is to be read along with the body.

    A turn always is, and so is all that was added to ours or typed in its place. Programs write subjects of
    their own, so such a subject is only a title, unless it is all there is or casts doubt.
    """
    if subject.names_a_tile:
        return True
    if origin is not Origin.ADDED and subject.is_only(*FRIENDLY, Role.FILLER, Role.GAME, Role.NUMBER):
        return False
    verbs = {each.command.verb for each in body if each.command}
    if subject.command:  # the body spells out what the subject only sums up
        return origin is not Origin.INHERITED and subject.command.verb not in verbs
    casts_doubt = subject.retracts or subject.has(Role.QUESTION, Role.RESERVATION, Role.NEGATION, Role.NO)
    if situation.is_reply or origin is Origin.INHERITED:
        is_typing = casts_doubt or is_retyped
        return situation.shows_a_game and (
            origin is Origin.ADDED or (is_typing and situation.asked is not Asked.REQUEST)
        )
    return not verbs or casts_doubt
