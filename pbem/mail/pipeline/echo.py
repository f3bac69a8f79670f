"""Keeps a stranger's text out of our answer. Its From may be forged, and we would carry spam to a victim."""

import re
from collections.abc import Iterable
from typing import cast

from notation.messages import Message, Value
from pbem.mail.parse.incoming import Incoming
from pbem.play.accounts.accounts import RESERVED_NAMES
from pbem.play.events import BadInput, Refusal

_LEFT_OUT = "[...]"
_WORD = re.compile(r"[^\W_]+")


def without_their_words(refusal: Refusal, mail: Incoming, verbs: Iterable[str]) -> Refusal:
    """Returns a refusal with dots in place of each value that has a word from the mail in it."""
    ours, theirs = {*verbs, *RESERVED_NAMES}, f"{mail.headers.subject}\n{mail.text}".casefold()

    def cleaned(value: Value) -> Value:
        if isinstance(value, Message):
            return Message(
                value.template, value.plural, {name: cleaned(each) for name, each in value.values.items()}
            )
        if isinstance(value, tuple):
            return tuple(cast(str, cleaned(item)) for item in value)
        words = set(_WORD.findall(str(value).casefold())) - ours if isinstance(value, str) else set()
        is_theirs = any(
            word in theirs or not word.isascii() for word in words if not word.isdigit() or len(word) > 2
        )
        return _LEFT_OUT if is_theirs else value

    return BadInput(cast(Message, cleaned(refusal.explain())))
