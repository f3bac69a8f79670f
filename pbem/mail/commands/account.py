"""The commands about a player's own account, and the mail that it gets."""

import re
from datetime import date
from typing import NamedTuple

from notation.messages import msg
from pbem.mail.commands.verb import Command, Needs, Occasion, Purpose, Risk, Tip, Trait, Verb, simply
from pbem.play.accounts import accounts
from pbem.play.accounts.accounts import checked_address
from pbem.play.actions import absence, account, delivery
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.clocks.vacations import VACATION_DAYS_A_YEAR
from pbem.play.events import BadInput
from pbem.play.notices import requests

_DATE = r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})"
_DATES = re.compile(rf"(?:from )?{_DATE} (?:to|until|-) {_DATE}", re.IGNORECASE)
_SPAN_OF_TIME = re.compile(r"[0-9]|day|week|month|fortnight|till?\b|^on$|^end$", re.IGNORECASE)


def _read_name(text: str) -> str | None:
    words = text.split()
    if not words:
        raise BadInput(msg('After "name", give the name that you want.'))
    is_a_name = len(words) == 1 or (len(words) < 4 and not any(word.islower() for word in words))
    return text if is_a_name else None


class Dates(NamedTuple):
    """The first and the last day of a vacation."""

    first: date
    last: date

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"


class BadDates(BadInput):
    """A refusal of two dates in their exact form that are no span of days."""


def _read_vacation(text: str) -> Dates | int | str | None:
    """Parses two dates, a number of days, or "off". Dates in words are left to `understanding`."""
    if match := _DATES.fullmatch(text):
        return _checked_dates(*map(int, match.groups()))
    match = re.fullmatch(r"(off)|(?:for )?([0-9]{1,4}) ?(?:d|days?)?", text.lower())
    if match and (match[1] or int(match[2])):
        return match[1] or int(match[2])
    if not text or (len(text.split()) < 6 and _SPAN_OF_TIME.search(text)):
        raise BadInput(
            msg('Give a vacation in whole days, as in "vacation 7", or end it with "vacation off".')
        )
    return None


def _checked_dates(*numbers: int) -> Dates:
    """Returns the dates for two runs of year, month and day. Raises `BadDates`."""
    try:
        dates = Dates(date(*numbers[:3]), date(*numbers[3:]))
    except ValueError:
        raise BadDates(msg("One of those dates does not exist. Write each as year, month and day.")) from None
    if dates.last < dates.first:
        raise BadDates(msg("The last day of a vacation cannot be before its first."))
    return dates


def _read_account(text: str) -> str | None:
    if text.lower() in ("my account", "the account", "acount", "accont", "me"):
        raise BadInput(msg('To delete your account, write only "delete account".'))
    return "account" if text.lower() == "account" else None


class AddressChange(NamedTuple):
    action: str  # `add` or `remove`
    address: str

    def __str__(self) -> str:
        return f"{self.action} {self.address}"


def _read_address(text: str) -> AddressChange | None:
    match = re.fullmatch(r"(add|remove)\b ?<?(.*?)>?", text, re.IGNORECASE)
    return match and AddressChange(match[1].lower(), checked_address(match[2]))


def _read_who(text: str) -> str | None:
    if " " in text or re.fullmatch(
        r"[A-Za-z]?[0-9]+\w?,?|[A-Za-z],?", text
    ):  # "Block C4" is a street address
        return None
    return checked_address(text.strip("<>")) if "@" in text else text


def _address(work: UnitOfWork, command: Command) -> None:
    action, address = command.value
    if action == "remove":
        account.remove_address(work, address)
    else:
        accounts.require_mailable(work.db, address, work.setup.address)
        account.invite_address(work, address)


def _join_account(work: UnitOfWork, command: Command) -> str:
    account.join(work, work.address, int(command.arguments))
    return f"address add {work.address}"


def _who(work: UnitOfWork, command: Command) -> str:
    """Returns whom a command names, or else the challenger whose invitation was answered."""
    invitation = None if work.game else work.invitation
    who = command.arguments or (invitation and invitation.challenger.name)
    if not who:
        raise BadInput(msg("Name a player or an address after the command."))
    return who


def _vacation(work: UnitOfWork, command: Command) -> None:
    match command.value:
        case Dates(first, last):
            absence.book(work, first, last)
        case int(days):
            absence.take(work, days)
        case _:
            absence.call_off(work)


def days_until_back(command: Command, today: date) -> int:
    """Returns in how many days the vacation that a command asks for is over, or 0 if it asks for none."""
    match command.value if command.verb is VACATION else None:
        case Dates(_, last):
            return (last - today).days + 2  # the last day ends up to a day later in the writer's zone
        case int(days):
            return days
    return 0


NAME = Verb(
    "name",
    msg("Changes your public name."),
    Needs.KEY,
    Risk.FINAL,
    lambda work, command: f"name {account.rename(work, command.arguments)}",
    msg("name NAME"),
    _read_name,
    Trait.COMMON_WORD | Trait.KEEPS_LETTERS,
)
ADDRESS = Verb(
    "address",
    msg("Changes the addresses that you may write from."),
    Needs.FRESH_YES,
    Risk.HIGH,
    _address,
    msg("address add|remove ADDRESS"),
    _read_address,
    Trait.KEEPS_LETTERS,
    continues=lambda arguments, line: arguments.lower() in ("add", "remove"),
)
# The new address's half of `address add`.
JOIN_ACCOUNT = Verb(requests.JOIN_ACCOUNT, None, Needs.FRESH_YES, Risk.HIGH, _join_account, is_typed=False)
VACATION = Verb(
    "vacation",
    msg("Stops your clocks, for up to {most} days a year. A turn ends it.", most=VACATION_DAYS_A_YEAR),
    Needs.KEY,
    Risk.HIGH,
    _vacation,
    msg("vacation DAYS|FIRST to LAST|off"),
    _read_vacation,
    details=msg(
        'To book days ahead, give the first and the last, as in "vacation 2027-05-10 to 2027-05-20".'
    ),
    tip=Tip(Purpose.REST, msg('"vacation 7" stops your clocks for a week, and "stop" ends all mail.')),
)
BLOCK = Verb(
    "block",
    msg("Refuses invitations and messages from a player or an address."),
    Needs.KEY,
    Risk.FINAL,
    lambda work, command: f"block {account.block(work, _who(work, command))}",
    msg("block WHO"),
    _read_who,
    Trait.KEEPS_LETTERS | Trait.TAKES_A_PERSON | Trait.PRIVATE,
    fits=[Occasion.INVITATION],
)
UNBLOCK = Verb(
    "unblock",
    msg("Allows them again."),
    Needs.KEY,
    Risk.LOW,
    lambda work, command: f"unblock {account.unblock(work, _who(work, command))}",
    msg("unblock WHO"),
    _read_who,
    Trait.KEEPS_LETTERS | Trait.TAKES_A_PERSON,
)
STOP = Verb(
    "stop",
    msg("Ends all mail to you, after one last that lists your games."),
    Needs.KEY,
    Risk.FINAL,
    lambda work, _: delivery.stop_mail(work, work.address),
)
START = Verb(
    "start",
    msg("Brings mail back."),
    Needs.KEY,
    Risk.LOW,
    lambda work, _: delivery.start_mail(work, work.address),
    traits=Trait.DESPITE_STOP,
)
DELETE = Verb(
    "delete",
    msg("Resigns your games, and erases your name and addresses."),
    Needs.FRESH_YES,
    Risk.HIGH,
    simply(account.delete),
    msg("delete account"),
    _read_account,
    Trait.DESPITE_STOP,
)
VERBS = [NAME, ADDRESS, JOIN_ACCOUNT, VACATION, BLOCK, UNBLOCK, STOP, START, DELETE]
