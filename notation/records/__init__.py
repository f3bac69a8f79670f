"""Game records in PGN's container."""

from notation.records.reader import read, scan
from notation.records.record import Line, Record, Step

__all__ = ["Line", "Record", "Step", "read", "scan"]
