"""Game records in PGN's container."""

from notation.records.line import Line
from notation.records.reader import read
from notation.records.record import Record

__all__ = ["Line", "Record", "read"]
