"""Signed tokens that identify a mail of ours without revealing its key, for bounces and for links."""

import base64
import hmac
import re

from pbem.db import Connection
from pbem.play.accounts import mailboxes
from pbem.play.queues import keys
from pbem.play.queues.keys import Key, Scope

BOUNCE, UNSUBSCRIBE = "b", "u"
_PROOF_LENGTH = 15  # 75 bits, and the whole is no longer than a key
_LINK_PROOF_LENGTH = 25  # 125 bits, and too short to be taken for a key
_MOST_CANDIDATES = 10


# Of a link that can play: the key's number, the game's, and the proof.
LINK_PATTERN = rf"p([0-9]{{1,9}})-([0-9]{{1,9}})-[a-z2-7]{{{_LINK_PROOF_LENGTH}}}"


def _proof(secret: str, purpose: str) -> str:
    return base64.b32encode(hmac.digest(secret.encode(), purpose.encode(), "sha256")).decode().lower()


def make(purpose: str, key: Key) -> str:
    return f"{purpose}{key.id}-{_proof(key.secret, purpose)[:_PROOF_LENGTH]}"


def find(db: Connection, purpose: str, text: str) -> Key | None:
    """Searches a text for a valid token with that purpose, and returns the key of the token's mail."""
    candidates = re.findall(rf"({purpose}([0-9]{{1,9}})-[a-z2-7]{{{_PROOF_LENGTH}}})", text.lower())
    for token, key_id in candidates[:_MOST_CANDIDATES]:
        key = keys.find(db, int(key_id))
        if key and hmac.compare_digest(token, make(purpose, key)):
            return key
    return None


def for_link(key: Key, game_id: int) -> str | None:
    """Returns the token with which a mail's link can play in one game, or None if it may not.

    The token cannot be worked out from the mail's key.
    """
    if key.link_secret is None or key.scope.of_game(game_id) is None:
        return None
    return f"p{key.id}-{game_id}-{_proof(key.link_secret, str(game_id))[:_LINK_PROOF_LENGTH]}"


def find_link(db: Connection, token: str) -> tuple[Key, Scope] | None:
    """Returns the key of a link token's mail and what the token may act on, or None if it is not valid."""
    parts = re.fullmatch(LINK_PATTERN, token)
    found = keys.find(db, int(parts[1])) if parts else None
    key = next(iter(keys.find_live(db, [found.secret])), None) if found else None
    if not (parts and key and hmac.compare_digest(token, for_link(key, int(parts[2])) or "")):
        return None
    scope = key.scope.of_game(int(parts[2]))
    return (key, scope) if scope and mailboxes.get(db, key.address).wants_links else None
