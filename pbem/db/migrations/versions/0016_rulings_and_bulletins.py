"""What waits for a tournament's job, which games are the operator's, and how a challenge was addressed."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_PAIRINGS = sa.table("pairings", sa.column("game_id"), sa.column("is_operators", sa.Boolean))
_GAMES = sa.table("games", sa.column("id"), sa.column("termination"))
_OUTBOX = sa.table("outbox", sa.column("game_id"), sa.column("notice", sa.JSON))


def upgrade() -> None:
    op.create_table(
        "bulletins",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id"), nullable=False, index=True),
        sa.Column("notice", sa.JSON, nullable=False),
        sa.Column("readers", sa.JSON, nullable=False),
        sa.Column("author_id", sa.Integer, sa.ForeignKey("players.id")),
    )
    op.create_table(
        "replays",
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("step", sa.Integer, nullable=False),
        sa.Column("player_ids", sa.JSON, nullable=False),
        sa.Column("points", sa.JSON, nullable=False),
    )
    op.add_column("invitees", sa.Column("address", sa.Text))
    op.add_column("invitees", sa.Column("sender", sa.Text))
    op.add_column("invitees", sa.Column("is_told", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column(
        "invitations", sa.Column("is_by_name", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("pairings", sa.Column("ruling", sa.Text))
    op.add_column(
        "pairings", sa.Column("is_operators", sa.Boolean, nullable=False, server_default=sa.false())
    )
    for column in ("ruling", "is_running", "step"):
        op.create_index(f"ix_pairings_tournament_id_{column}", "pairings", ["tournament_id", column])
    _mark_operators_games()


def _mark_operators_games() -> None:
    """Marks the games that the operator has decided, cancelled or reopened.

    Only our copies of the players' mail say who decided a game, and they are kept for 30 days. Without one,
    a game that was decided or cancelled is taken for the operator's, who must never be overruled.
    """
    db, in_tournaments = op.get_bind(), sa.select(_PAIRINGS.c.game_id)
    by_operator, by_others = set(), set()
    for game_id, notice in db.execute(_OUTBOX.select().where(_OUTBOX.c.game_id.in_(in_tournaments))):
        for event in notice.get("events", []):
            if event["type"] == "GameCorrected" or event.get("ending") in ("decided", "cancelled"):
                by_operator.add(game_id)
            elif event["type"] in ("OrganiserCorrected", "EndedByTournament"):
                by_others.add(game_id)
    decided = sa.select(_GAMES.c.id).where(
        _GAMES.c.id.in_(in_tournaments), _GAMES.c.termination.in_(["adjudication", "cancelled"])
    )
    for game_id in by_operator | (set(db.scalars(decided)) - by_others):
        db.execute(_PAIRINGS.update().where(_PAIRINGS.c.game_id == game_id).values(is_operators=True))
