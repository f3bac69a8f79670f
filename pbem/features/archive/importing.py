"""Brings records from elsewhere into the archive. They are kept whole, unrated, and belong to no account."""

import re
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime

from notation import Record
from notation.messages import shortened
from pbem.db import Connection
from pbem.features.archive import indexing
from pbem.play.accounts.players import Player
from pbem.play.games import games, movetexts
from pbem.play.games.games import NO_ACCOUNT, UNKNOWN_DATE, Status, StoredGame

_YEAR_AND_MONTH = re.compile(r"(?!0000)([0-9]{4})(?:[-./](0?[1-9]|1[0-2]))?(?![0-9])")


def add(db: Connection, record: Record, now: datetime) -> bool:
    """False if the archive has the game already."""
    if movetexts.has_import(db, text := str(record)) or _was_played_here(db, record):
        return False
    white, black = (
        Player(NO_ACCOUNT, shortened(record.tags.get(side, "")) or "?") for side in ("White", "Black")
    )
    *earlier, _ = deque(record.positions(), maxlen=2)
    game = StoredGame(
        variant=record.start.variant,
        white=white,
        black=black,
        rated=False,
        start_fen=record.start.fen(),
        previous_fen=earlier[0].fen() if earlier else None,
        fen=record.end.fen(),
        ply=len(record.turns),
        status=Status.UNFINISHED if record.result == "*" else Status.FINISHED,
        result=record.result,
        termination=shortened(record.tags.get("Termination", "")) or None,
        started_at=_date(record.tags.get("Date", "")),
        updated_at=now,
    )
    partial_date = None if game.day else _partial_date(record.tags.get("Date", ""))
    indexing.add(db, movetexts.add_import(db, game, text, partial_date), record.turns)
    return True


def _was_played_here(db: Connection, record: Record) -> bool:
    """Whether this is our own export, perhaps from before the game went on. Notes make it something new."""
    numbered = re.search(r"/games/([0-9]{1,9})$", record.tags.get("Site", ""))
    game = games.get(db, int(numbered[1])) if numbered and not record.notes else None
    return (
        game is not None
        and not game.is_imported
        and (game.start, game.day) == (record.start, _date(record.tags.get("Date", "")).date())
        and (game.white.name, game.black.name) == (record.tags.get("White"), record.tags.get("Black"))
        and record.result in ("*", game.result)
        and games.turns_of(db, game)[: len(record.turns)] == list(map(str, record.turns))
    )


def _date(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y.%m.%d").replace(tzinfo=UTC)
    return UNKNOWN_DATE


def _partial_date(text: str) -> str | None:
    """The month or the year of a date that gives no day, such as `2024.07.??`."""
    known = _YEAR_AND_MONTH.match(text)
    return "-".join(part.zfill(2) for part in known.groups() if part) if known else None
