"""Loads what mail apps and gateways write in each language, from the lists in `words/CODE.toml`."""

import re
import tomllib
from pathlib import Path

_WORDS = Path(__file__).with_name("words")


def load(folder: Path) -> dict[str, list[str]]:
    """Returns each list with the entries of all languages. `en.toml` says which lists there are."""
    english = folder / "en.toml"
    lists: dict[str, list[str]] = tomllib.loads(english.read_text(encoding="utf-8"))
    for path in sorted(set(folder.glob("*.toml")) - {english}):
        for name, entries in tomllib.loads(path.read_text(encoding="utf-8")).items():
            if name not in lists:
                raise ValueError(f"{path} has a list called {name}, and en.toml has none.")
            lists[name] += entries
    return lists


_LISTS = load(_WORDS)


def any_of(*names: str) -> str:
    """Returns a regular expression that matches any entry of the named lists, in any language."""
    return f"(?:{'|'.join(entry for name in names for entry in _LISTS[name]) or '(?!)'})"


def words_of(name: str) -> frozenset[str]:
    """Returns the words of a list whose entries are plain words with spaces between them."""
    return frozenset(" ".join(_LISTS[name]).casefold().split())


# A game's number as our mail writes it. The number is the only group.
GAME_NUMBER = rf"{any_of('before_game_number')}([0-9]{{1,9}})(?![0-9]|{any_of('counters')})"
# All that mail apps put before the subject of a reply or a forward, such as "Re[2]: Fwd: ".
SUBJECT_PREFIX = re.compile(rf"(?:{any_of('subject_prefixes')}(?:\[\d+\])? ?[:：] ?)+", re.IGNORECASE)
