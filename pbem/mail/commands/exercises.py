"""The commands for puzzles and lessons."""

import re

import notation
from notation.messages import msg
from notation.typed import closest_spelling
from pbem.mail.commands.verb import Needs, Stage, Verb
from pbem.play.refusals import BadInput

_ARGUMENTS = re.compile(r"(?:([^\W\d]+!?) ?)?(?:#?([0-9]{1,9}))?")


def _read(text: str) -> str | None:
    """A game, a number, both or neither."""
    match = _ARGUMENTS.fullmatch(text)
    if match is None:
        return None
    name, number = match.groups("")
    try:
        return f"{name and notation.find_game(name).name} {number}".strip()
    except notation.UnknownGameError as error:
        if not closest_spelling(name.lower(), notation.GAMES, 0.7):
            return None  # such as "Learn more"
        raise BadInput(error.message) from None


def game_and_number(arguments: str) -> tuple[str | None, int | None]:
    words = arguments.split()
    number = int(words.pop()) if words and words[-1].isdigit() else None
    return next(iter(words), None), number


LEARN = Verb(
    "learn",
    msg("Teaches you a game in short lessons, from where you left off."),
    Needs.KEY,
    msg("learn GAME [NUMBER]"),
    _read,
    changes=False,
    is_common_word=True,
    stage=Stage.LAST,
)
PUZZLE = Verb(
    "puzzle",
    msg("Sends a position in which you can force a win."),
    Needs.KEY,
    msg("puzzle GAME [NUMBER]"),
    _read,
    changes=False,
    is_common_word=True,
    stage=Stage.LAST,
)
VERBS = [LEARN, PUZZLE]
