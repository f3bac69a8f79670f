"""Lists games by colour and by partly known dates, counts them, and indexes the parts of players' names."""

import re
import unicodedata
from datetime import date

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_DATE_TAG = re.compile(rb'^\[Date "(?!0000)([0-9]{4})(?:[-./](0?[1-9]|1[0-2]))?(?![0-9])', re.MULTILINE)
_LETTERS = dict(zip("øłđðħıŧæœþ", [*"olddhit", "ae", "oe", "th"], strict=True))
_LETTERS |= {chr(katakana): chr(katakana - 0x60) for katakana in range(0x30A1, 0x30F7)}
_DAY = 2**31
_SIDES = {
    "white": "coalesce('#' || white_id, '@' || folded_white)",
    "black": "coalesce('#' || black_id, '@' || folded_black)",
}


def upgrade() -> None:
    op.add_column("imports", sa.Column("partial_date", sa.Text))
    op.create_table(
        "listing_counts",
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("period", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("games", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("holder", "period", "kind", name="pk_listing_counts"),
        sqlite_with_rowid=False,
    )
    endings = op.create_table(
        "name_endings",
        sa.Column("ending", sa.LargeBinary, nullable=False),
        sa.Column("start", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("ending", "start", "holder", name="pk_name_endings"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_name_endings_holder", "name_endings", ["holder"])
    db = op.get_bind()
    op.execute("DELETE FROM listings WHERE holder <> ''")
    _place_partial_dates(db)
    _list_and_count(db)
    _index_names(db, endings)


def _place_partial_dates(db: sa.Connection) -> None:
    """Such games were listed on day 1, with those that have no date."""
    undated = f"SELECT kind, place - {_DAY} FROM listings WHERE place < {2 * _DAY}"
    head = sa.text("SELECT record FROM imports WHERE game_id = :number")
    for kind, number in db.execute(sa.text(undated)).all():
        if known := _DATE_TAG.search(db.scalar(head, {"number": number}) or b""):
            year, month = int(known[1]), int(known[2] or 0)
            db.execute(
                sa.text("UPDATE imports SET partial_date = :date WHERE game_id = :number"),
                {"date": f"{year:04}-{month:02}" if month else f"{year:04}", "number": number},
            )
            db.execute(
                sa.text(
                    "UPDATE listings SET kind = :new_kind, place = :new_place "
                    "WHERE holder = '' AND kind = :kind AND place = :place"
                ),
                {
                    "kind": kind,
                    "place": _DAY + number,
                    "new_kind": f"{kind} {'month' if month else 'year'}",
                    "new_place": date(year, month or 1, 1).toordinal() * _DAY + number,
                },
            )


def _list_and_count(db: sa.Connection) -> None:
    """Everyone's list and each side's get counters. A pair's list has none, and so comes last."""
    _list(db, _SIDES["white"])
    _list(db, f"'\n' || {_SIDES['black']}")
    for level in range(3):
        op.execute(
            "INSERT INTO listing_counts (holder, period, kind, games) "
            f"SELECT holder, {level * 2**22} + place / {_DAY * 32**level}, kind, count(*) FROM listings "
            "WHERE kind NOT LIKE '% running' GROUP BY 1, 2, 3"
        )
    _list(db, f"{_SIDES['white']} || '\n' || {_SIDES['black']}")


def _list(db: sa.Connection, holder: str) -> None:
    columns = "kind, place, ply, white_id, black_id, imported_white, imported_black"
    db.execute(
        sa.text(
            f"INSERT INTO listings (holder, {columns}) SELECT {holder}, {columns} "
            f"FROM listings LEFT JOIN imports ON game_id = place % {_DAY} WHERE holder = '' ORDER BY 1, 2, 3"
        )
    )


def _index_names(db: sa.Connection, endings: sa.Table) -> None:
    accounts = db.execute(sa.text("SELECT id, name FROM players WHERE name <> 'anonymous'"))
    names = {f"#{number}": name for number, name in accounts}
    for pair in db.execute(sa.text("SELECT white, black FROM imports ORDER BY game_id")):
        for name in pair:
            names.setdefault(f"@{name.casefold()}", name)
    rows = [
        {"ending": text[start:].encode(), "start": start, "holder": holder, "name": name}
        for holder, name in names.items()
        for text in [_plain(name)]
        for start in range(len(text) or 1)
    ]
    if rows:
        db.execute(endings.insert(), rows)


def _plain(name: str) -> str:
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    kept = [_LETTERS.get(char, char) for char in apart if char.isalnum() or char in "\u3099\u309a"]
    return unicodedata.normalize("NFC", "".join(kept))
