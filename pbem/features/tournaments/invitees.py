"""Stores who is invited to which tournament, and whose invitation has yet to be mailed.

An invitation is stored under the name or the address that was typed, whoever owns that address. So no answer
to a later one can show that the two are the same person.
"""

import unicodedata
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

import sqlalchemy as sa

from pbem.addresses import mailbox_of
from pbem.db.columns import metadata, required
from pbem.db.dialects import Upsert
from pbem.play.accounts.players import ADDRESSES, PLAYERS, Player, addresses_of, by_address

INVITEES = sa.Table(
    "invitees",
    metadata,
    sa.Column("tournament_id", sa.ForeignKey("tournaments.id"), primary_key=True),
    sa.Column("who", sa.Text, primary_key=True, index=True),  # a folded address, or a player's number
    sa.Column("address", sa.Text),  # as it was typed
    sa.Column("sender", sa.Text),  # while its mail has yet to be queued
    required("is_told", sa.Boolean, server_default=sa.true()),  # they have had a mail, or need none
)


class Sender(StrEnum):
    ORGANISER = "organiser"
    OPERATOR = "operator"


class Invitee(NamedTuple):
    who: str
    address: str | None = None
    sender: str | None = None
    is_told: bool = False


_OF_TOURNAMENT = sa.select(*INVITEES.c[Invitee._fields]).filter_by(tournament_id=sa.bindparam("number"))
_WAITING = _OF_TOURNAMENT.where(INVITEES.c.sender.is_not(None)).limit(sa.bindparam("most"))
_PUT = Upsert(INVITEES, sets=Invitee._fields[1:])


def key_of(who: Player | str) -> str:
    """Returns the text under which an invitation of a player or an address is stored."""
    return str(who.id) if isinstance(who, Player) else mailbox_of(who)


def _keys_of(db: sa.Connection, who: Player | str) -> list[str]:
    """Returns every text under which someone's invitations may be stored."""
    player = who if isinstance(who, Player) else by_address(db, who)
    return [key_of(player), *map(key_of, addresses_of(db, player))] if player else [key_of(who)]


def find_players(db: sa.Connection, names: Collection[str]) -> dict[str, Player]:
    """Returns the players who have these names and an address, by the name as it was given."""
    folded = {name: unicodedata.normalize("NFKC", name).casefold() for name in names}
    query = sa.select(*PLAYERS.c["folded_name", "id", "name"]).join(ADDRESSES)
    rows = db.execute(query.where(PLAYERS.c.folded_name.in_(folded.values())))
    found = {row.folded_name: Player(row.id, row.name) for row in rows}
    return {name: found[key] for name, key in folded.items() if key in found}


def of(db: sa.Connection, tournament_id: int) -> dict[str, Invitee]:
    """Returns a tournament's invitations by their keys."""
    return {row.who: Invitee(*row) for row in db.execute(_OF_TOURNAMENT, {"number": tournament_id})}


def waiting(db: sa.Connection, tournament_id: int, most: int) -> list[Invitee]:
    """Returns some of a tournament's invitations that have yet to be mailed."""
    return [Invitee(*row) for row in db.execute(_WAITING, {"number": tournament_id, "most": most})]


def put(db: sa.Connection, tournament_id: int, changed: Iterable[Invitee]) -> None:
    """Stores new or changed invitations to a tournament."""
    _PUT.run(db, *({"tournament_id": tournament_id} | each._asdict() for each in changed))


def tournaments_of(db: sa.Connection, who: Player | str, only_told: bool = False) -> list[int]:
    """Returns the numbers of the tournaments that someone is invited to, which they can still join."""
    query = sa.select(INVITEES.c.tournament_id).where(INVITEES.c.who.in_(_keys_of(db, who)))
    return sorted(set(db.scalars(query.where(INVITEES.c.is_told) if only_told else query)))


def forget(db: sa.Connection, player: Player) -> None:
    """Deletes all of a player's invitations to tournaments."""
    db.execute(INVITEES.delete().where(INVITEES.c.who.in_(_keys_of(db, player))))


def drop_all(db: sa.Connection, tournament_id: int) -> None:
    db.execute(INVITEES.delete().filter_by(tournament_id=tournament_id))


def copy_players(db: sa.Connection, source_id: int, target_id: int) -> None:
    """Copies one tournament's invitations of players to another.

    Bare addresses are left out, or they would be kept for as long as a tournament repeats.
    """
    invited = sa.select(sa.literal(target_id), INVITEES.c.who).where(
        INVITEES.c.tournament_id == source_id, ~INVITEES.c.who.contains("@")
    )
    db.execute(INVITEES.insert().from_select(["tournament_id", "who"], invited))
