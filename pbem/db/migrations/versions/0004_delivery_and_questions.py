"""The outbox gets ranks and stops clocks, requests get readings, and Gmail's spellings become one."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_TELLING_TO_MOVE = ("turn", "reminder", "refused")


def upgrade() -> None:
    for table, name, kind, default in (
        ("players", "wants_chat", sa.Boolean, sa.false()),
        ("addresses", "mailbox", sa.Text, ""),
        ("games", "offered_turns", sa.JSON, "[]"),
        ("invitations", "taker_id", sa.Integer, None),
        ("mailboxes", "keyless_verbs", sa.Text, ""),
        ("mailboxes", "keyless_repeats", sa.Integer, "0"),
        ("mailboxes", "counted_at", sa.DateTime, None),
        ("outbox", "rank", sa.Integer, "1"),
        ("outbox", "game_id", sa.Integer, None),
        ("outbox", "turn_revision", sa.Integer, None),
        ("outbox", "left_at", sa.DateTime, None),
    ):
        column: sa.Column[Any] = sa.Column(name, kind, nullable=default is None, server_default=default)
        op.add_column(table, column)
    op.execute("ALTER TABLE requests RENAME COLUMN commands TO readings")
    op.drop_index("ix_outbox_state_attempts_id", "outbox")
    op.create_index("ix_outbox_state_rank_attempts_id", "outbox", ["state", "rank", "attempts", "id"])
    op.create_index("ix_outbox_game_id_turn_revision", "outbox", ["game_id", "turn_revision"])
    op.create_index("ix_addresses_mailbox", "addresses", ["mailbox"])
    unowned = sa.text("player_id IS NULL")
    op.create_index(
        "ix_keys_created_at", "keys", ["created_at"], sqlite_where=unowned, postgresql_where=unowned
    )
    _convert_questions()
    _hold_clocks_by_mail()
    _fold_addresses()


def _table(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind(), resolve_fks=False)


def _run(statement: sa.Executable) -> sa.CursorResult[Any]:
    return op.get_bind().execute(statement)


def _with_options(question: dict[str, Any]) -> dict[str, Any]:
    return question and question | {"options": [{"commands": question["commands"]}]}


def _convert_questions() -> None:
    requests, outbox = _table("requests"), _table("outbox")
    for row in _run(requests.select()).all():
        values = {"readings": [row.readings] if row.readings else [], "question": _with_options(row.question)}
        _run(requests.update().filter_by(id=row.id).values(values))
    for row in _run(outbox.select().where(outbox.c.notice["question"]["request_id"].as_integer() > 0)).all():
        notice = row.notice | {"question": _with_options(row.notice["question"])}
        _run(outbox.update().filter_by(id=row.id).values(notice=notice))


def _hold_clocks_by_mail() -> None:
    """Mail that is still with us now stops a clock by itself, in place of a pause for its reader."""
    outbox, pauses, now = _table("outbox"), _table("pauses"), datetime.now(UTC).replace(tzinfo=None)
    _run(outbox.update().where(outbox.c.state != "waiting").values(left_at=outbox.c.due_at))
    for row in _run(outbox.select().where(outbox.c.state != "sent")).all():
        if view := row.notice.get("view"):
            game = view["game"]
            is_to_move = game["status"] == "running" and view["reader"] == "wb".index(game["fen"].split()[1])
            holds = is_to_move and row.notice["kind"] in _TELLING_TO_MOVE
            values = {
                "game_id": game["id"],
                "turn_revision": game["revision"] if holds else None,
                "left_at": None,
            }
            _run(outbox.update().filter_by(id=row.id).values(values))
    for_a_reader = pauses.update().where(pauses.c.cause == "relay", pauses.c.player_id.is_not(None))
    _run(for_a_reader.where(pauses.c.ended_at.is_(None)).values(ended_at=now))
    _run(_table("mailboxes").update().values(counted_at=now))


def _mailbox_of(address: str) -> str:
    local, _, domain = address.rpartition("@")
    is_gmail = domain in ("gmail.com", "googlemail.com")
    return f"{local.partition('+')[0].replace('.', '')}@gmail.com" if is_gmail else address


def _fold_addresses() -> None:
    op.execute("UPDATE addresses SET mailbox = folded")
    for name, column_name in (
        ("addresses", "mailbox"),
        ("invitations", "folded_address"),
        ("outbox", "folded_address"),
        ("inbox", "author"),
    ):
        table = _table(name)
        column = table.c[column_name]
        for old in _run(sa.select(column).where(column.like("%mail.com")).distinct()).scalars().all():
            _run(table.update().where(column == old).values({column_name: _mailbox_of(old)}))
    # Here the address is part of the key, so two spellings may become one row. The stricter state wins.
    for name, column_name in (("mailboxes", "folded"), ("blocks", "blocked")):
        table, merged = _table(name), dict[tuple[Any, ...], dict[str, Any]]()
        is_gmail = table.c[column_name].like("%mail.com")
        for found in _run(table.select().where(is_gmail)).mappings().all():
            row = {**found, column_name: _mailbox_of(found[column_name])}
            key = tuple(row[column.name] for column in table.primary_key)
            merged[key] = {field: max(value, merged.get(key, row)[field]) for field, value in row.items()}
        _run(table.delete().where(is_gmail))
        op.bulk_insert(table, list(merged.values()))
