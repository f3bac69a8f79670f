"""Which language a mail is written in. Commands and turns are the same in all, so most mail shows none."""

import re
from collections.abc import Iterable

_KANA = re.compile(r"[ぁ-ゖァ-ヺｦ-ﾝ]")
_JAPANESE = re.compile(r"[ぁ-ゖァ-ーｦ-ﾟ一-鿿]")
_ENGLISH = re.compile(
    r"\b(?:i|you|we|the|to|is|are|this|what|how|hello|hi|please|would|like|thanks|my|me|can)\b", re.IGNORECASE
)
_LETTERS_TO_A_WORD = 4  # of Japanese, against the common words of English
_MOST_READ = 2000


def language_of(lines: Iterable[str]) -> str | None:
    text = " ".join(lines)[:_MOST_READ]
    english = len(_ENGLISH.findall(text))
    # Without kana it may be Chinese, or only a name.
    if _KANA.search(text) and len(_JAPANESE.findall(text)) > _LETTERS_TO_A_WORD * english:
        return "ja"
    return "en" if english > 1 else None
