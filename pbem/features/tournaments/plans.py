"""Reads what `tournament new` takes: a format, a game, options and a name."""

import re
import unicodedata
from dataclasses import replace
from datetime import UTC, date, datetime, time

from notation.messages import Message, msg, one_of, sentences, shortened
from notation.typed import fold
from pbem.features.tournaments.scheduling import MOST_PLAYERS
from pbem.features.tournaments.tournaments import DEFAULT_AT_ONCE, Format, Tournament
from pbem.mail.commands.terms import read_terms
from pbem.play.events import BadInput
from pbem.play.games.terms import DEFAULT_CLOCK
from pbem.play.queues.keys import masked

LONGEST_NAME = 80
MOST_AT_ONCE = 30
OPTIONS: Message = msg(
    "players N, private, repeat, at-once N, ends DATE, unrated, clock {clock}, clock none, soft and size N",
    clock=DEFAULT_CLOCK,
)
NAMED = re.compile(r"(?:^|\s)(?:named|called):?(?:\s+|$)", re.IGNORECASE)

_EXAMPLE = msg('For example, "tournament new round-robin evoq players 8 named Our Cup".')
_SPACED = re.compile(r"\b(?:double[ -]?)?round[ -]?robin\b|\bat once\b")
_COUNT_FIRST = re.compile(r"\b([0-9]+) players\b(?! [0-9])")
_IN_QUOTES = re.compile(r'["“「『]([^"“”「」『』]+)["”」』]')
_SHARED = {"unrated": 0, "soft": 0, "clock": 1, "size": 1}  # with a challenge, and how many values each takes
_OWN = {"repeat": 0, "private": 0, "players": 1, "at-once": 1, "ends": 1}
_END_OF_DAY = time(23, 59, tzinfo=UTC)


def read_plan(text: str) -> Tournament:
    """Raises `Refusal` with what is wrong."""
    before, *named = NAMED.split(text, maxsplit=1)
    before = _SPACED.sub(_hyphenated, " ".join(fold(before).lower().replace(",", " ").split()))
    words = _COUNT_FIRST.sub(r"players \1", before).split()
    words[:2] = words[1::-1] if words[1:] and words[1] in tuple(Format) else words[:2]
    if len(words) < 2 or words[0] not in tuple(Format):
        needed = msg(
            "A new tournament needs a format, which is {formats}, and then a game.",
            formats=one_of(each.value for each in Format),
        )
        raise _bad(needed)
    name, options = _name("".join(named)), _options(words[2:])
    shared = [word for option in _SHARED if option in options for word in (option, *options[option])]
    plan = Tournament(
        name=name,
        format=Format(words[0]),
        terms=read_terms([words[1], *shared], _EXAMPLE),
        repeats="repeat" in options,
        is_private="private" in options,
    )
    if "players" in options:
        plan = replace(plan, starts_with=_number("players", options["players"][0], 2, MOST_PLAYERS))
    if "at-once" in options:
        plan = replace(plan, at_once=_number("at-once", options["at-once"][0], 1, MOST_AT_ONCE))
    return replace(plan, ends_at=_end(options["ends"][0])) if "ends" in options else plan


def written(plan: Tournament) -> str:
    """As `read_plan` takes it, without what goes without saying."""
    words = [
        plan.format,
        plan.terms,
        plan.starts_with and f"players {plan.starts_with}",
        plan.at_once != DEFAULT_AT_ONCE and f"at-once {plan.at_once}",
        plan.repeats and "repeat",
        plan.is_private and "private",
        plan.ends_at and f"ends {plan.ends_at.date()}",
        f"named {plan.name}",
    ]
    return " ".join(str(word) for word in words if word)


def _bad(reason: Message) -> BadInput:
    return BadInput(sentences(reason, _EXAMPLE))


def _hyphenated(found: re.Match[str]) -> str:
    return "-".join(re.findall("double|round|robin|at|once", found[0]))


def _options(words: list[str]) -> dict[str, list[str]]:
    """Each with its value, if it takes one."""
    options: dict[str, list[str]] = {}
    while words:
        option, *words = words
        count = (_SHARED | _OWN).get(option)
        if count is None or option in options or len(words) < count:
            raise BadInput(
                msg(
                    "The option {option} is unknown, incomplete or given twice. You may give {options}.",
                    option=repr(shortened(option, 30)),
                    options=OPTIONS,
                )
            )
        options[option], words = words[:count], words[count:]
        if option == "ends":
            _end(options[option][0])  # now, or the rest of "30 June" would be blamed as an option
    return options


def _name(text: str) -> str:
    """On one line, and without control characters, a key, or quotation marks around it."""
    shown = "".join(
        char for char in " ".join(text.split()) if unicodedata.category(char) not in ("Cc", "Cf", "Cs")
    )
    quoted = _IN_QUOTES.fullmatch(shown)
    name = " ".join(masked(quoted[1] if quoted else shown).split())
    if not name:
        raise _bad(msg('End the command with "named" and the tournament\'s name.'))
    if len(name) > LONGEST_NAME:
        raise BadInput(msg("A tournament's name has at most {most} characters.", most=LONGEST_NAME))
    return name


def _number(option: str, text: str, least: int, most: int) -> int:
    if not (re.fullmatch(r"[0-9]{1,4}", text) and least <= int(text) <= most):
        raise BadInput(
            msg(
                'After "{option}", give a number from {least} to {most}.',
                option=option,
                least=least,
                most=most,
            )
        )
    return int(text)


def _end(text: str) -> datetime:
    parts = re.fullmatch(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})", text)
    try:
        return datetime.combine(date(*map(int, parts.groups() if parts else "000")), _END_OF_DAY)
    except ValueError:
        raise BadInput(
            msg('After "ends", give the last day as year, month and day, as in "ends 2030-06-30".')
        ) from None
