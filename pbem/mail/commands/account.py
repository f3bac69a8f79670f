"""The commands about a player's own account, and the mail that it gets."""

import re

from notation.messages import msg
from pbem.mail.commands.verb import Needs, Verb
from pbem.play.people.accounts import checked_address
from pbem.play.people.confirmations import JOIN_ACCOUNT
from pbem.play.refusals import BadInput
from pbem.play.time.vacations import DAYS_A_YEAR

_SPAN_OF_TIME = re.compile(r"[0-9]|day|week|month|fortnight|till?\b|^on$|^end$", re.IGNORECASE)


def _read_name(text: str) -> str | None:
    words = text.split()
    if not words:
        raise BadInput(msg('After "name", give the name that you want.'))
    is_a_name = len(words) == 1 or (len(words) < 4 and not any(word.islower() for word in words))
    return text if is_a_name else None


def _read_days(text: str) -> str | None:
    match = re.fullmatch(r"(off)|(?:for )?([0-9]{1,4}) ?(?:d|days?)?", text.lower())
    if match and (match[1] or int(match[2])):
        return match[1] or str(int(match[2]))
    if not text or (len(text.split()) < 6 and _SPAN_OF_TIME.search(text)):
        raise BadInput(
            msg('Give a vacation in whole days, as in "vacation 7", or end it with "vacation off".')
        )
    return None


def _read_account(text: str) -> str | None:
    if text.lower() in ("my account", "the account", "acount", "accont", "me"):
        raise BadInput(msg('To delete your account, write only "delete account".'))
    return "account" if text.lower() == "account" else None


def _read_address(text: str) -> str | None:
    match = re.fullmatch(r"(add|remove)\b ?<?(.*?)>?", text, re.IGNORECASE)
    return match and f"{match[1].lower()} {checked_address(match[2])}"


def _read_who(text: str) -> str | None:
    if " " in text or re.fullmatch(
        r"[A-Za-z]?[0-9]+\w?,?|[A-Za-z],?", text
    ):  # "Block C4" is a street address
        return None
    return checked_address(text.strip("<>")) if "@" in text else text


# The new address's half of `address add`. It cannot be typed, only confirmed.
JOIN = Verb(JOIN_ACCOUNT, None, Needs.FRESH_YES)
DELETE = Verb(
    "delete",
    msg("Resigns your games, and erases your name and addresses."),
    Needs.FRESH_YES,
    msg("delete account"),
    _read_account,
)
STOP = Verb("stop", msg("Ends all mail to you, after one last that lists your games."), Needs.KEY)
START = Verb("start", msg("Brings mail back."), Needs.KEY)
VERBS = [
    Verb(
        "name",
        msg("Changes your public name."),
        Needs.KEY,
        msg("name NAME"),
        _read_name,
        is_common_word=True,
        keeps_letters=True,
    ),
    Verb(
        "address",
        msg("Changes the addresses that you may write from."),
        Needs.FRESH_YES,
        msg("address add|remove ADDRESS"),
        _read_address,
        continues=lambda arguments, line: arguments.lower() in ("add", "remove"),
        keeps_letters=True,
    ),
    Verb(
        "vacation",
        msg("Stops your clocks, for up to {most} days a year. A turn ends it.", most=DAYS_A_YEAR),
        Needs.KEY,
        msg("vacation DAYS|off"),
        _read_days,
    ),
    Verb(
        "block",
        msg("Refuses invitations and messages from a player or an address."),
        Needs.KEY,
        msg("block WHO"),
        _read_who,
        keeps_letters=True,
    ),
    Verb("unblock", msg("Allows them again."), Needs.KEY, msg("unblock WHO"), _read_who, keeps_letters=True),
    STOP,
    START,
    DELETE,
]
