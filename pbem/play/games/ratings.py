"""Works out and stores ratings and their history. Both follow from the games, and can be rebuilt."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from openskill.models import PlackettLuce

import notation
from notation import Side
from pbem.db import hold_lock
from pbem.db.columns import Moment, metadata, required
from pbem.db.dialects import Upsert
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

# A covering index for a player's rating chart, whose rows lie far apart in the table.
sa.Index("ix_rating_changes_chart", *RATING_CHANGES.c["player_id", "variant", "games", "after", "changed_at"])

_SETTLED_AFTER_GAMES = 10
_MODEL = PlackettLuce()
_RANKS = {"1-0": [0.0, 1.0], "0-1": [1.0, 0.0], "1/2-1/2": [0.0, 0.0]}


@dataclass(frozen=True)
class Rating:
    """A player's rating in one variant: openskill's estimate of their skill, and its uncertainty."""

    mu: float = 25
    sigma: float = 25 / 3
    games: int = 0

    @property
    def points(self) -> int:
        """The rating as it is shown.

        It is scaled so that a gap means about the same odds as in Elo's system.
        """
        return round(1500 + 30 * (self.mu - 25))

    @property
    def is_provisional(self) -> bool:
        return self.games < _SETTLED_AFTER_GAMES

    def __str__(self) -> str:
        return f"{self.points}{'?' if self.is_provisional else ''}"


BeforeAndAfter = tuple[list[Rating], list[Rating]]  # each has White's rating and Black's


_FIGURES = (RATINGS.c.mu, RATINGS.c.sigma, RATINGS.c.games)
_PUT = Upsert(RATINGS, sets=["mu", "sigma", "games"])


def of(db: sa.Connection, player: Player) -> dict[str, Rating]:
    """Returns a player's rating in each variant in which they have finished a rated game."""
    query = sa.select(RATINGS.c.variant, *_FIGURES).where(RATINGS.c.player_id == player.id)
    return {row.variant: Rating(row.mu, row.sigma, row.games) for row in db.execute(query)}


def get(db: sa.Connection, player: Player, variant: str) -> Rating:
    return of(db, player).get(variant, Rating())


def leaders(db: sa.Connection, variant: str, most: int) -> list[tuple[Player, Rating]]:
    """Returns a variant's highest-rated players, with all provisional ratings after the established ones."""
    query = sa.select(PLAYERS.c.id, PLAYERS.c.name, *_FIGURES).join_from(RATINGS, PLAYERS)
    query = query.where(RATINGS.c.variant == variant, PLAYERS.c.name != ANONYMOUS)
    order = (RATINGS.c.games < _SETTLED_AFTER_GAMES, RATINGS.c.mu.desc(), PLAYERS.c.id)
    rows = db.execute(query.order_by(*order).limit(most))
    return [(Player(row.id, row.name), Rating(row.mu, row.sigma, row.games)) for row in rows]


def rate(db: sa.Connection, game: StoredGame) -> BeforeAndAfter:
    """Updates both players' ratings for a game that has just ended, and returns them before and after.

    Rating a game twice violates the history's primary key, and so raises.
    """
    hold_lock(db, "ratings")
    _set_place(db, game, (db.scalar(sa.select(sa.func.max(GAMES.c.rating_order))) or 0) + 1)
    before = _of_players(db, game)
    after = _after(before, game.result)
    for side in Side:
        whose = {"player_id": game.player(side).id, "variant": game.variant}
        change = _change(game.id, game.updated_at, before[side], after[side])
        db.execute(RATING_CHANGES.insert().values(whose | change))
        _PUT.run(db, whose | asdict(after[side]))
    return before, after


def unrate(db: sa.Connection, game: StoredGame) -> None:
    """Takes a game's result out of the ratings, and rates the later games again."""
    hold_lock(db, "ratings")
    if place := _place_of(db, game):
        _set_place(db, game, None)
        _rate_again(db, game.variant, place)


def correct(db: sa.Connection, old: StoredGame, new: StoredGame) -> BeforeAndAfter | None:
    """Updates the ratings after a finished game was changed, and returns its players' before and after.

    Returns None if the change affects no rating.
    """
    counts = new.rated and not new.is_running
    if not old.rated:
        return rate(db, new) if counts else None
    hold_lock(db, "ratings")
    before = _of_players(db, new)
    if counts:
        _rate_again(db, new.variant, _place_of(db, new))
    else:
        unrate(db, new)
    return before, _of_players(db, new)


def rebuild(db: sa.Connection) -> int:
    """Works out all ratings afresh from the rated games, and returns how many games there are."""
    hold_lock(db, "ratings")
    return sum(_rate_again(db, variant, 0) for variant in notation.GAMES)


def _rate_again(db: sa.Connection, variant: str, first_place: int) -> int:
    """Replaces a variant's ratings, and their history from a place on. Returns the number of rated games.

    The history keeps only rounded points, so the earlier games must be counted again too.
    """
    query = sa.select(*GAMES.c["rating_order", "id", "result", "updated_at", "white_id", "black_id"])
    query = query.where(GAMES.c.rating_order.is_not(None)).filter_by(variant=variant)
    rated = db.execute(query.order_by(GAMES.c.rating_order)).all()
    present: defaultdict[int, Rating] = defaultdict(Rating)
    history = []
    for game in rated:
        player_ids = (game.white_id, game.black_id)
        before = [present[number] for number in player_ids]
        for number, old, new in zip(player_ids, before, _after(before, game.result), strict=True):
            present[number] = new
            if game.rating_order >= first_place:
                history.append({"player_id": number} | _change(game.id, game.updated_at, old, new))

    is_kept = sa.exists().where(GAMES.c.id == RATING_CHANGES.c.game_id, GAMES.c.rating_order < first_place)
    db.execute(RATING_CHANGES.delete().filter_by(variant=variant).where(~is_kept))
    db.execute(RATINGS.delete().filter_by(variant=variant))
    latest = [{"player_id": number, **asdict(rating)} for number, rating in present.items()]
    for table, rows in ((RATING_CHANGES, history), (RATINGS, latest)):
        if rows:
            db.execute(table.insert().values(variant=variant), rows)
    return len(rated)


def _place_of(db: sa.Connection, game: StoredGame) -> int:
    """Returns a game's place in the order in which games were rated, or 0 if it was not."""
    return db.scalar(sa.select(GAMES.c.rating_order).filter_by(id=game.id)) or 0


def _set_place(db: sa.Connection, game: StoredGame, place: int | None) -> None:
    db.execute(GAMES.update().filter_by(id=game.id).values(rating_order=place))


def _of_players(db: sa.Connection, game: StoredGame) -> list[Rating]:
    return [get(db, game.player(side), game.variant) for side in Side]


def _after(before: list[Rating], result: str) -> list[Rating]:
    """Returns White's and Black's ratings after a game with that result."""
    teams = _MODEL.rate([[_MODEL.rating(old.mu, old.sigma)] for old in before], ranks=_RANKS[result])
    return [Rating(new.mu, new.sigma, old.games + 1) for old, (new,) in zip(before, teams, strict=True)]


def _change(game_id: int, at: datetime, before: Rating, after: Rating) -> dict[str, Any]:
    """Returns the columns of a row of the history, except its player and variant."""
    points = {"before": before.points, "after": after.points}
    return {"game_id": game_id, "changed_at": at, "games": after.games, **points}
