"""Accounts: a public name and confirmed addresses."""

import re
import unicodedata
from datetime import datetime
from itertools import count

from pbem.play.refusal import Refusal
from pbem.store import Connection, keys, players
from pbem.store.players import Player

_LONGEST_NAME = 24
_RESERVED = re.compile(r"bot|pbem|player\d*", re.IGNORECASE)


def for_address(db: Connection, address: str, display_name: str, now: datetime) -> Player:
    """The player with a confirmed address. The account is made if there is none."""
    player = players.by_address(db, address)
    if player is None:
        player = players.add(db, _free_name(db, tidy_name(display_name)), now)
        players.add_address(db, player, address, now)
    return player


def tidy_name(display_name: str) -> str:
    """One word that fits a command and a URL and cannot carry a link. Empty if nothing usable is left."""
    if "@" in (text := unicodedata.normalize("NFKC", display_name[:200])):
        return ""
    text = re.sub(r"['’]", "", text)
    words = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in text).split()
    name = "-".join(words)[:_LONGEST_NAME].rstrip("-")
    return name if any(map(str.isalpha, name)) and not _RESERVED.fullmatch(name) else ""


def _free_name(db: Connection, name: str) -> str:
    if name and players.by_name(db, name) is None:
        return name
    numbered = (f"{name or 'player'}{number}" for number in count(2 if name else players.highest_id(db) + 1))
    return next(candidate for candidate in numbered if players.by_name(db, candidate) is None)


def owns(db: Connection, player: Player, address: str) -> bool:
    return players.by_address(db, address) == player


def add_address(db: Connection, player: Player, address: str, now: datetime) -> None:
    if players.by_address(db, address):
        raise Refusal("This address already belongs to an account, so it cannot be added to one.")
    players.add_address(db, player, address, now)


def remove_address(db: Connection, player: Player, address: str) -> None:
    if not owns(db, player, address):
        raise Refusal(f"{address} is not one of your addresses.")
    if len(players.addresses_of(db, player)) == 1:
        raise Refusal(f"{address} is your only address. Add another before you remove it.")
    keys.bind_to_player(db, address, player.id)  # so that they die with the address, as the others do
    players.remove_address(db, address)
