"""Tournaments, and who is invited to them. `pairings` has their players and games."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

import sqlalchemy as sa

from pbem.addresses import mailbox_of
from pbem.store.db.dialects import Upsert, hold_lock
from pbem.store.db.tables import players, ratings
from pbem.store.db.tables.tournaments import entries, invitees, tournaments
from pbem.store.play.invitations import Terms
from pbem.store.play.players import Player, addresses_of, by_address

DEFAULT_AT_ONCE = 4
DEFAULT_DAYS = 365


class Format(StrEnum):
    ROUND_ROBIN = "round-robin"
    DOUBLE_ROUND_ROBIN = "double-round-robin"
    LADDER = "ladder"


class Status(StrEnum):
    OPEN = "open"
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"


UNDER_WAY = (Status.OPEN, Status.RUNNING)


@dataclass(frozen=True, kw_only=True)
class Tournament:
    """Waiting mail holds a copy, so a new field needs a default."""

    id: int = 0
    name: str
    format: Format
    terms: Terms
    organiser: Player | None = None  # none for the operator's
    status: Status = Status.OPEN
    starts_with: int | None = None  # so many players
    at_once: int = DEFAULT_AT_ONCE
    repeats: bool = False
    is_private: bool = False
    days: int = DEFAULT_DAYS  # from its start to its end, where no end was given
    created_at: datetime | None = None
    started_at: datetime | None = None
    ends_at: datetime | None = None
    is_warned: bool = False  # of its end
    finished_at: datetime | None = None  # the first time, as a correction lets it finish again
    next_id: int | None = None  # the one that opened when it started

    @property
    def is_ladder(self) -> bool:
        return self.format is Format.LADDER

    @property
    def takes_entries(self) -> bool:
        return self.status in (UNDER_WAY if self.is_ladder else [Status.OPEN])


class Listed(NamedTuple):
    tournament: Tournament
    entrants: int  # who have not left


class Placing(NamedTuple):
    tournament: Tournament
    place: int | None
    points: float
    is_in: bool


_FIELDS = [field.name for field in fields(Tournament) if field.name != "organiser"]
_ALL = sa.select(*tournaments.c[tuple(_FIELDS)], players.c.id, players.c.name).outerjoin_from(
    tournaments, players, tournaments.c.organiser_id == players.c.id
)
_ONE = _ALL.where(tournaments.c.id == sa.bindparam("number"))
_IS_IN = (entries.c.tournament_id == tournaments.c.id) & entries.c.left_step.is_(None)
_COUNTED = _ALL.add_columns(sa.select(sa.func.count()).where(_IS_IN).scalar_subquery())
_LISTED = _COUNTED.order_by(tournaments.c.id.desc()).limit(sa.bindparam("most"))
_TAKES_ENTRIES = (tournaments.c.status == Status.OPEN) | (
    (tournaments.c.status == Status.RUNNING) & (tournaments.c.format == Format.LADDER)
)
_JOINABLE = _LISTED.where(_TAKES_ENTRIES, ~tournaments.c.is_private)
_PLACINGS = (
    _ALL.add_columns(entries.c.place, entries.c.points, entries.c.left_step.is_(None))
    .join(entries, entries.c.tournament_id == tournaments.c.id)
    .where(entries.c.player_id == sa.bindparam("player"), tournaments.c.status != Status.CANCELLED)
    .where(entries.c.place.is_not(None))
    .order_by(tournaments.c.id.desc())
    .limit(30)
)
_INVITE = Upsert(invitees, sets=["who"])
_NO_LIMIT = 2**31 - 1


def _load(row: sa.Row[Any]) -> Tournament:
    values = dict(zip(_FIELDS, row, strict=False))
    values.update(
        format=Format(values["format"]), status=Status(values["status"]), terms=Terms(**values["terms"])
    )
    organiser_id, name = row[len(_FIELDS) : len(_FIELDS) + 2]
    return Tournament(organiser=Player(organiser_id, name) if organiser_id else None, **values)


def _columns(tournament: Tournament) -> dict[str, Any]:
    return {name: getattr(tournament, name) for name in _FIELDS} | {
        "terms": asdict(tournament.terms),
        "organiser_id": tournament.organiser and tournament.organiser.id,
    }


def lock_all(db: sa.Connection) -> None:
    """Whoever changes a tournament holds this, and from then on waits for no game's row.

    A game that ends takes its row and then this same lock, and a tournament ends games. With a lock for
    each, two workers could take them in opposite orders.
    """
    hold_lock(db, "ratings")


def get(db: sa.Connection, number: int) -> Tournament | None:
    row = db.execute(_ONE, {"number": number}).first()
    return _load(row) if row else None


def add(db: sa.Connection, tournament: Tournament) -> Tournament:
    # Not from a sequence, which would skip a number for each trial run and refusal.
    lock_all(db)
    tournament = replace(tournament, id=(db.scalar(sa.select(sa.func.max(tournaments.c.id))) or 0) + 1)
    db.execute(tournaments.insert(), _columns(tournament))
    return tournament


def save(db: sa.Connection, tournament: Tournament) -> None:
    db.execute(tournaments.update().filter_by(id=tournament.id).values(_columns(tournament)))


# Lists, each with the newest first


def _listed(db: sa.Connection, query: sa.Executable, most: int = _NO_LIMIT) -> list[Listed]:
    return [Listed(_load(row), row[-1]) for row in db.execute(query, {"most": most})]


def with_status(
    db: sa.Connection, statuses: Collection[Status], most: int = _NO_LIMIT, before: int | None = None
) -> list[Listed]:
    query = _LISTED.where(tournaments.c.status.in_(statuses))
    return _listed(db, query.where(tournaments.c.id < before) if before else query, most)


def joinable(db: sa.Connection, most: int = _NO_LIMIT) -> list[Listed]:
    """By anyone."""
    return _listed(db, _JOINABLE, most)


def entered_by(db: sa.Connection, player: Player) -> list[Tournament]:
    """Those that the player has joined and not left."""
    is_in = sa.exists().where(_IS_IN, entries.c.player_id == player.id)
    return [each.tournament for each in _listed(db, _LISTED.where(is_in))]


def organised_by(db: sa.Connection, player: Player) -> list[Tournament]:
    """Those that are open or running."""
    query = _LISTED.where(tournaments.c.organiser_id == player.id, tournaments.c.status.in_(UNDER_WAY))
    return [each.tournament for each in _listed(db, query)]


def placings(db: sa.Connection, player_id: int | None) -> list[Placing]:
    return [Placing(_load(row), *row[-3:]) for row in db.execute(_PLACINGS, {"player": player_id})]


def skills(db: sa.Connection, tournament: Tournament) -> dict[int, float]:
    """Of its players who have a rating in its game, by their numbers."""
    query = sa.select(ratings.c.player_id, ratings.c.mu).where(
        ratings.c.variant == tournament.terms.variant,
        ratings.c.player_id.in_(sa.select(entries.c.player_id).filter_by(tournament_id=tournament.id)),
    )
    return {row.player_id: row.mu for row in db.execute(query)}


def ids_with(player: Player) -> sa.CompoundSelect[Any]:
    """Those whose mail may name a player."""
    return sa.union(
        sa.select(entries.c.tournament_id).filter_by(player_id=player.id),
        sa.select(tournaments.c.id).filter_by(organiser_id=player.id),
    )


# Invitations


def _name(who: Player | str) -> str:
    return str(who.id) if isinstance(who, Player) else mailbox_of(who)


def _names(db: sa.Connection, who: Player | str) -> list[str]:
    """An address may have got its account since it was invited."""
    player = who if isinstance(who, Player) else by_address(db, who)
    return [_name(player), *map(_name, addresses_of(db, player))] if player else [_name(who)]


def invite(db: sa.Connection, tournament_id: int, invited: Iterable[Player | str]) -> None:
    _INVITE.run(db, *({"tournament_id": tournament_id, "who": _name(who)} for who in invited))


def inviting(db: sa.Connection, who: Player | str) -> list[int]:
    """The tournaments to which a player or an address is invited, and which can still be joined."""
    query = sa.select(tournaments.c.id).join(invitees).where(invitees.c.who.in_(_names(db, who)))
    return list(db.scalars(query.where(_TAKES_ENTRIES).distinct().order_by(tournaments.c.id)))


def forget_invitee(db: sa.Connection, who: Player | str) -> None:
    db.execute(invitees.delete().where(invitees.c.who.in_(_names(db, who))))


def drop_invitations(db: sa.Connection, tournament_id: int) -> None:
    db.execute(invitees.delete().filter_by(tournament_id=tournament_id))


def copy_invited_players(db: sa.Connection, source_id: int, target_id: int) -> None:
    """Not the addresses, which would otherwise be kept for as long as a tournament repeats."""
    invited = sa.select(sa.literal(target_id), invitees.c.who).where(
        invitees.c.tournament_id == source_id, ~invitees.c.who.contains("@")
    )
    db.execute(invitees.insert().from_select(["tournament_id", "who"], invited))
