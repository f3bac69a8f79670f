"""What a newcomer could do next, so that the demo can be played with taps alone."""

import re

import notation
from notation import Side
from pbem.store import Connection
from pbem.store.mail import keys, requests
from pbem.store.mail.keys import Key
from pbem.store.play import games
from pbem.web.practice.mail_client import PLAYERS, ReceivedMail

_COMPOSER_LINK = re.compile(r"/games/\d+/move\?\S+")


def for_new_mail(player: str) -> list[str]:
    """The bot comes first, as it answers at once."""
    first_game = next(iter(notation.GAMES))
    others = [address for name, address in PLAYERS.items() if name != player]
    return [
        *(f"challenge bot {game}" for game in notation.GAMES),
        *(f"challenge {address} {first_game}" for address in others),
        f"learn {first_game}",
        f"puzzle {first_game}",
        "help",
    ]


def board_link(mail: ReceivedMail) -> str | None:
    """Where the mail's own button leads. On a phone, that button is two screens down."""
    found = _COMPOSER_LINK.findall(mail.text())
    return found[0] if len(found) == 1 else None


def for_reply(db: Connection, mail: ReceivedMail) -> list[str]:
    if mail.headers.get("x-pbem-kind") == "invite":
        return ["accept", "decline", "rules", "help"]
    live = keys.find_live(db, [mail.key])
    return [*(_replies(db, live[0]) if live else ["games"]), "help"]


def _replies(db: Connection, key: Key) -> list[str]:
    scope = key.scope
    if scope.request_id and (request := requests.get(db, scope.request_id)).is_open:
        count = len(request.readings)
        return ["yes", "no"] if count == 1 else [*map(str, range(1, count + 1)), "no"]
    if scope.exercise_id:
        return ["hint", "moves"]
    game = games.get(db, scope.game_id) if scope.game_id and scope.revision is not None else None
    if game is None:
        return ["games"]
    if not game.is_running:
        return ["rematch"]
    side = Side(game.black.id == key.player_id)
    if game.offer_for(side):
        return ["accept", "decline"]
    return ["moves" if game.position.side is side else "status", "resign", "draw", "undo"]
