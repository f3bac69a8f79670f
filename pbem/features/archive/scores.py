"""Stores and reads each player's results: in each variant and colour, and against each opponent."""

from datetime import date
from typing import NamedTuple

import sqlalchemy as sa

from notation import Side
from pbem.db import dialects
from pbem.db.dialects import Upsert
from pbem.features.archive.listing import player_key
from pbem.features.archive.tables import rivalries, scores
from pbem.play.accounts.players import PLAYERS, Player
from pbem.play.games.games import NO_ACCOUNT, StoredGame
from pbem.play.games.ratings import RATING_CHANGES, RATINGS, Rating


class Score(NamedTuple):
    """The numbers of games won, drawn and lost."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def by_outcome(self) -> tuple[tuple[str, int], ...]:
        """Returns each number with the value of the `outcome` filter that finds those games."""
        return ("won", self.wins), ("drawn", self.draws), ("lost", self.losses)


class Form(NamedTuple):
    """A player's present rating, with its values over their latest rated games."""

    rating: Rating
    points: list[int]  # after each game, oldest first
    first_day: date
    last_day: date


def total(parts: list[Score]) -> Score:
    return Score(*map(sum, zip(*parts, strict=True)))


def of_game(game: StoredGame, side: Side, times: int = 1) -> Score:
    """Returns one side's score from a finished game, multiplied by `times`."""
    won, lost = game.result == side.wins, game.result == side.other.wins
    return Score(times * won, times * (not (won or lost)), times * lost)


_ADD_SCORES = Upsert(scores, adds=Score._fields)
_ADD_RIVALRIES = Upsert(rivalries, adds=[*Score._fields, "games"])
_SCORES = sa.select(*scores.c["variant", "side", "wins", "draws", "losses"]).where(
    scores.c.holder == sa.bindparam("holder")
)
_FORM: sa.Executable = (
    sa.select(
        *RATINGS.c["variant", "mu", "sigma", "games"],
        dialects.joined_words(RATING_CHANGES.c.games, RATING_CHANGES.c.after),
        sa.func.min(RATING_CHANGES.c.changed_at),
        sa.func.max(RATING_CHANGES.c.changed_at),
    )
    .where(
        RATINGS.c.player_id == sa.bindparam("player"),
        RATING_CHANGES.c.player_id == RATINGS.c.player_id,
        RATING_CHANGES.c.variant == RATINGS.c.variant,
        RATING_CHANGES.c.games > RATINGS.c.games - sa.bindparam("most"),
    )
    .group_by(RATINGS.c.player_id, RATINGS.c.variant)
)
_AGAINST = sa.select(*rivalries.c["wins", "draws", "losses"]).where(
    rivalries.c.holder == sa.bindparam("holder"), rivalries.c.rival == sa.bindparam("rival")
)
_RIVALS = (
    sa.select(
        rivalries.c.rival_id,
        sa.func.coalesce(PLAYERS.c.name, rivalries.c.imported_name),
        *rivalries.c["wins", "draws", "losses"],
    )
    .outerjoin_from(rivalries, PLAYERS, PLAYERS.c.id == rivalries.c.rival_id)
    .where(rivalries.c.holder == sa.bindparam("holder"))
    .order_by(rivalries.c.games.desc(), rivalries.c.rival.desc())
    .limit(sa.bindparam("most"))
)


def add(db: sa.Connection, game: StoredGame, times: int = 1) -> None:
    """Adds a finished game to both players' scores, or with -1 takes it out again."""
    own, against = [], []
    for side in Side:
        rival = game.player(side.other)
        row = {"holder": player_key(game.player(side)), **of_game(game, side, times)._asdict()}
        own.append(row | {"variant": game.variant, "side": int(side)})
        if player_key(rival) != row["holder"]:
            who = {"rival_id": rival.id or None, "imported_name": None if rival.id else rival.name}
            against.append(row | who | {"rival": player_key(rival), "games": times})
    _ADD_SCORES.run(db, *own)
    _ADD_RIVALRIES.run(db, *against)
    for table in (scores, rivalries) if times < 0 else ():
        theirs = table.c.holder.in_([row["holder"] for row in own])
        db.execute(table.delete().where(theirs).filter_by(wins=0, draws=0, losses=0))


def of(db: sa.Connection, player: Player) -> dict[str, list[Score]]:
    """Returns a player's scores as White and as Black, for each variant that they have finished."""
    found: dict[str, list[Score]] = {}
    for variant, side, wins, draws, losses in db.execute(_SCORES, {"holder": player_key(player)}).all():
        found.setdefault(variant, [Score(), Score()])[side] = Score(wins, draws, losses)
    return found


def form(db: sa.Connection, player: Player, most: int) -> dict[str, Form]:
    """Returns a player's rating in each variant, with its history over the last `most` rated games."""
    rows = db.execute(_FORM, {"player": player.id, "most": most}).all()
    return {
        variant: Form(
            Rating(mu, sigma, games), list(map(int, dialects.split_words(line))), first.date(), last.date()
        )
        for variant, mu, sigma, games, line, first, last in rows
    }


def against(db: sa.Connection, player: Player, rival: Player) -> Score:
    """Returns a player's score in all their finished games with one opponent."""
    pair = {"holder": player_key(player), "rival": player_key(rival)}
    return Score(*db.execute(_AGAINST, pair).first() or ())


def rivals(db: sa.Connection, player: Player, most: int) -> list[tuple[Player, Score]]:
    """Returns a player's most frequent opponents, each with the player's score against them."""
    rows = db.execute(_RIVALS, {"holder": player_key(player), "most": most}).all()
    return [(Player(number or NO_ACCOUNT, name), Score(*counts)) for number, name, *counts in rows]
