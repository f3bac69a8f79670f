"""Stores ratings and their history. Both follow from the games, and can be rebuilt."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from pbem.db.columns import Moment, metadata, required
from pbem.play.accounts.players import ANONYMOUS, PLAYERS, Player
from pbem.play.games.games import GAMES, StoredGame

RATINGS = sa.Table(
    "ratings",
    metadata,
    sa.Column("player_id", sa.ForeignKey("players.id"), primary_key=True),
    sa.Column("variant", sa.Text, primary_key=True),
    required("mu", sa.Float),
    required("sigma", sa.Float),
    required("games", sa.Integer),
    sa.Index(None, "variant", "mu"),
)

RATING_CHANGES = sa.Table(
    "rating_changes",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id"), primary_key=True),
    sa.Column("player_id", sa.ForeignKey("players.id"), primary_key=True),
    required("variant", sa.Text),
    required("games", sa.Integer),  # how many rated games the player had then, with this one
    required("before", sa.Integer),
    required("after", sa.Integer),
    required("changed_at", Moment),
)

# Holds the whole of a rating chart, whose rows lie far apart in their table.
sa.Index("ix_rating_changes_chart", *RATING_CHANGES.c["player_id", "variant", "games", "after", "changed_at"])

_SETTLED_AFTER_GAMES = 10


@dataclass(frozen=True)
class Rating:
    """openskill's estimate of a player's skill, and its doubt."""

    mu: float = 25
    sigma: float = 25 / 3
    games: int = 0

    @property
    def points(self) -> int:
        """At 30 points to a unit of skill, a gap means about the same odds as it does in Elo's system."""
        return round(1500 + 30 * (self.mu - 25))

    @property
    def is_provisional(self) -> bool:
        return self.games < _SETTLED_AFTER_GAMES

    def __str__(self) -> str:
        return f"{self.points}{'?' if self.is_provisional else ''}"


class RatedGame(NamedTuple):
    place: int  # in the order in which games changed ratings
    id: int
    result: str
    ended_at: datetime
    player_ids: tuple[int, ...]  # White's and Black's


class Step(NamedTuple):
    """What one game did to one player's rating."""

    game: RatedGame
    player_id: int
    before: Rating
    after: Rating


_FIGURES = (RATINGS.c.mu, RATINGS.c.sigma, RATINGS.c.games)


def of(db: sa.Connection, player: Player) -> dict[str, Rating]:
    """By variant, for those in which the player has finished a rated game."""
    query = sa.select(RATINGS.c.variant, *_FIGURES).where(RATINGS.c.player_id == player.id)
    return {row.variant: Rating(row.mu, row.sigma, row.games) for row in db.execute(query)}


def get(db: sa.Connection, player: Player, variant: str) -> Rating:
    return of(db, player).get(variant, Rating())


def change(db: sa.Connection, game: StoredGame, player: Player, before: Rating, after: Rating) -> None:
    """A second change for the same game and player breaks the table's key."""
    whose = {"player_id": player.id, "variant": game.variant}
    step = _figures(before, after)
    db.execute(RATING_CHANGES.insert().values(game_id=game.id, changed_at=game.updated_at, **whose, **step))
    if not db.execute(RATINGS.update().filter_by(**whose).values(asdict(after))).rowcount:
        db.execute(RATINGS.insert().values(**whose, **asdict(after)))


def leaders(db: sa.Connection, variant: str, most: int) -> list[tuple[Player, Rating]]:
    """The best of those whose rating has settled, and then the best of the others."""
    query = sa.select(PLAYERS.c.id, PLAYERS.c.name, *_FIGURES).join_from(RATINGS, PLAYERS)
    query = query.where(RATINGS.c.variant == variant, PLAYERS.c.name != ANONYMOUS)
    order = (RATINGS.c.games < _SETTLED_AFTER_GAMES, RATINGS.c.mu.desc(), PLAYERS.c.id)
    rows = db.execute(query.order_by(*order).limit(most))
    return [(Player(row.id, row.name), Rating(row.mu, row.sigma, row.games)) for row in rows]


def note_order(db: sa.Connection, game: StoredGame) -> None:
    """Give a game the next place among those that have changed ratings."""
    order = (db.scalar(sa.select(sa.func.max(GAMES.c.rating_order))) or 0) + 1
    db.execute(GAMES.update().filter_by(id=game.id).values(rating_order=order))


def forget_order(db: sa.Connection, game: StoredGame) -> None:
    db.execute(GAMES.update().filter_by(id=game.id).values(rating_order=None))


def place_of(db: sa.Connection, game: StoredGame) -> int:
    """0 if it has not changed ratings."""
    return db.scalar(sa.select(GAMES.c.rating_order).filter_by(id=game.id)) or 0


def rated_games(db: sa.Connection, variant: str) -> list[RatedGame]:
    """In the order in which they ended."""
    place = GAMES.c.rating_order
    query = sa.select(place, *GAMES.c["id", "result", "updated_at", "white_id", "black_id"])
    rows = db.execute(query.where(place.is_not(None)).filter_by(variant=variant).order_by(place))
    return [RatedGame._make((*row[:4], row[4:])) for row in rows]


def rewrite(
    db: sa.Connection, variant: str, first_place: int, steps: list[Step], present: Mapping[int, Rating]
) -> None:
    """Replace a variant's history from some place on, and all its ratings, which are by player's number."""
    is_kept = sa.exists().where(GAMES.c.id == RATING_CHANGES.c.game_id, GAMES.c.rating_order < first_place)
    db.execute(RATING_CHANGES.delete().filter_by(variant=variant).where(~is_kept))
    db.execute(RATINGS.delete().filter_by(variant=variant))
    history = [
        {"game_id": game.id, "changed_at": game.ended_at, "player_id": number, **_figures(before, after)}
        for game, number, before, after in steps
    ]
    latest = [{"player_id": number, **asdict(rating)} for number, rating in present.items()]
    for table, rows in ((RATING_CHANGES, history), (RATINGS, latest)):
        if rows:
            db.execute(table.insert().values(variant=variant), rows)


def _figures(before: Rating, after: Rating) -> dict[str, int]:
    return {"games": after.games, "before": before.points, "after": after.points}
