"""Time given back for delayed mail is stored, and no longer worked out from the outbox and the inbox."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_CALLS = """
    SELECT outbox.id, outbox.state, outbox.queued_at, outbox.left_at, games.id AS game_id
    FROM {source} JOIN games ON games.id = {table}.game_id AND games.revision = {table}.{revision}
    WHERE games.status = 'running'
"""
_CRASHED_MAIL = """
    SELECT inbox.id, inbox.arrived_at, inbox.game_id FROM inbox JOIN games ON games.id = inbox.game_id
    WHERE games.status = 'running' AND inbox.arrived_at >= games.updated_at AND inbox.state = 'set aside'
    AND inbox.note NOT IN ('for the postmaster', 'no usable From address')
"""


def upgrade() -> None:
    for side in ("white", "black"):
        op.add_column("games", sa.Column(f"{side}_excused", sa.Float, nullable=False, server_default="0"))
        op.add_column("games", sa.Column(f"{side}_warnings", sa.Integer, nullable=False, server_default="0"))
    credits = op.create_table(
        "credits",
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("id", "game_id", "revision", "player_id")),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("seconds", sa.Float),
        sa.Column("mail_id", sa.Integer),
        sa.PrimaryKeyConstraint("id", name="pk_credits"),
        sa.ForeignKeyConstraint(["game_id"], ["games.id"], name="fk_credits_game_id"),
        sa.ForeignKeyConstraint(["player_id"], ["players.id"], name="fk_credits_player_id"),
    )
    op.create_index("ix_credits_game_id", "credits", ["game_id"])
    op.create_index("ix_credits_cause_ended_at", "credits", ["cause", "ended_at"])
    turns = {game.id: _turn(game) for game in _rows("SELECT * FROM games WHERE status = 'running'")}
    if found := [turns[number] | span for number, span in (*_waits_for_calls(), *_waits_for_moves())]:
        op.bulk_insert(credits, found)


def _rows(query: str, *times: str) -> list[Any]:
    return list(op.get_bind().execute(sa.text(query).columns(**dict.fromkeys(times, sa.DateTime()))))


def _turn(game: Any) -> dict[str, Any]:
    """In both games' positions, the second field is the side to move."""
    player_id = game.white_id if game.fen.split()[1] == "w" else game.black_id
    return {"game_id": game.id, "revision": game.revision, "player_id": player_id}


def _waits_for_calls() -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields the game and the span of each wait for a mail that tells a player to move.

    A wait ended when that mail, or another for the same turn, left. None counts against the new limit.
    """
    alone = _CALLS.format(source="outbox", table="outbox", revision="turn_revision")
    several = "turn_calls JOIN outbox ON outbox.id = turn_calls.mail_id"
    together = _CALLS.format(source=several, table="turn_calls", revision="revision")
    by_game = defaultdict(list)
    for call in _rows(f"{alone} UNION ALL {together}", "queued_at", "left_at"):
        by_game[call.game_id].append(call)
    for number, calls in by_game.items():
        sent = [each for each in calls if each.left_at]
        for call in calls:
            ends = (each.left_at for each in sent if each.id >= call.id or each.left_at > call.queued_at)
            span = {"started_at": call.queued_at, "ended_at": min(ends, default=None), "mail_id": None}
            has_crashed = call.state == "failed" and call.left_at is None
            yield number, span | {"cause": "crashed" if has_crashed else "queued"}


def _waits_for_moves() -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields the game and the span of each mail that crashed its handler during the present turn."""
    for mail in _rows(_CRASHED_MAIL, "arrived_at"):
        span = {"started_at": mail.arrived_at, "ended_at": None, "mail_id": mail.id}
        yield mail.game_id, span | {"cause": "set aside"}
