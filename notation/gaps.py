"""Writes the board of a position string. JSON has one for every turn, so it works on bytes."""

LOWER_CASE = ord("a") - ord("A")
_GAPS = [(b"." * length, b"%d" % length) for length in range(12, 0, -1)]


def with_gaps_counted(rows: bytes) -> str:
    """Put its length in place of each run of up to 12 dots."""
    for dots, length in _GAPS:
        rows = rows.replace(dots, length)
    return rows.decode()
