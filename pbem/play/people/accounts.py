"""Accounts: a public name and confirmed addresses."""

import re
import unicodedata
from datetime import datetime
from itertools import count

import notation
from pbem.addresses import is_same_mailbox, valid_address
from pbem.play.club import MembersOnly
from pbem.play.refusals import AddressFault, BadAddress, BadName, NameTaken, NoSuchPlayer
from pbem.store import Connection, hold_lock
from pbem.store.mail import erasure, keys, mailboxes
from pbem.store.play import members, players
from pbem.store.play.players import ANONYMOUS, Player

BOT_NAME = "bot"
LONGEST_NAME = 24
_RESERVED = re.compile("|".join([BOT_NAME, ANONYMOUS, "pbem", r"player\d*", *notation.GAMES]), re.IGNORECASE)


def for_address(
    db: Connection, address: str, display_name: str, now: datetime, members_only: bool = False
) -> Player:
    """The player with a confirmed address. If there is none, this is the one place that makes an account."""
    player = players.by_address(db, address)
    if player is None:
        hold_lock(db, "names")
        invited = members.invited(db, address)
        if members_only and invited is None:
            raise MembersOnly
        name = (invited and invited.name) or tidy_name(display_name)
        player = members.former(db, address) or players.add(db, _free_name(db, name), now)
        add_address(db, player, address, now)
    return player


def is_member(db: Connection, address: str) -> bool:
    """Whether it has an account, or the operator's invitation to make one."""
    return bool(players.by_address(db, address) or members.invited(db, address))


def admit(db: Connection, address: str, now: datetime) -> None:
    """For the operator: let an address make an account, also where only members may."""
    if not is_member(db, address):
        members.invite(db, members.Invited(address, "", now))


def tidy_name(display_name: str) -> str:
    """One word that fits a command and a URL and cannot carry a link. Empty if nothing usable is left."""
    if "@" in (text := unicodedata.normalize("NFKC", display_name[:200])):
        return ""
    text = re.sub(r"['’]", "", text)
    words = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in text).split()
    name = "-".join(words)[:LONGEST_NAME].rstrip("-")
    return name if any(map(str.isalpha, name)) and not _RESERVED.fullmatch(name) else ""


def _free_name(db: Connection, name: str) -> str:
    if name and players.by_name(db, name) is None:
        return name
    numbered = (f"{name or 'player'}{number}" for number in count(2 if name else players.count(db) + 1))
    return next(candidate for candidate in numbered if players.by_name(db, candidate) is None)


def rename(db: Connection, player: Player, wanted: str) -> str:
    name = tidy_name(wanted)
    if name != "-".join(unicodedata.normalize("NFKC", wanted).split()):
        raise BadName(name)
    hold_lock(db, "names")
    if players.by_name(db, name) not in (None, player):
        raise NameTaken(name)
    players.rename(db, player, name)
    return name


def find(db: Connection, who: str) -> Player:
    """A person, by name or by address."""
    player = players.by_address(db, checked_address(who)) if "@" in who else players.by_name(db, who)
    if player is None or player.is_program:
        raise NoSuchPlayer(who)
    return player


def checked_address(text: str) -> str:
    address = valid_address(text)
    if address is None:
        raise BadAddress(text)
    return address


def require_mailable(db: Connection, address: str, servers_own: str) -> None:
    """Refuse a typed address that cannot be a person's. A local domain must be ours, or a player's."""
    if is_same_mailbox(address, servers_own):
        raise BadAddress(address, AddressFault.SERVERS_OWN)
    is_local = address.rpartition("@")[2] == servers_own.rpartition("@")[2]
    if not (is_local or valid_address(address, is_public=True) or players.by_address(db, address)):
        raise BadAddress(address)


def forget_address(db: Connection, address: str) -> None:
    """After a deleted account's last mail, unless its owner has come back already."""
    if players.by_address(db, address) is None:
        erasure.erase_address(db, address)


def owns(db: Connection, player: Player, address: str) -> bool:
    return players.by_address(db, address) == player


def add_address(db: Connection, player: Player, address: str, now: datetime) -> None:
    if players.by_address(db, address):
        raise BadAddress(address, AddressFault.TAKEN)
    players.add_address(db, player, address, now)
    members.uninvite(db, address)
    members.forget_former(db, player)


def remove_address(db: Connection, player: Player, address: str) -> None:
    if not owns(db, player, address):
        raise BadAddress(address, AddressFault.NOT_YOURS)
    if len(players.addresses_of(db, player)) == 1:
        raise BadAddress(address, AddressFault.LAST)
    address = mailboxes.get(db, address).address
    keys.bind_to_player(db, address, player.id)  # so that they die with the address, as the others do
    players.remove_address(db, address)
