"""The commands for tournaments and ladders. Each may leave the tournament's number out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from notation.messages import msg, one_of
from notation.typed import fold
from pbem.mail import commands
from pbem.mail.commands import plans
from pbem.mail.commands.verb import Needs, Stage, Verb
from pbem.play.people.accounts import checked_address
from pbem.play.refusals import BadInput
from pbem.store.play.tournaments import Format

LONGEST_WORDS = 2000
RESULTS = {"1-0": "1-0", "0-1": "0-1"} | dict.fromkeys(
    ["1/2-1/2", "1⁄2-1⁄2", "½-½", "1/2", "draw"], "1/2-1/2"
)

_NUMBER = re.compile(r"(?:tournament |ladder )?#?(\d{1,9})[:,]?(?:\s+|$)", re.IGNORECASE)
_SCORE = re.compile(r"(?:#?([0-9]{1,9}),? )?(?:game )?#?([0-9]{1,9})[:,]? (\S+)")
_DISPLAY_NAME = re.compile(r"[^,;<>@\s][^,;<>@]{0,80}<([^<>\s]{1,300})>")
_MARKS = "*_`\"'“”‘’"
_NARROWEST_WRAP, _WIDEST_WRAP = 72, 78


class Numbered(NamedTuple):
    number: int | None  # the tournament's
    rest: str

    def __str__(self) -> str:
        return f"{'' if self.number is None else self.number} {self.rest}".strip()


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


def _read_number(text: str) -> str | None:
    found = numbered(text)
    return None if found.rest else str(found)


def _read_climb(text: str) -> str | None:
    """A name needs the number before it, or "Climb higher" would be a command."""
    found = numbered(text)
    return None if " " in found.rest or (found.rest and found.number is None) else str(found)


def _gather(lines: Iterator[str]) -> tuple[str, int]:
    """The command as it was typed, with its verb."""
    first, *below = lines
    taken = [first.strip(_MARKS + " ") if first[0] in _MARKS else first]
    action = "".join(fold(taken[0]).lower().split()[1:2])
    for line in below:
        if not (action == "say" or _continues(action, taken, line)):
            break
        taken.append(line)
    return " ".join(" ".join(taken).split()), len(taken)


def _continues(action: str, taken: list[str], line: str) -> bool:
    word, above = "".join(line.split()[:1]), taken[-1]
    if action not in ("new", "invite") or word.lower() in commands.VERBS:
        return False
    if len(above) <= _WIDEST_WRAP and len(above) + 1 + len(word) > _NARROWEST_WRAP:
        return True
    if action == "invite":
        return "@" in line or above.endswith(",") or not numbered(" ".join(" ".join(taken).split()[2:])).rest
    return not "".join(plans.NAMED.split(" ".join(taken), maxsplit=1)[1:])


def _read_tournament(text: str) -> str | None:
    verb, action, rest = [*text.split(" ", 2), "", ""][:3]
    action, found = fold(action).lower().rstrip(":,.!"), numbered(rest)
    plain = numbered(rest.rstrip(".!。"))
    # "Tournament start is on Monday" is a sentence. With a number or in lower case, it is meant as a command.
    is_meant = verb.islower() or found.number is not None
    match action:
        case "new":
            return f"new {plans.written(plans.read_plan(rest))}"
        case "start" | "cancel" | "join" | "leave" if not plain.rest:
            return f"{action} {plain}".strip()
        case "invite" if is_meant or "@" in rest:
            return f"invite {Numbered(plain.number, ' '.join(read_invited(plain.rest)))}"
        case "say" if is_meant:
            return f"say {Numbered(found.number, read_words(found.rest))}"
        case "score" if is_meant:
            number, game_id, result = read_score(rest.rstrip(".!。"))
            return f"score {Numbered(number, f'{game_id} {result}')}"
        case "start" | "cancel" if is_meant:
            raise BadInput(
                msg('Give only the tournament\'s number, as in "{verb} 3".', verb=f"tournament {action}")
            )
    return None


VERBS = [
    Verb("tournaments", msg("Lists the tournaments that are open or running."), Needs.NOTHING, changes=False),
    Verb("join", msg("Enters you in a tournament."), Needs.KEY, msg("join NUMBER"), _read_number),
    Verb(
        "leave",
        msg("Withdraws you from a tournament. You lose the games that you have left in it."),
        Needs.KEY,
        msg("leave NUMBER"),
        _read_number,
    ),
    Verb(
        "standings",
        msg("Sends a tournament's table."),
        Needs.NOTHING,
        msg("standings [NUMBER]"),
        _read_number,
        changes=False,
        stage=Stage.LAST,
    ),
    Verb(
        "climb",
        msg("On a ladder, starts a game against someone up to three places above you."),
        Needs.KEY,
        msg("climb NUMBER [WHO]"),
        _read_climb,
        keeps_letters=True,
    ),
    Verb(
        "tournament",
        msg("Makes or runs a tournament, as its organiser."),
        Needs.KEY,
        msg("tournament new FORMAT GAME [OPTIONS] named NAME"),
        _read_tournament,
        gather=_gather,
        details=msg(
            "The format is {formats}, and the options are {options}. "
            'You then have "tournament invite NUMBER WHO", "tournament start NUMBER", '
            '"tournament say NUMBER TEXT", "tournament score NUMBER GAME RESULT" and '
            '"tournament cancel NUMBER".',
            formats=one_of(each.value for each in Format),
            options=plans.OPTIONS,
        ),
    ),
]
