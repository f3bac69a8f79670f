"""Works out a rating for each player in each game, with openskill's Plackett-Luce model."""

from collections import defaultdict

from openskill.models import PlackettLuce

import notation
from notation import Side
from pbem.db import Connection, hold_lock
from pbem.play.games import ratings
from pbem.play.games.events import RatingsChanged
from pbem.play.games.games import StoredGame
from pbem.play.games.ratings import Rating, Step

_MODEL = PlackettLuce()
_RANKS = {"1-0": [0.0, 1.0], "0-1": [1.0, 0.0], "1/2-1/2": [0.0, 0.0]}


def rate(db: Connection, game: StoredGame) -> RatingsChanged:
    """Count a game that has just ended."""
    hold_lock(db, "ratings")
    ratings.note_order(db, game)
    before = _of_players(db, game)
    after = _after(before, game.result)
    for side in Side:
        ratings.change(db, game, game.player(side), before[side], after[side])
    return RatingsChanged(before, after)


def unrate(db: Connection, game: StoredGame) -> None:
    """Take a result back. Later games were rated from it, so they are counted again."""
    hold_lock(db, "ratings")
    if place := ratings.place_of(db, game):
        ratings.forget_order(db, game)
        _count_again(db, game.variant, place)


def correct(db: Connection, old: StoredGame, new: StoredGame) -> RatingsChanged | None:
    """Follow a change to a game that was over, once it is saved. Says where that takes its players."""
    counts = new.rated and not new.is_running
    if not old.rated:
        return rate(db, new) if counts else None
    hold_lock(db, "ratings")
    before = _of_players(db, new)
    if counts:
        _count_again(db, new.variant, ratings.place_of(db, new))
    else:
        unrate(db, new)
    return RatingsChanged(before, _of_players(db, new))


def rebuild(db: Connection) -> int:
    """Count every rated game again, and return how many there are."""
    hold_lock(db, "ratings")
    return sum(_count_again(db, variant, 0) for variant in notation.GAMES)


def _count_again(db: Connection, variant: str, first_place: int) -> int:
    """History keeps only rounded points, so all games are counted, though only later ones are rewritten."""
    rated, steps = ratings.rated_games(db, variant), []
    present: defaultdict[int, Rating] = defaultdict(Rating)
    for game in rated:
        before = [present[number] for number in game.player_ids]
        after = _after(before, game.result)
        present.update(zip(game.player_ids, after, strict=True))
        if game.place >= first_place:
            steps += [Step(game, *each) for each in zip(game.player_ids, before, after, strict=True)]
    ratings.rewrite(db, variant, first_place, steps, present)
    return len(rated)


def _of_players(db: Connection, game: StoredGame) -> list[Rating]:
    return [ratings.get(db, game.player(side), game.variant) for side in Side]


def _after(before: list[Rating], result: str) -> list[Rating]:
    teams = _MODEL.rate([[_MODEL.rating(old.mu, old.sigma)] for old in before], ranks=_RANKS[result])
    return [Rating(new.mu, new.sigma, old.games + 1) for old, (new,) in zip(before, teams, strict=True)]
