"""How each player has scored: in each game and colour, and against each opponent."""

from typing import NamedTuple

import sqlalchemy as sa

from notation import Side
from pbem.store.derived import Tally, holder, rivalries, scores
from pbem.store.games import NO_ACCOUNT, Game
from pbem.store.players import Player
from pbem.store.ratings import Rating
from pbem.store.tables import players, rating_changes, ratings


class Score(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses


class Standing(NamedTuple):
    by_side: list[Score]
    rating: Rating | None


def total(parts: list[Score]) -> Score:
    return Score(*map(sum, zip(*parts, strict=True)))


def of_game(game: Game, side: Side) -> Score:
    won, lost = game.result == side.wins, game.result == side.other.wins
    return Score(int(won), int(not (won or lost)), int(lost))


_ADD_SCORES = Tally(scores, *Score._fields)
_ADD_RIVALRIES = Tally(rivalries, *Score._fields, "games")
_SCORES = (
    sa.select(*scores.c["variant", "side", "wins", "draws", "losses"], *ratings.c["mu", "sigma", "games"])
    .outerjoin_from(
        scores,
        ratings,
        (ratings.c.player_id == sa.bindparam("player")) & (ratings.c.variant == scores.c.variant),
    )
    .where(scores.c.holder == sa.bindparam("holder"))
)
_RATING_LINE = (
    sa.select(sa.cast(rating_changes.c.changed_at, sa.Text), rating_changes.c.after)
    .where(
        rating_changes.c.player_id == sa.bindparam("player"),
        rating_changes.c.variant == sa.bindparam("variant"),
    )
    .order_by(rating_changes.c.games.desc())
    .limit(sa.bindparam("most"))
)
_AGAINST = sa.select(*rivalries.c["wins", "draws", "losses"]).where(
    rivalries.c.holder == sa.bindparam("holder"), rivalries.c.rival == sa.bindparam("rival")
)
_RIVALS = (
    sa.select(
        rivalries.c.rival_id,
        sa.func.coalesce(players.c.name, rivalries.c.imported_name),
        *rivalries.c["wins", "draws", "losses"],
    )
    .outerjoin_from(rivalries, players, players.c.id == rivalries.c.rival_id)
    .where(rivalries.c.holder == sa.bindparam("holder"))
    .order_by(rivalries.c.games.desc(), rivalries.c.rival.desc())
    .limit(sa.bindparam("most"))
)


def add(db: sa.Connection, game: Game) -> None:
    """Count a finished game."""
    own, against = [], []
    for side in Side:
        rival = game.player(side.other)
        row = {"holder": holder(game.player(side)), **of_game(game, side)._asdict()}
        own.append(row | {"variant": game.variant, "side": int(side)})
        if holder(rival) != row["holder"]:
            who = {"rival_id": rival.id or None, "imported_name": None if rival.id else rival.name}
            against.append(row | who | {"rival": holder(rival), "games": 1})
    _ADD_SCORES.add(db, own)
    _ADD_RIVALRIES.add(db, against)


def of(db: sa.Connection, player: Player) -> dict[str, Standing]:
    """By variant."""
    found: dict[str, Standing] = {}
    rows = db.execute(_SCORES, {"holder": holder(player), "player": player.id}).all()
    for variant, side, wins, draws, losses, mu, sigma, rated_games in rows:
        rating = Rating(mu, sigma, rated_games) if rated_games else None
        standing = found.setdefault(variant, Standing([Score(), Score()], rating))
        standing.by_side[side] = Score(wins, draws, losses)
    return found


def rating_line(db: sa.Connection, player: Player, variant: str, most: int) -> list[tuple[str, int]]:
    """The time in ISO form and the rating after each of the last so many games, oldest first."""
    rows = db.execute(_RATING_LINE, {"player": player.id, "variant": variant, "most": most}).all()
    return [(moment, rating) for moment, rating in reversed(rows)]


def against(db: sa.Connection, player: Player, rival: Player) -> Score:
    return Score(*db.execute(_AGAINST, {"holder": holder(player), "rival": holder(rival)}).first() or ())


def rivals(db: sa.Connection, player: Player, most: int) -> list[tuple[Player, Score]]:
    """The most frequent opponents."""
    rows = db.execute(_RIVALS, {"holder": holder(player), "most": most}).all()
    return [(Player(number or NO_ACCOUNT, name), Score(*counts)) for number, name, *counts in rows]
