"""Which language a mail is written in. Commands and turns are the same in all, so most mail shows none."""

import re
from collections.abc import Iterable

_HIRAGANA = re.compile(r"[ぁ-ゖ]")
_A_WORD = re.compile(r"[ァ-ーｦ-ﾟ]{2}|対局|対戦|投了|棋譜|参加希望")
_JAPANESE = re.compile(r"[ぁ-ゖァ-ーｦ-ﾟ一-鿿]")
_ENGLISH = re.compile(
    r"\b(?:i|you|we|the|to|is|are|this|what|how|hello|hi|please|would|like|thanks|regards|my|me|can)\b",
    re.IGNORECASE,
)
_LETTERS_TO_A_WORD = 4  # of Japanese, against the common words of English
_MOST_READ = 2000


def language_of(lines: Iterable[str]) -> str | None:
    text = " ".join(lines)[:_MOST_READ]
    english = len(_ENGLISH.findall(text))
    # Japanese prose has hiragana. Other writing may be Chinese, or only a name or an address under English.
    is_japanese = _HIRAGANA.search(text) or (_A_WORD.search(text) and not english)
    if is_japanese and len(_JAPANESE.findall(text)) > _LETTERS_TO_A_WORD * english:
        return "ja"
    return "en" if english > 1 else None
