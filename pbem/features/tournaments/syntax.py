"""Parses the arguments of the commands for tournaments. Each may leave the tournament's number out."""

import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from notation.messages import msg
from notation.typed import fold
from pbem.features.tournaments import plans
from pbem.play.accounts.accounts import checked_address
from pbem.play.events import BadInput

LONGEST_WORDS = 2000
RESULTS = {"1-0": "1-0", "0-1": "0-1"} | dict.fromkeys(
    ["1/2-1/2", "1⁄2-1⁄2", "½-½", "1/2", "draw"], "1/2-1/2"
)

_NUMBER = re.compile(r"(?:tournament |ladder )?#?(\d{1,9})[:,]?(?:\s+|$)", re.IGNORECASE)
_SCORE = re.compile(r"(?:#?([0-9]{1,9}),? )?(?:game )?#?([0-9]{1,9})[:,]? (\S+)")
_DISPLAY_NAME = re.compile(r"[^,;<>@\s][^,;<>@]{0,80}<([^<>\s]{1,300})>")
_MARKS = "*_`\"'“”‘’"
_STOPS = ".!。"
_BARE_ACTIONS = ("start", "cancel", "join", "leave")  # these take only a number
_NARROWEST_WRAP, _WIDEST_WRAP = 72, 78


class Numbered(NamedTuple):
    number: int | None  # the tournament's
    rest: str

    def __str__(self) -> str:
        return f"{'' if self.number is None else self.number} {self.rest}".strip()


class Order(NamedTuple):
    """What follows the verb `tournament`."""

    action: str
    number: int | None = None
    text: str = ""  # the rest, in its tidy form
    details: Any = None  # a plan, those who are invited, or a game and its result

    def __str__(self) -> str:
        return f"{self.action} {Numbered(self.number, self.text)}".strip()


def numbered(text: str) -> Numbered:
    found = _NUMBER.match(text)
    return Numbered(int(found[1]), text[found.end() :]) if found else Numbered(None, text)


def read_score(text: str) -> tuple[int | None, int, str]:
    """The tournament, the game and the result."""
    parts = _SCORE.fullmatch(re.sub(" ?- ?", "-", fold(text).lower()))
    if not (parts and parts[3] in RESULTS):
        raise BadInput(
            msg(
                'Give the tournament, the game and the result, as in "tournament score 3 12 1-0". '
                "The result is 1-0, 0-1 or 1/2-1/2."
            )
        )
    return int(parts[1]) if parts[1] else None, int(parts[2]), RESULTS[parts[3]]


def read_invited(text: str) -> list[str]:
    """Names and addresses, each once."""
    words = [word.strip("<>") for word in re.split(r"[\s,;、]+", _DISPLAY_NAME.sub(r" \1 ", text))]
    invited = [checked_address(word) if "@" in word else word for word in words if word not in ("", "and")]
    if not invited:
        raise BadInput(msg('Name players or addresses, as in "tournament invite 3 Bo cy@example.org".'))
    return list(dict.fromkeys(invited))


def read_words(text: str) -> str:
    if not text.strip():
        raise BadInput(msg("After the tournament's number, write what its players are to read."))
    if len(text) > LONGEST_WORDS:
        raise BadInput(
            msg("At most {most:,} characters can go to a tournament's players.", most=LONGEST_WORDS)
        )
    return text


def read_number(text: str) -> Numbered | None:
    found = numbered(text)
    return None if found.rest else found


def read_climb(text: str) -> Numbered | None:
    """A name needs the number before it, or "Climb higher" would be a command."""
    found = numbered(text)
    return None if " " in found.rest or (found.rest and found.number is None) else found


def gather(lines: Iterator[str], verbs: Container[str]) -> tuple[str, int] | None:
    """Joins the wrapped lines of a `tournament` command. Returns None for a sentence that starts that way."""
    first, *below = lines
    taken = [first.strip(_MARKS + " ") if first[0] in _MARKS else first]
    action = "".join(fold(taken[0]).lower().split()[1:2])
    for line in below:
        starts_a_command = "".join(line.lower().split()[:1]) in verbs
        if action != "say" and (starts_a_command or not _continues(action, taken, line)):
            break
        taken.append(line)
    verb, _, arguments = " ".join(" ".join(taken).split()).partition(" ")
    return (arguments, len(taken)) if verb.islower() or not _is_a_sentence(arguments) else None


def _is_a_sentence(arguments: str) -> bool:
    """Whether words after a capital "Tournament" are prose, such as "start is on Monday".

    A number shows not.
    """
    action, rest = _split(arguments)
    is_complete = action == "new" or (action == "invite" and "@" in rest)
    is_bare = action in _BARE_ACTIONS and not numbered(rest.rstrip(_STOPS)).rest
    return not (is_complete or is_bare or numbered(rest).number is not None)


def _split(arguments: str) -> tuple[str, str]:
    action, _, rest = arguments.partition(" ")
    return fold(action).lower().rstrip(":,.!"), rest


def _continues(action: str, taken: list[str], line: str) -> bool:
    word, above = "".join(line.split()[:1]), taken[-1]
    if action not in ("new", "invite"):
        return False
    if len(above) <= _WIDEST_WRAP and len(above) + 1 + len(word) > _NARROWEST_WRAP:
        return True
    if action == "invite":
        return "@" in line or above.endswith(",") or not numbered(" ".join(" ".join(taken).split()[2:])).rest
    return not "".join(plans.NAMED.split(" ".join(taken), maxsplit=1)[1:])


def read_order(arguments: str) -> Order | None:
    action, rest = _split(arguments)
    found, plain = numbered(rest), numbered(rest.rstrip(_STOPS))
    if action in _BARE_ACTIONS and not plain.rest:
        return Order(action, plain.number)
    match action:
        case "new":
            plan = plans.read_plan(rest)
            return Order(action, None, plans.written(plan), plan)
        case "invite":
            invited = read_invited(plain.rest)
            return Order(action, plain.number, " ".join(invited), invited)
        case "say":
            return Order(action, found.number, read_words(found.rest))
        case "score":
            number, game_id, result = read_score(rest.rstrip(_STOPS))
            return Order(action, number, f"{game_id} {result}", (game_id, result))
        case "start" | "cancel":
            raise BadInput(
                msg('Give only the tournament\'s number, as in "{verb} 3".', verb=f"tournament {action}")
            )
    return None
