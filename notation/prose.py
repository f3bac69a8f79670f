"""Pieces of English that explanations share."""

from collections.abc import Iterable


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """Join as in `a, b and c`."""
    words = list(items)
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def shortened(text: str, width: int = 80) -> str:
    """Someone's text on one printable line, fit to be quoted in a message."""
    line = " ".join(text[: width * 4].split())
    line = "".join(char if char.isprintable() else "?" for char in line)
    return line if len(line) <= width else line[: width - 3] + "..."
