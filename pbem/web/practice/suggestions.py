"""What a newcomer could write next, so that the demo can be played with taps alone."""

import notation
from pbem.web.practice.mail_client import PLAYERS, ReceivedMail

# By the kind of the mail that is answered.
_REPLIES = {
    "confirm": ["yes", "no"],
    "invite": ["accept", "decline", "rules"],
    "turn": ["moves", "undo", "draw", "resign"],
    "receipt": ["status", "undo", "draw", "resign"],
    "finished": ["rematch"],
    "puzzle": ["hint", "moves"],
}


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


def for_reply(mail: ReceivedMail) -> list[str]:
    usual = _REPLIES["turn"] if "x-pbem-game" in mail.headers else ["games"]
    return [*_REPLIES.get(mail.headers.get("x-pbem-kind", ""), usual), "help"]
