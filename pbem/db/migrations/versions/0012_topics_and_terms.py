"""Games keep their terms, and the core's tables refer to a feature's things as topics."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_EVOQ_START = "5/6/7/U6s/1E5e1/S6u/7/6/5 w CCUSGPDccusgpd - - 1"
_JOIN_THE_CLUB: dict[str, Any] = {
    "template": 'To join the club, reply to this mail with the word "yes".',
    "plural": None,
    "values": {},
}
_BATCH = 500


def upgrade() -> None:
    op.alter_column("players", "wants_digest", new_column_name="wants_news_held")
    op.drop_index("ix_games_tournament_id", "games")
    for table, kinds in (("games", ["tournament"]), ("keys", ["tournament", "exercise"])):
        op.add_column(table, sa.Column("topic", sa.Text))
        for kind in kinds:
            op.execute(f"UPDATE {table} SET topic = '{kind} ' || {kind}_id WHERE {kind}_id IS NOT NULL")
            op.drop_column(table, f"{kind}_id")
    op.create_index("ix_games_topic", "games", ["topic"])
    _add_terms()
    _rewrite("outbox", "notice")
    _rewrite("requests", "question")
    _rewrite("requests", "scope")


def _add_terms() -> None:
    """Only Vocare has sizes, and it rolls dice unless it starts from a given position."""
    op.add_column("games", sa.Column("size", sa.Integer))
    op.add_column("games", sa.Column("is_set_up", sa.Boolean, nullable=False, server_default=sa.false()))
    is_standard = f"dice IS NOT NULL OR start_fen = '{_EVOQ_START}'"
    op.execute(f"UPDATE games SET is_set_up = TRUE WHERE white_id IS NOT NULL AND NOT ({is_standard})")
    rows = "length(start_fen) - length(replace(start_fen, '/', '')) + 1"
    op.execute(f"UPDATE games SET size = {rows} WHERE dice IS NOT NULL AND {rows} <> 8")


def _rewrite(name: str, column: str) -> None:
    db, table, after = op.get_bind(), sa.table(name, sa.column("id"), sa.column(column, sa.JSON)), 0
    while rows := db.execute(table.select().where(table.c.id > after).order_by("id").limit(_BATCH)).all():
        for number, stored in rows:
            if (renewed := _renewed(stored)) != stored:
                db.execute(table.update().where(table.c.id == number).values({column: renewed}))
        after = rows[-1].id


def _renewed(stored: Any) -> Any:
    """Returns a stored notice, question or scope, or any part of one, in its new form."""
    if isinstance(stored, list):
        return list(map(_renewed, stored))
    if not isinstance(stored, dict) or "template" in stored:
        return stored
    fields = {name: _renewed(value) for name, value in stored.items()}
    if "type" not in fields and (shown := fields.pop("exercise", None)):
        fields["exercise_id"] = shown["id"]
    for kind in ("tournament", "exercise"):
        if number := fields.pop(f"{kind}_id", None):
            fields["topic"] = [kind, number]
    if fields.pop("is_for_club", False):
        fields["prompt"] = _JOIN_THE_CLUB
    if fields.pop("by_organiser", False):
        fields["type"] = "OrganiserCorrected"
    if fields.get("ending") == "by the tournament":
        fields["ending"] = "by the rules"  # the event before it gives the reason
    return fields
