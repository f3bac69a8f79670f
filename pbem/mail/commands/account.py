"""Commands about a player's own account."""

import re

from notation.prose import shortened
from pbem.addresses import is_same_mailbox, valid_address
from pbem.mail.commands.verb import Needs, Verb
from pbem.mail.exchange import Exchange
from pbem.play import accounts, confirmations, news, notices, quotas
from pbem.play.refusal import Refusal
from pbem.store import players, requests
from pbem.store.keys import Scope


def _games(exchange: Exchange, _: str) -> None:
    notice, tables = exchange.notice, news.running_games(exchange.db, exchange.player)
    notice.subject = "Your games"
    notice.tables += tables
    again = "Each game that waits for your turn comes again in a mail of its own."
    notice.paragraphs.append(again if tables else "You have no running game.")
    if not exchange.sender.is_muted:
        news.resend_turns(exchange.db, exchange.player, exchange.now)


def _read_address(text: str) -> str | None:
    match = re.fullmatch(r"(add|remove)\b ?<?(.*?)>?", text, re.IGNORECASE)
    if not match:
        return None
    address = valid_address(match[2])
    if address is None:
        raise Refusal(f"{shortened(match[2]) or 'An empty text'} is not an address that mail can be sent to.")
    return f"{match[1].lower()} {address}"


def _address(exchange: Exchange, text: str) -> None:
    action, address = text.split()
    player = exchange.player
    exchange.notice.subject = "Your addresses"
    if action == "remove":
        accounts.remove_address(exchange.db, player, address)
        exchange.notice.paragraphs.append(f"{address} is no longer one of your addresses.")
        return
    if accounts.owns(exchange.db, player, address) or is_same_mailbox(address, exchange.sender.own_address):
        raise Refusal(f"{address} is already yours, or is this server's own.")
    shown = [("Command", f"address add {address}"), ("Player", player.name)]
    request = requests.add(exchange.db, [(JOIN.name, str(player.id))], shown, Scope(), "", exchange.now)
    asked = f"The player {player.name} asks to play from this address too."
    quotas.take_new_address(exchange.db, player, exchange.now)
    if not notices.queue(exchange.db, address, *confirmations.ask(request, asked), exchange.now):
        raise Refusal(f"No mail can be sent to {address} at present.")
    exchange.notice.paragraphs.append(f"One step is left: answer the mail that is on its way to {address}.")


def _join(exchange: Exchange, player_id: str) -> str:
    player, address = players.get(exchange.db, int(player_id)), exchange.sender.address
    accounts.add_address(exchange.db, player, address, exchange.now)
    exchange.notice.subject = "Your addresses"
    exchange.notice.paragraphs.append(
        f"You can now play as {player.name} from this address. "
        "Mail goes to the address that you last wrote from."
    )
    return f"address add {address}"


# The new address's half of `address add`. It cannot be typed, only confirmed.
JOIN = Verb("join account", "", "", Needs.FRESH_YES, _join)
VERBS = [
    Verb(
        "games",
        "games",
        "Lists your games, and sends again those that wait for you.",
        Needs.KEY,
        _games,
        changes=False,
    ),
    Verb(
        "address",
        "address add|remove ADDRESS",
        "Changes the addresses that you may write from.",
        Needs.FRESH_YES,
        _address,
        _read_address,
        continues=lambda arguments, line: arguments.lower() in ("add", "remove"),
    ),
]
