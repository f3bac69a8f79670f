"""Finds tournament commands in everyday words: "count me in", "I have to drop out", "start tournament 3"."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

import notation
from notation.typed import fold
from pbem.db import Connection
from pbem.features.tournaments import store, syntax
from pbem.features.tournaments.commands import ORGANISE, VERBS
from pbem.features.tournaments.store import UNDER_WAY, Format, Tournament
from pbem.mail.commands import Command
from pbem.mail.commands.general import YES
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import MOST_READINGS, Asked, Finding, Situation, WishFinder
from pbem.mail.understanding.sentences import HARMLESS, Place, Sentence, Word, any_has
from pbem.play.accounts.players import Player
from pbem.play.events import Refusal


class OwnRole(StrEnum):
    """What a phrase does in a sentence about a tournament. Each names a list in this feature's word files."""

    NOUN = "tournament"
    WISH = "tournament_wish"  # it needs no object: "count me in"
    VERB = "tournament_verb"  # it does: "enter"
    OPTION = "tournament_option"
    ONE_GAME = "one_game"  # giving up is then no withdrawal: "I resign my game in the tournament"
    PLAYERS = "players"  # it follows their number


_ADDRESSING = ("tournament invite", "tournament say")  # the organiser's orders that take people or words
_SMALL_WORDS = (Role.AGREEING, Role.PREPOSITION, Role.POSTPOSITION, OwnRole.WISH)
_TELLING = (Role.SUPPOSING, Role.CONTRAST, Role.CORRECTION, Role.PAST, Role.AWAY)
_DENYING = (Role.NEGATION, Role.PAST, Role.POSTPONEMENT)
_WAVERING = (Role.CONDITION, Role.HESITATION, Role.RETRACTION)
_TITLE = re.compile(
    r'[「『“"]([^「」『』“”"]+)[」』”"]|\b(?:called|named|call it|titled) ([^,.!?]+)', re.IGNORECASE
)
_MOST_SENTENCES = 20
_MOST_TOURNAMENTS = 200
_OCCASION = "tournament"  # the mail may be about one


class Finder(WishFinder):
    """Finds one writer's wishes about tournaments. It asks the database only if a mail needs that."""

    def __init__(self, db: Connection, player: Player | None) -> None:
        self._db, self._player = db, player

    @cached_property
    def under_way(self) -> Sequence[Tournament]:
        """The tournaments that are open or running."""
        return [each.tournament for each in store.with_status(self._db, UNDER_WAY, _MOST_TOURNAMENTS)]

    @cached_property
    def entered(self) -> Collection[int]:
        """The numbers of the tournaments that the writer is in."""
        return [each.id for each in store.entered_by(self._db, self._player)] if self._player else []

    def occasions(self, situation: Situation, is_in_a_game: bool, sentences: Sequence[Sentence]) -> set[str]:
        is_named = any(each.has(OwnRole.NOUN) for each in sentences)
        return (
            {_OCCASION} if is_named or _shown(situation) or (not is_in_a_game and self.under_way) else set()
        )

    def find(self, sentences: Sequence[Sentence], situation: Situation, has_turn: bool) -> list[Finding]:
        return _find_wishes(sentences, situation, has_turn)

    def options(self, verb: str, sentences: Sequence[Sentence], situation: Situation) -> list[Command] | None:
        return _guessed_options(verb, sentences, situation) if situation.command(verb).verb in VERBS else None


def _finder(situation: Situation) -> Finder:
    return next(each for each in situation.finders if isinstance(each, Finder))


def _shown(situation: Situation) -> int | None:
    """Returns the number of the tournament that the answered mail, or its game, belongs to."""
    return store.number_in(situation.topic)


@dataclass(frozen=True)
class _Reference:
    """The words that refer to a tournament, and the number, format and game that they give."""

    words: list[Word]  # none, if it does not
    number: int | None = None
    format: str = ""
    variant: str = ""

    def fits(self, tournament: Tournament) -> bool:
        """Whether a tournament has the format and the game that were named, if any were."""
        return self.format in tournament.format and self.variant in ("", tournament.terms.variant)


def _find_wishes(sentences: Sequence[Sentence], situation: Situation, has_turn: bool) -> list[Finding]:
    """Returns a finding for each tournament verb that the sentences ask for.

    Only a `join`, and a verb that just shows something, can act without a question.
    """
    found: dict[str, Finding] = {}
    about = [each for each in sentences if each.has(OwnRole.WISH, OwnRole.VERB)]
    for sentence in [each for each in about if not (each.command or each.named)][:_MOST_SENTENCES]:
        reference = _reference(sentence, situation)
        if not (reference.words or _shown(situation) or has_turn):
            reference = _first_reference(sentences, situation)  # "I heard of the Winter Cup. Enter me!"
        is_plain = not any(word.is_unknown and word not in reference.words for word in sentence.words)
        if not is_plain and (has_turn or sentence.place is Place.AFTERWORD):
            continue
        for verb, word in _wishes(sentence, reference, situation):
            if has_turn and verb != "leave" and reference.number is None:
                continue  # it is news for the opponent, and a yes to the turn must not carry it out
            if options := _options(verb, sentence, reference, situation, _object(verb, word, sentence)):
                finding = _finding(verb, options, sentence, reference, situation)
                earlier = found.get(verb)
                found[verb] = earlier.joined(finding) if earlier and earlier.options == options else finding
                break
    if "tournaments" in found:  # "Are there any that I can join?"
        found.pop("join", None)
    return [*found.values()] or _yes_to_news(sentences, situation)


def _guessed_options(verb: str, sentences: Sequence[Sentence], situation: Situation) -> list[Command]:
    """Returns the commands for a verb that was guessed from key words, or [] if no tournament is in view."""
    reference = _first_reference(sentences, situation)
    is_in_view = reference.words or (_shown(situation) and not situation.shows_a_game)
    is_in_already = verb == "join" and _shown(situation) in _finder(situation).entered and not reference.words
    if is_in_already or not is_in_view or any(_is_none_of_ours(each, reference) for each in sentences):
        return []
    return _options(verb, sentences[0], reference, situation)


def _first_reference(sentences: Sequence[Sentence], situation: Situation) -> _Reference:
    """Returns the first reference to a tournament in the sentences, or an empty one."""
    references = (_reference(each, situation) for each in sentences[:_MOST_SENTENCES])
    return next((each for each in references if each.words), _Reference([]))


def _finding(
    verb: str, options: list[Command], sentence: Sentence, reference: _Reference, situation: Situation
) -> Finding:
    """Returns the finding for a verb's options. A `join` is sure only if it is clear which tournament."""
    if verb != "join":
        return Finding(options, [sentence], sentence.words, len(options) == 1 and not options[0].verb.changes)
    used = [
        word
        for word in sentence.words
        if word.has(*_SMALL_WORDS, Role.REQUESTING) or word.value(OwnRole.VERB) == verb
        if not word.has(*_TELLING) and word.value(OwnRole.WISH) in ("", verb)
    ]
    shown = _shown(situation)
    is_clear = options == [situation.command(f"join {shown}")] if shown else reference.number is not None
    return Finding(options, [sentence], [*used, *reference.words], is_clear)


def _yes_to_news(sentences: Sequence[Sentence], situation: Situation) -> list[Finding]:
    """Returns a `join` to ask about, for a plain yes to news of a tournament that the writer can enter."""
    if situation.asked is not Asked.NOTHING or situation.shows_a_game or not _shown(situation):
        return []
    yes = [
        each
        for each in sentences
        if each.command == Command(YES)
        or (
            "join" in {word.value(Role.SUGGESTION) for word in each.words}
            and each.is_only(*HARMLESS, Role.YES)
        )
    ]
    if not (yes and _shown(situation) in [each.id for each in _open_to("join", situation)]):
        return []
    return [Finding([situation.command(f"join {_shown(situation)}")], yes, yes[0].words)]


def _reference(sentence: Sentence, situation: Situation) -> _Reference:
    """Returns how a sentence refers to a tournament: by number, by name, or by format and game."""
    words = sentence.words
    nouns = [word for word in words if word.has(OwnRole.NOUN)]
    games = [word for word in words if word.has(Role.GAME)][:1]
    formats = {word.value(OwnRole.NOUN) for word in nouns} & {*Format}
    reference = _Reference(
        [*nouns, *games] if nouns else [],
        format=min(formats, default=""),
        variant="".join(word.value(Role.GAME) for word in games),
    )
    unlabelled = [word for word in words if word.text not in ("#", "number", "no", ".")]
    for word, after, following in zip(unlabelled, unlabelled[1:], [*unlabelled[2:], None], strict=False):
        is_a_count = following and following.has(OwnRole.PLAYERS, Role.DAYS, Role.DATE)
        if word in nouns and re.fullmatch("[0-9]{1,9}", after.text) and not is_a_count:
            span = words[words.index(word) : words.index(after) + 1]
            return replace(reference, words=[*reference.words, *span], number=int(after.text))
    if len(unlabelled) == 2 and words[0].has(OwnRole.VERB) and not situation.shows_a_game:  # "enter 2"
        listed = {str(each.id): each.id for each in _finder(situation).under_way}
        if unlabelled[1].text in listed:
            return replace(reference, words=unlabelled[1:], number=listed[unlabelled[1].text])
    text = fold(sentence.text).lower()
    for tournament in sorted(_finder(situation).under_way, key=lambda each: -len(each.name)):
        name = fold(tournament.name).lower()
        spelt = [word for word in words if fold(word.typed).lower() in name] if name in text else []
        # A name is anyone's text. One made of words such as "join" would capture every wish.
        if any(word.is_unknown for word in spelt):
            return replace(reference, words=[*reference.words, *spelt], number=tournament.id)
    return reference


def _is_none_of_ours(sentence: Sentence, reference: _Reference) -> bool:
    """Whether a sentence speaks of a tournament that is not on this server, such as "a tennis tournament"."""
    title = _title(sentence)
    return reference.number is None and any(
        word.is_unknown and word.typed not in title and after.has(OwnRole.NOUN)
        for word, after in pairwise(sentence.words)
    )


def _wishes(sentence: Sentence, reference: _Reference, situation: Situation) -> Iterator[tuple[str, Word]]:
    """Yields each tournament verb that a sentence really asks for, with the phrase that says it."""
    for clause in () if _is_none_of_ours(sentence, reference) else sentence.clauses:
        for at, word in enumerate(clause):
            verb = word.value(OwnRole.WISH) or word.value(OwnRole.VERB)
            if not verb or word in reference.words:
                continue
            has_its_object = word.has(OwnRole.WISH) or _has_object(word, clause, reference, situation)
            if has_its_object and not _is_denied(verb, clause, at, sentence, reference, situation):
                yield verb, word


def _has_object(word: Word, clause: list[Word], reference: _Reference, situation: Situation) -> bool:
    """Whether a verb such as "enter" is about a tournament: one is named, or the mail answers one's news."""
    at, verb = clause.index(word), word.value(OwnRole.VERB)
    if reference.words:
        return any(each in reference.words for each in (clause[:at] if word.comes_last else clause[at:]))
    if verb in ("climb", *_ADDRESSING) and _shown(situation) and not situation.shows_a_game:
        of_a_challenge = (Role.GAME, Role.PROGRAM, *([Role.ADDRESS] if verb == "climb" else []))
        return verb == "tournament say" or not any_has(clause, *of_a_challenge)
    others = [each for each in clause if each is not word and each is not _opponent(word, clause)]
    return (
        _shown(situation) is not None
        and not (situation.shows_a_game or situation.command(verb).verb is ORGANISE or word.has(Role.YES))
        and all(each.has(*HARMLESS, Role.REQUESTING, Role.POSTPOSITION, Role.ANYONE) for each in others)
    )


def _is_denied(
    verb: str, clause: list[Word], at: int, sentence: Sentence, reference: _Reference, situation: Situation
) -> bool:
    """Whether the wish at an index of a clause is not meant: negated, only asked about, or someone else's."""
    wish = clause[at]
    title = _title(sentence) if verb == "tournament new" else ""
    title = _object(verb, wish, sentence) if verb == "tournament say" else title
    loose = [
        word
        for word in sentence.words
        if not (word is wish or word in reference.words or word.has(*HARMLESS, Role.REQUESTING))
        if word.typed not in title
    ]
    before = [word for word in clause[:at] if word in loose]
    near = [word for word in clause[at:] if word in loose and word.comes_last] + before * (
        not wish.comes_last
    )
    if any(word.holds(*_DENYING) for word in near):
        return True
    if not situation.command(verb).verb.changes:
        return False
    if verb == "leave" and any_has(clause, OwnRole.ONE_GAME):
        return True
    has_an_object = any(word.is_unknown for word in clause[at + 1 : at + 3])
    if verb == "join" and not (reference.words or wish.comes_last) and has_an_object:
        return True  # "add me on Facebook"
    is_a_request = sentence.has(Role.REQUESTING) or (wish.holds(Role.SELF) and at == 0)
    if any_has(loose, *_WAVERING) or (any_has(loose, Role.QUESTION) and not is_a_request):
        return True
    if wish.comes_last:  # such a language leaves out "I", and marks anyone else
        is_of_another = any_has(before, Role.OTHER_PERSON) or any_has(clause[1:at], Role.HONORIFIC)
        return is_of_another and verb not in ("climb", *_ADDRESSING)
    is_own = any(word.holds(Role.SELF) and not word.has(Role.OWNER) for word in clause[: at + 1])
    has_a_subject = any(word.is_unknown or word.has(Role.OTHER_PERSON, Role.NAME) for word in clause[:at])
    return has_a_subject and not is_own


def _open_to(verb: str, situation: Situation) -> list[Tournament]:
    """Returns the tournaments in which the writer could use a verb, such as those that they can join."""
    entered, under_way = _finder(situation).entered, _finder(situation).under_way
    match verb:
        case "join":
            return [each for each in under_way if each.takes_entries and each.id not in entered]
        case "leave" | "climb":
            return [each for each in under_way if each.id in entered and (each.is_ladder or verb == "leave")]
    return list(under_way)


def _options(
    verb: str, sentence: Sentence, reference: _Reference, situation: Situation, object_: str = ""
) -> list[Command]:
    """Returns the commands that a verb may stand for, one for each tournament that could be meant.

    If none fits, the command has no number, and its handler finds the tournament or says that there is none.
    """
    if verb == "tournament new":
        return list(_plans(sentence, reference, situation))
    if verb == "tournaments":
        return [situation.command(verb)]
    if verb in _ADDRESSING and not object_:
        return []
    numbers = _numbers(verb, reference, situation)
    if not numbers:
        return (
            [situation.command(verb)]
            if reference.words and not (situation.shows_a_game or verb in _ADDRESSING)
            else []
        )
    if verb == "standings" and len(numbers) > 1:
        return [situation.command(verb)]
    return [situation.command(f"{verb} {number} {object_}".strip()) for number in numbers]


def _numbers(verb: str, reference: _Reference, situation: Situation) -> list[int]:
    """Returns the numbers of the tournaments that a verb may be meant for."""
    if reference.number is not None:
        return [reference.number]
    shown = _shown(situation)
    is_elsewhere = situation.asked is not Asked.NOTHING or situation.shows_a_game
    if not reference.words and is_elsewhere and (not shown or (situation.game and verb in ("join", "climb"))):
        return []  # "count me in" is about what that mail was about
    fitting = [each.id for each in _open_to(verb, situation) if reference.fits(each)]
    is_another = any(each.id == shown and not reference.fits(each) for each in _finder(situation).under_way)
    if shown and not is_another and not (verb == "join" and situation.game):
        is_futile = verb in ("leave", "climb") and shown not in fitting and not reference.words
        return [] if is_futile else [shown]
    return sorted(fitting[:MOST_READINGS])


def _object(verb: str, word: Word, sentence: Sentence) -> str:
    """Returns the rest of a verb's arguments from a sentence: whom to challenge or invite, or what to say."""
    at, words = sentence.words.index(word), sentence.words
    if verb == "tournament say":
        before, _, after = sentence.text.partition(word.typed)
        return (before if word.comes_last else after).strip(' :,、「」"')
    if verb == "tournament invite":
        beside = words[:at] if word.comes_last else words[at + 1 :]
        names = (each for each in beside if each.is_unknown or each.has(Role.NAME, Role.ADDRESS))
        return " ".join(each.typed for each in names if each.has(Role.ADDRESS) or each.typed.istitle())
    who = _opponent(word, words)
    return who.typed if who else ""


def _opponent(verb: Word, words: Sequence[Word]) -> Word | None:
    """Returns the word beside a verb for `climb` that names who is challenged, or None."""
    at = words.index(verb)
    beside = reversed(words[max(at - 3, 0) : at]) if verb.comes_last else words[at + 1 : at + 2]
    names = (word for word in beside if (word.is_unknown or word.has(Role.NAME)) and word.typed.isascii())
    return next(names, None) if verb.value(OwnRole.VERB) == "climb" else None


def _title(sentence: Sentence) -> str:
    """Returns the name that a sentence gives a new tournament, in quotes or after "called", or ""."""
    found = _TITLE.search(sentence.text)
    return (found[1] or found[2]).strip(' "“”') if found else ""


def _plans(sentence: Sentence, reference: _Reference, situation: Situation) -> Iterator[Command]:
    """Yields the `tournament new` that a sentence asks for, or one for each game if it names none.

    Gaps get defaults, which is safe because the question shows the whole command.
    """
    title = _title(sentence)
    words = [word for word in sentence.words if word.typed not in title]
    options = {word.value(OwnRole.OPTION) for word in words} - {""}
    options |= {"unrated", "clock none"} & {word.value(Role.OPTION) for word in words}
    counts = [word for word, after in pairwise(words) if word.has(Role.NUMBER) and after.has(OwnRole.PLAYERS)]
    options |= {f"players {word.value(Role.NUMBER)}" for word in counts[:1]}
    kind = reference.format or Format.ROUND_ROBIN
    for variant in [reference.variant] if reference.variant else notation.GAMES:
        name = title or f"{notation.GAMES[variant].title} {kind}"
        with suppress(Refusal):
            plan = syntax.read_plan(" ".join([kind, variant, *sorted(options), "named", name]))
            yield situation.command(f"tournament new {syntax.write_plan(plan)}")
