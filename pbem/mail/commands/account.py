"""The commands about a player's own account, and the mail that it gets."""

import re
from typing import NamedTuple

from notation.messages import msg
from pbem.mail.commands.verb import Command, Needs, Occasion, Purpose, Risk, Tip, Trait, Verb, simply
from pbem.play.accounts import accounts
from pbem.play.accounts.accounts import checked_address
from pbem.play.actions import account, delivery, playing
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.clocks.vacations import VACATION_DAYS_A_YEAR
from pbem.play.events import BadInput
from pbem.play.notices import requests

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


def vacation_days(command: Command) -> int:
    """Returns how many days away a command asks for, which is 0 unless it starts a vacation."""
    return int(command.arguments) if command.verb is VACATION and command.arguments != "off" else 0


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
    lambda work, command: playing.take_vacation(work, vacation_days(command)),
    msg("vacation DAYS|off"),
    _read_days,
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
