"""Timers become jobs, turns keep their clock, and waiting mail holds data in place of finished English."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_LIFETIME = timedelta(days=14)  # of an invitation or a seek
_INVITATION_PARAGRAPHS = 4
_SUBJECT = re.compile(r".* game \d+: (\S+) vs (\S+)")


def upgrade() -> None:
    _make_jobs()
    op.add_column("turns", sa.Column("seconds_left", sa.Float))
    op.add_column("games", sa.Column("subject_names", sa.JSON, nullable=False, server_default="[]"))
    games = _table("games")
    for game in _rows(games, games.c.subject != ""):
        _update(games, game.id, subject_names=_names_in(game.subject))
    op.drop_column("games", "subject")
    op.execute("ALTER TABLE requests RENAME COLUMN shown TO question")
    requests = _table("requests")
    for request in _rows(requests):
        _update(requests, request.id, question=_question(request.question))
    _convert_outbox()


def _table(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind(), resolve_fks=False)


def _rows(table: sa.Table, *conditions: sa.ColumnElement[bool]) -> Iterator[sa.Row[Any]]:
    query, after = table.select().where(*conditions).order_by(table.c.id).limit(500), 0
    while rows := op.get_bind().execute(query.where(table.c.id > after)).all():
        yield from rows
        after = rows[-1].id


def _row(table: sa.Table, number: int) -> sa.Row[Any]:
    return op.get_bind().execute(table.select().where(table.c.id == number)).one()


def _update(table: sa.Table, number: int, **values: Any) -> None:
    op.get_bind().execute(table.update().where(table.c.id == number), values)


def _make_jobs() -> None:
    jobs = op.create_table(
        "jobs",
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("subject_id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("due_at", sa.DateTime),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("error", sa.Text),
        sa.PrimaryKeyConstraint("kind", "subject_id", name="pk_jobs"),
    )
    op.create_index("ix_jobs_kind_due_at", "jobs", ["kind", "due_at"])
    for kind, column in (("clock", "due_at"), ("bot", "thinks_at")):
        op.execute(
            "INSERT INTO jobs (kind, subject_id, due_at, attempts) "
            f"SELECT '{kind}', id, {column}, 0 FROM games WHERE {column} IS NOT NULL"
        )
        op.drop_index(f"ix_games_{column}", "games")
        op.drop_column("games", column)
    invitations = _table("invitations")
    lapsing = {
        "invitation": _rows(invitations, invitations.c.status == "open"),
        "seek": _rows(_table("seeks")),
    }
    due = [
        {"kind": kind, "subject_id": row.id, "due_at": row.created_at + _LIFETIME, "attempts": 0}
        for kind, rows in lapsing.items()
        for row in rows
    ]
    op.bulk_insert(jobs, due)


def _names_in(subject: str) -> list[str]:
    match = _SUBJECT.fullmatch(subject)
    return list(match.groups()) if match else []


def _question(shown: list[list[str]]) -> dict[str, Any]:
    rows = [text if heading == "Command" else f"({heading}: {text})" for heading, text in shown]
    return {"commands": rows} if rows else {}


def _convert_outbox() -> None:
    outbox, keys, invitations, players = map(_table, ("outbox", "keys", "invitations", "players"))
    for mail in _rows(outbox):
        old, key = mail.notice, _row(keys, mail.key_id)
        kept = ("kind", "commands", "lines_read", "shows_help", "rules", "exports", "is_last", "in_reply_to")
        notice = {name: old[name] for name in kept}
        paragraphs, tables = old["paragraphs"], [[each["title"], each["rows"]] for each in old["tables"]]
        if game := old["game"]:
            notice["view"] = {
                "game": game | {"subject_names": _names_in(game["subject"])},
                "reader": None if old["is_for_watcher"] else old["viewer"],
                "turns": old["turns"],
                "preview": old["preview"],
            }
            # The sentence on a standing offer is made again from the game.
            paragraphs += [text for text in old["prompts"] if text.startswith(("The ", "This "))]
            tables += [["Time", old["facts"]]] if old["facts"] else []
        elif old["set_up"]:
            invitation = _row(invitations, key.invitation_id)
            notice["invitation"] = {
                "id": invitation.id,
                "challenger": {
                    "id": invitation.challenger_id,
                    "name": _row(players, invitation.challenger_id).name,
                },
                "terms": invitation.terms,
                "created_at": f"{invitation.created_at.isoformat()}Z",
            }
            paragraphs, tables = paragraphs[:-_INVITATION_PARAGRAPHS], tables[:-1]
        elif key.game_id:  # a reply may act only on a game that the mail showed
            _update(keys, key.id, game_id=None, revision=None, offer_number=None)
        worded = {"type": "Worded", "subject": old["subject"], "paragraphs": paragraphs, "tables": tables}
        _update(outbox, mail.id, notice=notice | {"events": [worded]})
