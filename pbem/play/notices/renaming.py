"""Rewrites the notices in the outbox when a player's name changes, or their account is deleted.

It works on the stored JSON, so that it covers every feature's events. For that an event must keep a player's
name in one of `_NAME_FIELDS`, and a player's own words in `pieces`.
"""

import json
from typing import Any

import sqlalchemy as sa

from pbem.play.accounts.players import ANONYMOUS, Player
from pbem.play.queues.outbox import OUTBOX, State

_NAME_FIELDS = {"name", "own_name", "opponent", "challenger", "joining", "winners", "white", "black"}
_IS_UNSENT = OUTBOX.c.state.in_([State.WAITING, State.HELD, State.FAILED])
_CONTENT = ("events", "refusal", "view", "invitation", "question", "parts", "commands")

Stored = dict[str, Any]


def rename(db: sa.Connection, player: Player, name: str) -> None:
    """Puts a player's new name in the mail that has not been sent."""
    for number, notice in _notices(db, _IS_UNSENT & _mentions(player)):
        db.execute(OUTBOX.update().filter_by(id=number).values(notice=_renamed(notice, player, name)))


def erase(db: sa.Connection, player: Player, about_them: sa.ColumnElement[bool]) -> None:
    """Takes a player's name, words and invitations out of other people's mail, and keeps the other news.

    `about_them` selects the mail about their games and invitations. Mail that was sent is covered too, since
    a bounce sends it again.
    """
    others = (_IS_UNSENT | OUTBOX.c.game_id.is_(None)) & _mentions(player)
    for number, notice in _notices(db, about_them | others):
        if kept := _without_their_words(notice, player):
            db.execute(OUTBOX.update().filter_by(id=number).values(notice=_renamed(kept, player, ANONYMOUS)))
        else:
            db.execute(OUTBOX.delete().filter_by(id=number))


def _mentions(player: Player) -> sa.ColumnElement[bool]:
    return sa.cast(OUTBOX.c.notice, sa.Text).contains(json.dumps(player.name), autoescape=True)


def _notices(db: sa.Connection, which: sa.ColumnElement[bool]) -> list[tuple[int, Stored]]:
    found = sa.select(OUTBOX.c.id, OUTBOX.c.notice).where(which).order_by(OUTBOX.c.id).with_for_update()
    return [(row.id, row.notice) for row in db.execute(found)]


def _renamed(stored: Any, player: Player, name: str, field: str = "") -> Any:
    """Returns a stored value, which is kept under `field`, with a player's name replaced all through it."""
    if isinstance(stored, list):
        return [_renamed(each, player, name, field) for each in stored]
    if not isinstance(stored, dict):
        return name if field in _NAME_FIELDS and stored == player.name else stored
    renamed = {key: _renamed(each, player, name, key) for key, each in stored.items()}
    if _is_player(stored, player):  # by number, as the name may be an earlier one
        renamed["name"] = name
    if name == ANONYMOUS and any(_is_player(stored.get(side), player) for side in ("white", "black")):
        renamed["subject_names"] = []
    return renamed


def _without_their_words(notice: Stored, player: Player) -> Stored | None:
    """Returns a notice without what a player said or offered to play, or None if it had nothing else."""
    game = (notice.get("view") or {}).get("game")

    def is_their_talk(event: Stored) -> bool:
        if "pieces" in event and game and "side" in event:
            return _is_player(game["black" if event["side"] else "white"], player)
        return "pieces" in event and event.get("name") == player.name

    kept = notice | {
        "events": [each for each in notice.get("events", ()) if not is_their_talk(each)],
        "parts": [each for part in notice.get("parts", ()) if (each := _without_their_words(part, player))],
    }
    if _is_player((notice.get("invitation") or {}).get("challenger"), player):
        kept["invitation"] = None
    return kept if any(map(kept.get, _CONTENT)) else None


def _is_player(stored: Any, player: Player) -> bool:
    return isinstance(stored, dict) and "is_program" in stored and stored["id"] == player.id
