"""Works a ladder's order out again from its start, so that a corrected result counts in its old place.

A history has no bound, so it is replayed a part at a time. The places change once the last part is done.
"""

import sqlalchemy as sa

from pbem.db.columns import metadata, required
from pbem.db.dialects import Upsert
from pbem.features.tournaments import pairings, scoring
from pbem.features.tournaments.locked import LockedTournament

REPLAYS = sa.Table(
    "replays",
    metadata,
    sa.Column("tournament_id", sa.ForeignKey("tournaments.id"), primary_key=True),
    required("step", sa.Integer),  # the last one that has been replayed
    required("player_ids", sa.JSON),  # from the top
    required("points", sa.JSON),  # each with its player's id
)

STEPS_AT_A_TIME = 1000

_PUT = Upsert(REPLAYS, sets=["step", "player_ids", "points"])


def start(db: sa.Connection, tournament_id: int) -> None:
    """Has a ladder's job replay its history, in place of any replay that is under way."""
    _PUT.run(db, {"tournament_id": tournament_id, "step": 0, "player_ids": [], "points": []})


def go_on(locked: LockedTournament) -> bool:
    """Replays the next part of a ladder's history, if a replay is under way. Returns whether more is left."""
    db, number = locked.db, locked.tournament.id
    row = db.execute(REPLAYS.select().filter_by(tournament_id=number)).first()
    if row is None:
        return False
    ladder = scoring.Ladder(row.player_ids, dict(row.points))
    steps = range(row.step + 1, row.step + 1 + STEPS_AT_A_TIME)
    ladder.replay(*pairings.in_steps(db, number, steps), steps)
    if is_more_left := locked.last_step > steps[-1]:
        reached = {"step": steps[-1], "player_ids": ladder.order, "points": list(ladder.points.items())}
        _PUT.run(db, {"tournament_id": number} | reached)
    else:
        db.execute(REPLAYS.delete().filter_by(tournament_id=number))
        locked.set_places(ladder.places())
    return is_more_left
