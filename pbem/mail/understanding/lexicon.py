"""The word lists of every language, and the words of a game, as one tree of phrases."""

import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cache, lru_cache, reduce
from importlib.resources import files
from itertools import product
from typing import Any

import notation
from notation.mentions import NOTATION, Kind, Term, phrases
from pbem.mail.understanding.tokens import split


class Role(StrEnum):
    """What a phrase does. Each is the name of a list, or of a table of lists, in `words/LANGUAGE.toml`."""

    # These may stand beside a command.
    GREETING = auto()
    HONORIFIC = auto()  # it follows a name
    SIGN_OFF = auto()
    COURTESY = auto()  # to the server
    FAREWELL = auto()  # courtesy at the end of a game
    PLEASANTRY = auto()  # for the opponent, and with no bearing on the game
    FILLER = auto()  # "I'll play": it adds nothing to a command, in whatever order
    LISTING = auto()  # the "and" between things, where that is a word of its own
    JOINER = auto()
    POSTSCRIPT = auto()
    FOOTER = auto()  # it marks what an app or an employer added

    # These tell against a command, wherever in the mail they are.
    HESITATION = auto()
    RETRACTION = auto()
    CORRECTION = auto()

    # These do so if their sentence is about the command.
    QUESTION = auto()
    NEGATION = auto()
    CONDITION = auto()
    ALTERNATIVE = auto()
    SUPPOSING = auto()
    PAST = auto()
    POSTPONEMENT = auto()

    # Grammar.
    REJECTION = auto()  # what follows it is not meant
    CONTRAST = auto()
    CONJUNCTION = auto()  # it starts a clause
    APOLOGY = auto()  # between two turns it is a correction
    POINTER = auto()  # it may stand for the command: "that"
    CONTINUATION = auto()  # a line that starts with it goes on from the one above
    SELF = auto()
    OTHER_PERSON = auto()
    COMMON = auto()  # it gives a sentence no subject of its own
    IDIOM = auto()  # it starts like a command and is none
    PREPOSITION = auto()
    POSTPOSITION = auto()
    OWNER = auto()
    LETTER = auto()  # these two as dictation spells a tile: "dee three"
    DIGIT = auto()

    # Answers.
    YES = auto()
    FAINT = auto()
    NO = auto()
    AGREEING = auto()  # it may stand beside a yes or a no
    ACKNOWLEDGEMENT = auto()  # a yes beside it may only mean "I heard you"
    ORDINAL = auto()

    # Other commands.
    WISH = auto()
    HINT = auto()
    SUGGESTION = auto()  # it may mean a command, which is asked: "too many mails"
    REQUESTING = auto()  # it makes a request of a question: "could you"
    ASKING = auto()  # it makes a wish of a hint: "offer Bo a draw"
    CHALLENGE = auto()
    BOT = auto()
    ANYONE = auto()
    OPTION = auto()
    AWAY = auto()
    PAUSE = auto()
    UNTIL = auto()
    NUMBER = auto()
    DAYS = auto()
    MONTH = auto()
    WEEKDAY = auto()
    DATE = auto()
    ZONE = auto()  # a place that `timezone` does not know by that name
    ZONE_WORD = auto()
    TOURNAMENT = auto()
    TOURNAMENT_WISH = auto()  # it needs no object: "count me in"
    TOURNAMENT_VERB = auto()  # it does: "enter"
    TOURNAMENT_OPTION = auto()
    ONE_GAME = auto()  # giving up is then no withdrawal: "I resign my game in the tournament"
    PLAYERS = auto()  # it follows their number

    # These come from no list.
    GAME = auto()
    NAME = auto()
    ADDRESS = auto()
    PUNCTUATION = auto()


class Cue(StrEnum):
    """What a sentence is about. Each is a list under `cue`, and is found even inside a longer phrase."""

    ORDER = auto()  # this mail, the command in it, or whether that counts
    HANDLING = auto()  # what may be done with a command: "hold", "queue"
    DEPARTURE = auto()  # an absence, if a length or a date goes with it
    LIFE = auto()  # the usual matter of small talk
    WANTING = auto()  # a request
    ENDING = auto()  # that something should stop
    PRAISE = auto()


class Occasion(StrEnum):
    """When a phrase has a meaning that it lacks otherwise. Each has lists of its own, under `on`."""

    NO_GAME = auto()  # the answered mail showed none, and asked nothing
    FINISHED = auto()  # it showed a game that is over
    SOLO = auto()  # a puzzle, a lesson, or a running game against the bot
    EXERCISE = auto()  # a puzzle or a lesson
    SOLVED = auto()


_ANSWERING = (Role.YES, Role.NO, Role.FAINT)


@dataclass(slots=True)
class Entry:
    """A phrase, and the longer ones that start with it."""

    roles: dict[Role, set[str]] = field(default_factory=dict)  # with its values in a table of lists
    term: Term | None = None
    comes_last: bool = False  # its language puts a verb, or a "not", after what it is about
    longer: dict[str, "Entry"] = field(default_factory=dict)

    @property
    def is_padding(self) -> bool:
        """Endings in a script without spaces are long, and would swallow the word before them."""
        return (
            self.comes_last
            and not self.term
            and self.roles.keys() <= {Role.FILLER, Role.AGREEING, Role.COMMON}
        )

    def is_a_phrase(self, kinds: set[str]) -> bool:
        return self.term is not None or any(
            role not in _ANSWERING or values & kinds for role, values in self.roles.items()
        )


class Lexicon:
    def __init__(self, games: Sequence[notation.Game], occasions: Collection[str]) -> None:
        self._root = _copy(_phrases())
        self._by_slip: dict[str, Term] = {}
        for lists, occasion in product(_languages().values(), sorted(occasions)):
            for role, value, phrase in _listed(lists.get("on", {}).get(occasion, {})):
                entry = self._own_entry(phrase)
                # A wording of a command takes the place of what the phrase means on other occasions.
                is_a_wording = role in (Role.WISH, Role.HINT)
                kept = {
                    each: values
                    for each, values in entry.roles.items()
                    if each in _ANSWERING or not is_a_wording
                }
                entry.roles = kept | {role: {value, *kept.get(role, ())}}
                entry.comes_last = lists["verb_comes_last"]
        for term in (term for game in games for term in game.terms()):
            entry = self._own_entry(term.phrase)
            entry.term = entry.term or term
            entry.comes_last |= _languages().get(term.language, {}).get("verb_comes_last", False)
            if term.language != NOTATION and re.fullmatch("[a-z]{5,}", term.phrase):
                self._by_slip = dict.fromkeys(_shortenings(term.phrase), term) | self._by_slip

    def _own_entry(self, phrase: str) -> Entry:
        """The tree is shared, so the way to a phrase is copied before it is changed."""
        entry = self._root
        for token in _tokens(phrase):
            entry.longer[token] = entry = _copy(entry.longer.get(token) or Entry())
        return entry

    def entry(self, token: str) -> Entry:
        return self._root.longer.get(token) or Entry()

    def segment(self, tokens: Sequence[str], kinds: set[str]) -> Iterator[tuple[Entry, int, int]]:
        """Cut tokens into phrases, favouring long ones that say something. Each has its start and its end.

        The answers to a kind of question are phrases only if it is among the `kinds`.
        """
        unknown = Entry()
        best = [(0, len(tokens), unknown)] * (len(tokens) + 1)  # from each place: score, end, phrase
        for start in reversed(range(len(tokens))):
            best[start], entry = (best[start + 1][0], start + 1, unknown), self._root
            for end in range(start + 1, len(tokens) + 1):
                if tokens[end - 1] not in entry.longer:
                    break
                entry = entry.longer[tokens[end - 1]]
                score = (end - start) ** (1 if entry.is_padding else 2) + best[end][0]
                if score >= best[start][0] and entry.is_a_phrase(kinds):
                    best[start] = (score, end, entry)
        start = 0
        while start < len(tokens):
            _, end, entry = best[start]
            yield entry, start, end
            start = end

    def roles_within(self, tokens: Sequence[str]) -> set[Role]:
        """The roles that the words of a phrase have by themselves."""
        return {role for token in tokens for role in self.entry(token).roles}

    def slip_for(self, word: str) -> Term | None:
        """The game's word that an unknown one is one letter away from."""
        for key in _shortenings(word) if 4 < len(word) < 14 else ():
            term = self._by_slip.get(key)
            if (
                term
                and term.phrase[0] == word[0]
                and not (term.is_everyday and term.mention.kind is Kind.ACTION)
            ):
                return term
        return None


@cache
def lexicon(variant: str | None, occasions: frozenset[str] = frozenset()) -> Lexicon:
    """With the words of one game, or of all where the game is not known."""
    return Lexicon([notation.GAMES[variant]] if variant else list(notation.GAMES.values()), occasions)


def spelt_out(token: str) -> list[str]:
    """`don't` as `do not`, so that the lists need only one spelling."""
    return _spellings().get(token) or [token]


def cues_in(tokens: Sequence[str]) -> Iterator[tuple[Cue, int]]:
    """Each with the place where it starts."""
    return ((Cue(name), start) for name, start in _search(tokens, "cue"))


def keywords_in(tokens: Sequence[str], occasions: Collection[str]) -> Iterator[str]:
    """What the words may ask for. Like cues, they are found inside longer phrases too."""
    for occasion in ("always", *sorted(occasions)):
        yield from (name for name, _ in _search(tokens, "keyword", occasion))
        for (word, *others), names in _names_by_phrase(("keyword", occasion)).items():
            if not others and any(is_slip(token, word) for token in tokens if token not in _phrases().longer):
                yield from names


def _search(tokens: Sequence[str], *table: str) -> Iterator[tuple[str, int]]:
    names = _names_by_phrase(table)
    for start in range(len(tokens)):
        for end in range(start + 1, len(tokens) + 1):
            if (found := names.get(tuple(tokens[start:end]))) is None:
                break
            yield from ((name, start) for name in found)


@cache
def _names_by_phrase(table: tuple[str, ...]) -> dict[tuple[str, ...], list[str]]:
    """The start of a phrase is a key too, so that a search knows when to give up."""
    names: dict[tuple[str, ...], list[str]] = {}
    for lists in _languages().values():
        for name, listed in reduce(lambda outer, key: outer.get(key, {}), table, lists).items():
            for tokens in map(_tokens, phrases(listed)):
                for end in range(1, len(tokens) + 1):
                    names.setdefault(tuple(tokens[:end]), [])
                names[tuple(tokens)].append(name)
    return names


@cache
def _spellings() -> dict[str, list[str]]:
    tables = (lists.get("spelling", {}) for lists in _languages().values())
    return {
        each: full.split() for table in tables for full, short in table.items() for each in phrases(short)
    }


@cache
def _phrases() -> Entry:
    root = Entry(longer={name: Entry({Role.GAME: {name}}) for name in notation.GAMES})
    for lists in _languages().values():
        for role, value, phrase in _listed(lists):
            entry = root
            for token in _tokens(phrase):
                entry = entry.longer.get(token) or entry.longer.setdefault(token, Entry())
            entry.roles.setdefault(role, set()).add(value)
            entry.comes_last = lists["verb_comes_last"]
    return root


def _copy(entry: Entry) -> Entry:
    return replace(entry, longer=dict(entry.longer))


def _tokens(phrase: str) -> list[str]:
    return [token for word in phrase.split() for token in _tokens_of_word(word)]


@lru_cache(maxsize=1 << 11)
def _tokens_of_word(word: str) -> list[str]:
    return [part for token in split(word) for part in spelt_out(token.text)]


@cache
def _languages() -> dict[str, dict[str, Any]]:
    paths = sorted((files(__package__) / "words").iterdir(), key=str)
    return {path.name.removesuffix(".toml"): tomllib.loads(path.read_text("utf-8")) for path in paths}


def _listed(lists: dict[str, Any]) -> Iterator[tuple[Role, str, str]]:
    for name, table in lists.items():
        if name not in ("spelling", "cue", "keyword", "on", "verb_comes_last"):
            for value, listed in ({"": table} if isinstance(table, str) else table).items():
                listed = listed.replace("GAME", "|".join(notation.GAMES))
                yield from ((Role(name), value, phrase) for phrase in phrases(listed))


def is_slip(typed: str, word: str) -> bool:
    """One letter wrong, missing, extra or swapped. A short word must be closer: `Stuart` is not `start`."""
    if typed == word or typed[0] != word[0] or abs(len(typed) - len(word)) > 1 or len(word) < 4:
        return False
    at = next(
        (i for i, pair in enumerate(zip(typed, word, strict=False)) if pair[0] != pair[1]),
        min(len(typed), len(word)),
    )
    ours, theirs = word[at:], typed[at:]
    swapped = len(ours) > 1 and theirs == ours[1] + ours[0] + ours[2:]
    return swapped or (len(word) > 5 and (theirs in (ours[1:], theirs[:1] + ours, theirs[:1] + ours[1:])))


def _shortenings(word: str) -> list[str]:
    """Two words that differ by one slip have one of these in common."""
    return [word, *(word[:at] + word[at + 1 :] for at in range(len(word)))]
