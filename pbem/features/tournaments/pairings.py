"""Stores a tournament's entries and pairings: who plays in it, who meets whom, and how each game went."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

import sqlalchemy as sa

import notation
from pbem.db.columns import Moment, metadata, required
from pbem.db.dialects import Upsert
from pbem.play.accounts.players import PLAYERS, Player
from pbem.play.games.games import GAMES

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
    sa.Column("ruling", sa.Text),
    required("is_operators", sa.Boolean, server_default=sa.false()),
    sa.Index(None, "tournament_id", "group_number", "number"),
    sa.Index(None, "tournament_id", "ruling"),
    sa.Index(None, "tournament_id", "is_running"),
    sa.Index(None, "tournament_id", "step"),
)

DOUBLE_FORFEIT = "0-0"


class Forfeit(StrEnum):
    """Why a pairing was lost without being played out."""

    NO_SHOW = "no-show"  # the loser's first turn never came
    LEFT = "left"  # the loser was no longer in the tournament
    YIELDED = "yielded"  # the defender of a place on a ladder could not be reached, so no game began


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
    ruling: str | None = None  # a result from the organiser, which the game has yet to be given
    is_operators: bool = False  # the operator has ruled on its game, so the organiser may not

    @property
    def players(self) -> tuple[int, int]:
        return self.white_id, self.black_id

    @property
    def winner_id(self) -> int | None:
        return self.white_id if self.result == "1-0" else self.black_id if self.result == "0-1" else None

    @property
    def loser_id(self) -> int | None:
        return self.black_id if self.result == "1-0" else self.white_id if self.result == "0-1" else None

    @property
    def no_shows(self) -> list[int]:
        """The ids of those who forfeited it by not turning up."""
        is_no_show = self.forfeit == Forfeit.NO_SHOW
        return [each for each in self.players if is_no_show and each != self.winner_id]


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

    game_id: int | None  # None if the place was yielded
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
_LATEST_ENTRIES = _ENTRIES.where(
    ENTRIES.c.joined_step.in_(
        sa.select(sa.func.max(ENTRIES.c.joined_step))
        .where(ENTRIES.c.tournament_id == _NUMBER)
        .group_by(ENTRIES.c.player_id)
        .correlate(None)
    )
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
_WITH_GAME = _PAIRINGS.where(PAIRINGS.c.game_id == sa.bindparam("game"))
# In no order, or SQLite would go through the whole tournament by number.
_WITH_RULING = _PAIRINGS.where(PAIRINGS.c.ruling.is_not(None)).order_by(None).limit(1)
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


def _extremes(*aggregates: sa.ColumnElement[int]) -> sa.Select[int, int]:
    """Returns a query for minima or maxima of a tournament's pairings.

    Each is selected by itself, as SQLite takes only a lone one from an index.
    """
    own = PAIRINGS.c.tournament_id == _NUMBER
    return sa.select(*(sa.select(each).where(own).scalar_subquery() for each in aggregates))


_GROUPS = _extremes(sa.func.min(PAIRINGS.c.group_number), sa.func.max(PAIRINGS.c.group_number))
_LAST = _extremes(sa.func.max(PAIRINGS.c.number), sa.func.max(PAIRINGS.c.step))
_PUT_ENTRY, _PUT_PAIRING = Upsert(ENTRIES, _ENTRY_FIELDS[1:]), Upsert(PAIRINGS, Pairing._fields[1:])


def _entries(db: sa.Connection, query: sa.Executable, **values: int) -> list[Entrant]:
    return [Entrant(Player(*row[:3]), *row[3:]) for row in db.execute(query, values).all()]


def entries_of(db: sa.Connection, tournament_id: int) -> list[Entrant]:
    """Returns all of a tournament's entries in the order of joining, also of those who have left."""
    return _entries(db, _ENTRIES, tournament=tournament_id)


def latest_entries(db: sa.Connection, tournament_id: int) -> list[Entrant]:
    """Returns each player's latest entry in a tournament, in the order of joining."""
    return _entries(db, _LATEST_ENTRIES, tournament=tournament_id)


def entrant_ids(db: sa.Connection, tournament_id: int) -> list[int]:
    """Returns the ids of the players who have joined a tournament and not left."""
    query = sa.select(ENTRIES.c.player_id).filter_by(tournament_id=tournament_id, left_step=None)
    return list(db.scalars(query.order_by(ENTRIES.c.joined_step)).all())


def entries_in(db: sa.Connection, tournament_id: int, group: int, top: int) -> list[Entrant]:
    """Returns the entries of one group, together with any others that hold one of the `top` places."""
    return _entries(db, _SOME_ENTRIES, tournament=tournament_id, group=group, top=top)


def in_first_place(db: sa.Connection, tournament_id: int) -> list[Player]:
    return [
        each.player for each in _entries(db, _ENTRIES.where(ENTRIES.c.place == 1), tournament=tournament_id)
    ]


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


def running(db: sa.Connection, tournament_id: int) -> list[Pairing]:
    """Returns a tournament's pairings whose games are running, in the order of play."""
    return sorted(_fetch(db, _PAIRINGS.where(PAIRINGS.c.is_running).order_by(None), tournament=tournament_id))


def of_players(db: sa.Connection, tournament_id: int, *players: Player) -> list[Pairing]:
    """Returns the pairings of one player in a tournament, or those between two."""
    plays = ((PAIRINGS.c.white_id == each.id) | (PAIRINGS.c.black_id == each.id) for each in players)
    return _fetch(db, _PAIRINGS.where(*plays), tournament=tournament_id)


def in_steps(db: sa.Connection, tournament_id: int, steps: range) -> tuple[list[Entrant], list[Pairing]]:
    """Returns the entries that began or ended in some steps of a tournament, and the pairings that ended."""
    joined, left, ended = (
        each.between(steps[0], steps[-1])
        for each in (ENTRIES.c.joined_step, ENTRIES.c.left_step, PAIRINGS.c.step)
    )
    entries = _entries(db, _ENTRIES.where(joined | left), tournament=tournament_id)
    return entries, _fetch(db, _PAIRINGS.where(ended).order_by(None), tournament=tournament_id)


def last_number_and_step(db: sa.Connection, tournament_id: int) -> tuple[int, int]:
    """Returns the highest number and the highest step among a tournament's pairings, or 0 for none."""
    number, step = db.execute(_LAST, {"tournament": tournament_id}).one()
    return number or 0, step or 0


def who_moved(db: sa.Connection, tournament_id: int, player_ids: Collection[int]) -> set[int]:
    """Returns the ids of those among some players who have played a turn in a tournament."""
    sides = PAIRINGS.c["white_id", "black_id"]
    theirs = sa.select().join_from(PAIRINGS, GAMES).where(PAIRINGS.c.tournament_id == tournament_id)
    theirs = theirs.where(sa.or_(*(each.in_(player_ids) for each in sides)))
    moved = set(db.scalars(sa.union(*(theirs.add_columns(each).where(GAMES.c.ply > 1) for each in sides))))
    with_one_turn = theirs.add_columns(*sides, GAMES.c.variant, GAMES.c.start_fen).where(GAMES.c.ply == 1)
    moved.update(
        both[notation.position(variant, fen).side] for *both, variant, fen in db.execute(with_one_turn)
    )
    return moved.intersection(player_ids)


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


def with_game(db: sa.Connection, tournament_id: int, game_id: int) -> Pairing | None:
    """Returns the pairing for which a game was started, or None if the game is not that tournament's."""
    return next(iter(_fetch(db, _WITH_GAME, tournament=tournament_id, game=game_id)), None)


def first_with_ruling(db: sa.Connection, tournament_id: int) -> Pairing | None:
    """Returns a pairing whose game has yet to be given the organiser's result, if there is one."""
    return next(iter(_fetch(db, _WITH_RULING, tournament=tournament_id)), None)


def put(db: sa.Connection, tournament_id: int, changed: Sequence[Pairing]) -> None:
    """Stores new or changed pairings of a tournament."""
    _PUT_PAIRING.run(db, *({"tournament_id": tournament_id} | each._asdict() for each in changed))
