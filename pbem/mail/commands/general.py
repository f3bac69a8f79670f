"""The commands that explain, confirm, or keep track of games."""

import re

import notation
from notation.messages import msg
from notation.typed import closest_spelling
from pbem.mail.commands.verb import Needs, Verb
from pbem.play.refusals import BadInput


def _read_game(text: str) -> str | None:
    if len(text.split()) > 1:
        return None
    try:
        return text and notation.find_game(text).name
    except notation.UnknownGameError as error:
        if not closest_spelling(text.lower(), notation.GAMES, 0.6):
            return None  # such as "Rules apply"
        raise BadInput(error.message) from None


def _read_number(text: str) -> str | None:
    match = re.fullmatch(r"(?:(?:game )?#?([0-9]{1,9}))?", text, re.IGNORECASE)
    return match and (match[1] or "")


YES = Verb("yes", msg("Confirms what a mail asks you to confirm."), Needs.NOTHING, changes=False)
NO = Verb("no", None, Needs.NOTHING, changes=False)
VERBS = [
    Verb(
        "games",
        msg("Lists your games with their deadlines, and sends again those that wait for you."),
        Needs.KEY,
        changes=False,
    ),
    Verb(
        "export",
        msg("Sends one record, or all of yours."),
        Needs.KEY,
        msg("export [NUMBER]"),
        _read_number,
        changes=False,
    ),
    Verb(
        "watch", msg("Sends you each turn of someone's game."), Needs.KEY, msg("watch NUMBER"), _read_number
    ),
    Verb("unwatch", msg("Ends that."), Needs.KEY, msg("unwatch NUMBER"), _read_number),
    Verb("help", msg("Sends this list."), Needs.NOTHING, changes=False),
    Verb(
        "rules",
        msg("Sends a game's rules and notation."),
        Needs.NOTHING,
        msg("rules GAME"),
        _read_game,
        changes=False,
    ),
    YES,
    NO,
]
