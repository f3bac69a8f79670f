"""Reads and writes game records, in PGN's format with each game's own turns."""

from notation.records.reader import read, scan
from notation.records.record import Line, Record, Step

__all__ = ["Line", "Record", "Step", "read", "scan"]
