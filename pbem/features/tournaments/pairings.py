"""Stores a tournament's entries and pairings: who plays in it, who meets whom, and how each game went."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

import sqlalchemy as sa

from pbem.db.columns import Moment, metadata, required
from pbem.db.dialects import Upsert
from pbem.play.accounts.players import PLAYERS, Player

ENTRIES = sa.Table(
    "entries",
    metadata,
    sa.Column("tournament_id", sa.ForeignKey("tournaments.id"), primary_key=True),
    sa.Column("joined_step", sa.Integer, primary_key=True),
    required("player_id", sa.ForeignKey("players.id"), index=True),
    sa.Column("left_step", sa.Integer),
    required("was_absent", sa.Boolean),
    required("group_number", sa.Integer),
    sa.Column("place", sa.Integer),
    required("points", sa.Float),
)

PAIRINGS = sa.Table(
    "pairings",
    metadata,
    sa.Column("tournament_id", sa.ForeignKey("tournaments.id"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    required("white_id", sa.ForeignKey("players.id")),
    required("black_id", sa.ForeignKey("players.id")),
    required("group_number", sa.Integer),
    sa.Column("round", sa.Integer),
    sa.Column("challenger_id", sa.Integer),
    sa.Column("game_id", sa.ForeignKey("games.id"), unique=True),
    required("is_running", sa.Boolean),
    sa.Column("result", sa.Text),
    sa.Column("forfeit", sa.Text),
    sa.Column("step", sa.Integer),
    sa.Column("ended_at", Moment),
    sa.Index(None, "tournament_id", "group_number", "number"),
)


class Forfeit(StrEnum):
    """Why a pairing was lost without being played out."""

    NO_SHOW = "no-show"  # the loser's first turn never came
    LEFT = "left"  # the loser was no longer in the tournament


@dataclass(frozen=True)
class Entrant:
    """One player's entry in a tournament, from joining to leaving. Someone who rejoins a ladder has two.

    A tournament numbers each joining, leaving and result as a step, which gives the order of its history.
    """

    player: Player
    joined_step: int
    left_step: int | None = None
    was_absent: bool = False  # they were taken out for not turning up
    group_number: int = 1
    place: int | None = None  # this and the points follow from the pairings
    points: float = 0

    @property
    def is_in(self) -> bool:
        return self.left_step is None


class Pairing(NamedTuple):
    """One game of a tournament, whether it is still to be played, running or over."""

    number: int  # within its tournament, in the order of play
    white_id: int
    black_id: int
    group_number: int = 1
    round: int | None = None  # none on a ladder
    challenger_id: int | None = None  # only on a ladder
    game_id: int | None = None
    is_running: bool = False  # with a result too, the game has yet to be ended
    result: str | None = None  # `*` scores nothing for either
    forfeit: str | None = None
    step: int | None = None  # at which it got its result
    ended_at: datetime | None = None

    @property
    def players(self) -> tuple[int, int]:
        return self.white_id, self.black_id

    @property
    def winner_id(self) -> int | None:
        return self.white_id if self.result == "1-0" else self.black_id if self.result == "0-1" else None

    @property
    def loser_id(self) -> int | None:
        return self.black_id if self.result == "1-0" else self.white_id if self.result == "0-1" else None


class Members(NamedTuple):
    """The names of the players in one group of a round robin."""

    group_number: int
    names: list[str]
    staying: int  # how many have not left


class Rung(NamedTuple):
    """One player's place and points on a ladder."""

    name: str
    place: int
    points: float


class Challenge(NamedTuple):
    """A game on a ladder."""

    game_id: int
    white: str
    black: str
    result: str | None


_ENTRY_FIELDS = [field.name for field in fields(Entrant)][1:]
_NUMBER = sa.bindparam("tournament", type_=sa.Integer)
_ENTRIES = (
    sa.select(*PLAYERS.c["id", "name", "is_program"], *ENTRIES.c[tuple(_ENTRY_FIELDS)])
    .join_from(ENTRIES, PLAYERS)
    .where(ENTRIES.c.tournament_id == _NUMBER)
    .order_by(ENTRIES.c.joined_step)
)
_SOME_ENTRIES = _ENTRIES.where(
    (ENTRIES.c.group_number == sa.bindparam("group")) | (ENTRIES.c.place <= sa.bindparam("top"))
)
_MEMBERS = (
    sa.select(
        ENTRIES.c.group_number,
        sa.func.aggregate_strings(PLAYERS.c.name, " "),
        sa.func.count() - sa.func.count(ENTRIES.c.left_step),
    )
    .join_from(ENTRIES, PLAYERS)
    .where(ENTRIES.c.tournament_id == _NUMBER)
    .group_by(ENTRIES.c.group_number)
    .order_by(ENTRIES.c.group_number)
)
_PAIRINGS = (
    sa.select(*PAIRINGS.c[Pairing._fields])
    .where(PAIRINGS.c.tournament_id == _NUMBER)
    .order_by(PAIRINGS.c.number)
)
_OF_GROUP = _PAIRINGS.where(PAIRINGS.c.group_number == sa.bindparam("group"))
_RUNGS = (
    sa.select(PLAYERS.c.name, ENTRIES.c.place, ENTRIES.c.points)
    .join_from(ENTRIES, PLAYERS)
    .where(ENTRIES.c.tournament_id == _NUMBER, ENTRIES.c.left_step.is_(None))
    .order_by(ENTRIES.c.place)
)
_CHALLENGES = (
    sa.select(
        PAIRINGS.c.game_id,
        *(
            sa.select(PLAYERS.c.name).where(PLAYERS.c.id == side).scalar_subquery()
            for side in (PAIRINGS.c.white_id, PAIRINGS.c.black_id)
        ),
        PAIRINGS.c.result,
    )
    .where(PAIRINGS.c.tournament_id == _NUMBER)
    .limit(sa.bindparam("most"))
)
_RUNNING = _CHALLENGES.where(PAIRINGS.c.is_running).order_by(PAIRINGS.c.number.desc())
_ENDED = _CHALLENGES.where(~PAIRINGS.c.is_running).order_by(PAIRINGS.c.step.desc())
# Each by itself, as SQLite takes only a lone minimum or maximum from an index.
_GROUPS = sa.select(
    *(
        sa.select(extreme(PAIRINGS.c.group_number))
        .where(PAIRINGS.c.tournament_id == _NUMBER)
        .scalar_subquery()
        for extreme in (sa.func.min, sa.func.max)
    )
)
_PUT_ENTRY, _PUT_PAIRING = Upsert(ENTRIES, _ENTRY_FIELDS[1:]), Upsert(PAIRINGS, Pairing._fields[1:])


def _entries(db: sa.Connection, query: sa.Executable, **values: int) -> list[Entrant]:
    return [Entrant(Player(*row[:3]), *row[3:]) for row in db.execute(query, values).all()]


def entries_of(db: sa.Connection, tournament_id: int) -> list[Entrant]:
    """Returns all of a tournament's entries in the order of joining, also of those who have left."""
    return _entries(db, _ENTRIES, tournament=tournament_id)


def entries_in(db: sa.Connection, tournament_id: int, group: int, top: int) -> list[Entrant]:
    """Returns the entries of one group, together with any others that hold one of the `top` places."""
    return _entries(db, _SOME_ENTRIES, tournament=tournament_id, group=group, top=top)


def members(db: sa.Connection, tournament_id: int) -> list[Members]:
    """Returns the names of the players in each of a tournament's groups.

    One row for each group is far quicker to fetch than one for each player.
    """
    rows = db.execute(_MEMBERS, {"tournament": tournament_id})
    return [
        Members(group, sorted(names.split(), key=str.casefold), staying) for group, names, staying in rows
    ]


def put_entries(db: sa.Connection, tournament_id: int, changed: Sequence[Entrant]) -> None:
    """Stores new or changed entries of a tournament."""
    rows = (
        {"tournament_id": tournament_id, "player_id": each.player.id}
        | {name: getattr(each, name) for name in _ENTRY_FIELDS}
        for each in changed
    )
    _PUT_ENTRY.run(db, *rows)


def remove_entry(db: sa.Connection, tournament_id: int, entry: Entrant) -> None:
    db.execute(ENTRIES.delete().filter_by(tournament_id=tournament_id, joined_step=entry.joined_step))


def _fetch(db: sa.Connection, query: sa.Executable, **values: int) -> list[Pairing]:
    return list(map(Pairing._make, db.execute(query, values).all()))


def of(db: sa.Connection, tournament_id: int) -> list[Pairing]:
    """Returns all of a tournament's pairings, in the order of play."""
    return _fetch(db, _PAIRINGS, tournament=tournament_id)


def groups(db: sa.Connection, tournament_id: int) -> range:
    """Returns the numbers of a tournament's groups. The range is empty if nobody has been paired."""
    first, last = db.execute(_GROUPS, {"tournament": tournament_id}).one()
    return range(0) if first is None else range(first, last + 1)


def of_group(db: sa.Connection, tournament_id: int, group: int) -> list[Pairing]:
    """Returns the pairings of one group of a tournament, in the order of play."""
    return _fetch(db, _OF_GROUP, tournament=tournament_id, group=group)


def rungs(db: sa.Connection, tournament_id: int) -> list[Rung]:
    """Returns the players who are on a ladder, from the top down."""
    return list(map(Rung._make, db.execute(_RUNGS, {"tournament": tournament_id}).all()))


def challenges(db: sa.Connection, tournament_id: int, most: int, *, are_running: bool) -> list[Challenge]:
    """Returns up to `most` of a ladder's games: the newest running ones, or those that ended last."""
    rows = db.execute(_RUNNING if are_running else _ENDED, {"tournament": tournament_id, "most": most})
    return list(map(Challenge._make, rows.all()))


def with_game(db: sa.Connection, game_id: int) -> Pairing:
    """Returns the pairing for which a game was started."""
    return Pairing(*db.execute(sa.select(*PAIRINGS.c[Pairing._fields]).filter_by(game_id=game_id)).one())


def put(db: sa.Connection, tournament_id: int, changed: Sequence[Pairing]) -> None:
    """Stores new or changed pairings of a tournament."""
    _PUT_PAIRING.run(db, *({"tournament_id": tournament_id} | each._asdict() for each in changed))
