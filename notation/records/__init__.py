"""Game records in PGN's container."""

from notation.records.line import Line, Step
from notation.records.reader import read, scan
from notation.records.record import Record

__all__ = ["Line", "Record", "Step", "read", "scan"]
