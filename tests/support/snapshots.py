"""Copies the outcome of a common opening, such as a started game, from the first test that played it."""

import sqlite3
import zlib
from contextlib import closing
from copy import copy
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

_FILE_HEADER = 100  # bytes, which count the writes and so differ between equal databases


class _Snapshot(NamedTuple):
    database: bytes
    now: datetime
    random_state: tuple
    sent: list
    result: object


class Snapshots:
    """What each step has made of each state of a club on SQLite.

    A step is copied only into a club whose database, clock and settings are just as they were when it ran.
    """

    def __init__(self):
        self._taken = {}
        self._reached = set()

    def after(self, club, name, step):
        """Brings `club` to where `step` would, and returns what `step` would."""
        with closing(sqlite3.connect(club.settings.database)) as file:
            state = _state(club, file.serialize())
            if club.sent and state not in self._reached:  # its keys are random, so no test will be here again
                return step()
            if taken := self._taken.get((state, name)):
                _restore(club, file, taken)
                return copy(taken.result)
            already, result = len(club.sent), step()
            database = file.serialize()
        self._reached.add(_state(club, database))
        self._taken[state, name] = _Snapshot(
            zlib.compress(database, 1), club.now, club.random.getstate(), club.sent[already:], copy(result)
        )
        return result


def _state(club, database):
    settings = club.settings.model_dump_json(exclude={"data"})
    return sha256(database[_FILE_HEADER:]).digest(), club.now, hash(club.random.getstate()), settings


def _restore(club, file, taken):
    database = bytearray(zlib.decompress(taken.database))
    database[18:20] = b"\1\1"  # out of WAL mode, which a database in memory cannot be in
    with closing(sqlite3.connect(":memory:")) as source:
        source.deserialize(database)
        file.execute("PRAGMA synchronous=OFF")
        source.backup(file)
    club.now = taken.now
    club.random.setstate(taken.random_state)
    club.sent += taken.sent
