"""The slots for tournament commands in everyday words: which tournament, whom to invite, and so on."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise, product

import notation
from notation.typed import fold
from pbem.db import Connection
from pbem.features.tournaments import store, syntax
from pbem.features.tournaments.store import UNDER_WAY, Format, Status, Tournament
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import (
    MOST_READINGS,
    Asked,
    Filling,
    Situation,
    Slot,
    WishFinder,
    Wording,
)
from pbem.mail.understanding.sentences import Sentence, Word
from pbem.mail.understanding.slots import any_game
from pbem.play.accounts import mailboxes
from pbem.play.accounts.players import Player
from pbem.play.events import Refusal

_QUOTED = r'[「『“"]([^「」『』“”"]+)[」』”"]'
_TITLE = re.compile(rf"{_QUOTED}|\b(?:called|named|call it|titled) (?:{_QUOTED}|([^,.!?]+))", re.IGNORECASE)
_MOST_SENTENCES = 20
_MOST_TOURNAMENTS = 200


class OwnRole(StrEnum):
    """What a phrase does in a sentence about a tournament. Each names a list in this feature's word files."""

    NOUN = "tournament"
    OPTION = "tournament_option"
    ONE_GAME = "one_game"  # giving up is then no withdrawal: "I resign my game in the tournament"
    PLAYERS = "players"  # it follows their number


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


class Finder(WishFinder):
    """Fills the slots for one writer. It asks the database only if a mail needs that."""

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

    @cached_property
    def has_stopped_mail(self) -> bool:
        return (
            any(each.is_stopped for each in mailboxes.of_player(self._db, self._player))
            if self._player
            else False
        )

    def occasions(self, situation: Situation) -> set[str]:
        shown = None if situation.shows_a_game else store.number_in(situation.topic)
        is_open = shown and any(each.id == shown and each.status is Status.OPEN for each in self.under_way)
        # For someone who has stopped their mail, `start` keeps its usual meaning.
        return {"open_tournament"} if is_open and not self.has_stopped_mail else set()

    def slots(self) -> Mapping[str, Slot]:
        return {
            "named_tournament": self._named,
            "tournament_in_view": self._in_view,
            "any_tournament": self._any,
            "plan": self._plan,
            "rival": _rival,
            "guests": _guests,
            "announcement": _announcement,
        }

    def _named(self, wording: Wording) -> list[Filling]:
        """The tournament that the wording's own sentence refers to, for a verb as common as "enter"."""
        is_named = self._reference(wording.sentence, wording.situation).words
        return self._any(wording) if is_named and not wording.sentence.has(OwnRole.ONE_GAME) else []

    def _in_view(self, wording: Wording) -> list[Filling]:
        """The tournament that the mail refers to, or whose own mail it answers."""
        situation = wording.situation
        is_shown = store.number_in(situation.topic) and not situation.shows_a_game
        return self._any(wording) if is_shown or self._first_reference(wording).words else []

    def _any(self, wording: Wording) -> list[Filling]:
        """The tournaments that a wording may be for: the one in view, or else all in which it could work.

        If none fits, the slot is left empty, and the verb's handler says that there is none.
        """
        situation, reference = wording.situation, self._first_reference(wording)
        verb, shown = wording.template.partition(" {")[0], store.number_in(situation.topic)
        is_organising = verb.startswith("tournament ")
        if reference.number is not None:
            return [Filling(str(reference.number), reference.words, not is_organising)]
        is_elsewhere = situation.asked is not Asked.NOTHING or situation.shows_a_game
        if (
            is_elsewhere
            and not reference.words
            and (not shown or (situation.game and verb in ("join", "climb")))
        ):
            return []  # "count me in" is about what that mail was about
        fitting = [each.id for each in self._open_to(verb) if reference.fits(each)]
        is_another = any(each.id == shown and not reference.fits(each) for each in self.under_way)
        if shown and not is_another and not (verb == "join" and situation.game):
            is_futile = verb in ("join", "leave", "climb") and shown not in fitting and not reference.words
            return [] if is_futile else [Filling(str(shown), reference.words, not is_organising)]
        if (verb == "standings" and len(fitting) > 1) or (
            not fitting and reference.words and not situation.shows_a_game
        ):
            return [Filling("", reference.words, verb == "standings")]
        return [
            Filling(str(each), reference.words, verb == "standings")
            for each in sorted(fitting[:MOST_READINGS])
        ]

    def _open_to(self, verb: str) -> list[Tournament]:
        """Returns the tournaments in which the writer could use a verb, such as those that they can join."""
        match verb:
            case "join":
                return [each for each in self.under_way if each.takes_entries and each.id not in self.entered]
            case "leave" | "climb":
                entered = [each for each in self.under_way if each.id in self.entered]
                return [each for each in entered if each.is_ladder or verb == "leave"]
        return list(self.under_way)

    def _first_reference(self, wording: Wording) -> _Reference:
        """Returns the reference in the wording's sentence, or else the mail's first, or an empty one."""
        sentences = [wording.sentence, *wording.sentences[:_MOST_SENTENCES]]
        references = (self._reference(each, wording.situation) for each in sentences)
        return next((each for each in references if each.words), _Reference([]))

    def _reference(self, sentence: Sentence, situation: Situation) -> _Reference:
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
        unlabelled = [word for word in words if word.text not in ("#", "number", "no", ".", "no .")]
        for word, after, following in zip(unlabelled, unlabelled[1:], [*unlabelled[2:], None], strict=False):
            is_a_count = following and following.has(OwnRole.PLAYERS, Role.DAYS, Role.DATE)
            if word in nouns and re.fullmatch("[0-9]{1,9}", after.text) and not is_a_count:
                span = words[words.index(word) : words.index(after) + 1]
                return replace(reference, words=[*reference.words, *span], number=int(after.text))
        for number, label, _, noun in zip(words, words[1:], words[2:], words[3:], strict=False):  # 3番の大会
            if noun in nouns and label.has(Role.ORDINAL) and re.fullmatch("[0-9]{1,9}", number.text):
                return replace(reference, words=[*reference.words, number, label], number=int(number.text))
        if len(unlabelled) == 2 and not situation.shows_a_game:  # "enter 2"
            listed = {str(each.id): each.id for each in self.under_way}
            if unlabelled[1].text in listed:
                return replace(reference, words=unlabelled[1:], number=listed[unlabelled[1].text])
        text = fold(sentence.text).lower()
        for tournament in sorted(self.under_way, key=lambda each: -len(each.name)):
            name = fold(tournament.name).lower()
            spelt = [word for word in words if fold(word.typed).lower() in name] if name in text else []
            # A name is anyone's text. One made of words such as "join" would capture every wish.
            if any(word.is_unknown for word in spelt):
                return replace(reference, words=[*reference.words, *spelt], number=tournament.id)
        return reference

    def _plan(self, wording: Wording) -> list[Filling]:
        """The arguments of `tournament new`. Gaps get defaults, which is safe as the question shows them."""
        sentence, reference = wording.sentence, self._reference(wording.sentence, wording.situation)
        kind = reference.format or Format.ROUND_ROBIN
        plans: list[Tournament] = []
        for game, title in product(
            any_game(wording) if sentence.has(OwnRole.NOUN) else (), _titles(sentence)
        ):
            options = _options([word for word in sentence.words if word.typed not in title])
            name = title or f"{notation.GAMES[game.text].title} {kind}"
            text = " ".join([kind, game.text, *options, "named", name])
            with suppress(Refusal):
                plans += [*syntax.other_plans(text), syntax.read_plan(text)]
        written = dict.fromkeys(map(syntax.write_plan, plans))
        return [Filling(each, sentence.words, is_sure=False) for each in written]


def _titles(sentence: Sentence) -> list[str]:
    """Returns the names that a sentence may give a tournament: two, if an unquoted one ends in options."""
    found = _TITLE.search(sentence.text)
    if found is None:
        return [""]
    if quoted := found[1] or found[2]:
        return [f'"{quoted.strip()}"']
    title = shorter = found[3].strip(' "“”')
    roles = (OwnRole.OPTION, OwnRole.PLAYERS, Role.OPTION, Role.NUMBER, Role.PARTICLE, Role.JOINER)
    ending: list[Word] = []
    for word in reversed(sentence.words):
        if word.has(*roles) and shorter.endswith(f" {word.typed}"):
            shorter = shorter.removesuffix(word.typed).rstrip()
            ending.insert(0, word)
    return [shorter, title] if _options(ending) else [title]


def _options(words: Sequence[Word]) -> list[str]:
    """Returns the options of `tournament new` that some words ask for."""
    options = {word.value(OwnRole.OPTION) for word in words} - {""}
    options |= {"unrated", "clock none"} & {word.value(Role.OPTION) for word in words}
    counts = [word for word, after in pairwise(words) if word.has(Role.NUMBER) and after.has(OwnRole.PLAYERS)]
    return sorted(options | {f"players {word.value(Role.NUMBER)}" for word in counts[:1]})


def _object(wording: Wording) -> list[Word]:
    """Returns the words on the side of a wording where its language puts the object, the nearest first."""
    words, at = wording.sentence.words, wording.sentence.words.index(wording.word)
    return words[:at][::-1] if wording.word.comes_last else words[at + 1 :]


def _rival(wording: Wording) -> list[Filling]:
    """The name of the rival on a ladder, or nothing. A game or an address makes it a `challenge` instead."""
    if wording.sentence.has(Role.PROGRAM, Role.ADDRESS) or (
        wording.sentence.has(Role.GAME) and not wording.sentence.has(OwnRole.NOUN)
    ):
        return []
    words = wording.sentence.words
    near = _object(wording)[: 3 if wording.word.comes_last else 1]
    near += [after for word, after in pairwise(words) if word.has(Role.PARTICLE, Role.JOINER)]
    near += [word for word, after in pairwise(words) if after.has(Role.HONORIFIC)]
    names = [word for word in near if word.has(Role.NAME) or (word.is_unknown and word.typed.istitle())]
    return [Filling(word.typed, [word], is_sure=False) for word in names[:1]] or [Filling("", is_sure=False)]


def _guests(wording: Wording) -> list[Filling]:
    """The names and addresses of those who are invited."""
    guests = [
        word
        for word in sorted(_object(wording), key=lambda word: word.place)
        if word.has(Role.ADDRESS) or ((word.is_unknown or word.has(Role.NAME)) and word.typed.istitle())
    ]
    is_a_challenge = wording.sentence.has(Role.GAME) and not wording.sentence.has(OwnRole.NOUN)
    return [Filling(" ".join(word.typed for word in guests), guests)] if guests and not is_a_challenge else []


def _announcement(wording: Wording) -> list[Filling]:
    """The words that are to be sent to all entrants."""
    before, _, after = wording.sentence.text.partition(wording.word.typed)
    text = (before if wording.word.comes_last else after).strip(' :,、「」"')
    return [Filling(text, _object(wording))] if text else []
