"""Recognises what an app puts above a quote: "On Monday, Bo wrote:", or a copy of the mail's headers.

A heading may hold only dates, addresses, listed words and names. Any other words in it count as typed.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pbem.mail.parse.phrases import any_of, words_of

_LONGEST_LINE = 300
_MOST_WRAPPED_LINES, _MOST_HEADER_LINES = 4, 16
_MOST_NAME_WORDS = 3
_COLONS = (":", "：")

_RULED = r"\*?[-_=]{{2,40}} ?{} ?[-_=]{{2,40}}\*?"
_ORIGINAL = re.compile(_RULED.format(any_of("original_message")), re.IGNORECASE)
_FORWARD = re.compile(
    rf"{_RULED.format(any_of('forwarded'))}|{any_of('forward_follows')} ?[:：]", re.IGNORECASE
)
_FROM = re.compile(rf"\*?{any_of('from')}\s?[:：]", re.IGNORECASE)
_KNOWN_FIELD = re.compile(rf"\*?(?<![^\W\d]){any_of('from', 'other_fields')}\s?[:：]", re.IGNORECASE)
_ANY_FIELD = re.compile(r"\*?[^\W\d]{1,20}\s?[:：]")
_WROTE = re.compile(any_of("wrote"))
_ADDRESS = re.compile(r"(?:mailto:)?(?<![\w.+=-])[\w.+=-]++@[\w-]++(?:\.[a-zA-Z0-9-]++)+")
_BRACKETED_ADDRESS = re.compile(rf"\W*[<\[(] ?{_ADDRESS.pattern}\W*")
_YEAR = re.compile(r"20\d\d|\d[/.]\d\d?[/.]\d")
_TIME = re.compile(rf"\d{any_of('after_the_hour')}\d\d")
_OPENING = re.compile(rf"[- ]*{any_of('before_a_date')} ")
_LETTERS = re.compile(r"[^\W\d_]+")
_HEADING_WORDS = words_of("heading_words")
_TILE = re.compile(r"(?<!\d)[a-zA-Z]{1,2}\d")
_GLUED_RULE = re.compile(r"----(?<!-----)-*+ ?[^\W\d][^-]{3,40}----+")
_GLUED_ATTRIBUTION = re.compile(any_of("glued_attributions"))


@dataclass(frozen=True)
class Correspondents:
    """The names and the subject that a heading may copy, as the reply's own headers show them."""

    own_name: str = "pbem"
    own_address: str = ""
    writer: str = ""
    subject: str = ""

    @cached_property
    def us(self) -> re.Pattern[str]:
        """Matches the server's name, or its address with or without a key."""
        address = re.escape(self.own_address).replace("@", r"(?:\+\w+)?@")
        names = "|".join(filter(None, [address, re.escape(self.own_name)]))
        return re.compile(rf"(?<![a-z])(?:{names})(?![a-z])", re.IGNORECASE)


class Heading(NamedTuple):
    """The lines that an app put above a quote."""

    end: int  # the index of the line after it
    typed: list[str]  # what it holds beyond an app's words
    is_ours: bool  # it names the server as the sender, or nobody
    is_forward: bool = False


def heading_at(lines: list[str], index: int, known: Correspondents) -> Heading | None:
    """Returns the heading of a quote that starts on the line at `index`, or None.

    Among `lines`, each quote is one line that starts with `>`.
    """
    is_forward = _FORWARD.fullmatch(lines[index]) is not None
    if is_forward or _ORIGINAL.fullmatch(lines[index]):
        headers = _headers_at(lines, next_filled(lines, index + 1), known)
        return (headers or Heading(index + 1, [], not is_forward))._replace(is_forward=is_forward)
    return _headers_at(lines, index, known) or _attribution_at(lines, index, known)


def unglued(line: str) -> list[str]:
    """Splits a line where an app ran the writer's words, a heading or its fields together."""
    if "----" in line and (rule := _GLUED_RULE.search(line, 0, 2000)) and _ORIGINAL.fullmatch(rule[0]):
        fields = line[rule.end() :]
        starts = [0, *(field.start() for field in _KNOWN_FIELD.finditer(fields, 0, 2000))]
        rest = (fields[start:end] for start, end in zip(starts, [*starts[1:], len(fields)], strict=True))
        return [line[: rule.start()], rule[0], *rest]
    if line.endswith("_" * 8):
        return [line.rstrip("_"), "_" * 8]
    found = line.endswith(_COLONS) and _GLUED_ATTRIBUTION.search(line, max(0, len(line) - 150))
    if found and _ADDRESS.search(line, found.start()) and not _ADDRESS.search(line[: found.start()][-80:]):
        return [line[: found.start()], line[found.start() :]]
    return [line]


def next_filled(lines: list[str], index: int) -> int:
    """Returns `index`, or the one after it if that line is empty."""
    return index + 1 if index < len(lines) and not lines[index] else index


def is_above_quote(lines: list[str], end: int) -> bool:
    """Whether the first line from `end` on that is not empty is a quote."""
    return "".join(lines[end : end + 2]).startswith(">")


def _headers_at(lines: list[str], index: int, known: Correspondents) -> Heading | None:
    """Returns the copy of a mail's headers that starts on the line at `index`, or None."""
    fields: list[str] = []
    end, last = index, min(len(lines), index + _MOST_HEADER_LINES)
    while (at := next_filled(lines, end)) < last and len(line := lines[at]) <= _LONGEST_LINE:
        if _FROM.match(line) and (at > end or any(map(_FROM.match, fields))):
            break  # it starts other headers
        if _is_field(line, known):
            fields.append(line)
        elif fields and at == end and _goes_on(fields[-1], line, known):
            fields[-1] += f" {line}"
        else:
            break
        end = at + 1
    sender = next(filter(_FROM.match, fields), "".join(fields[:1]))
    is_ours = known.us.search(sender) is not None
    is_copied = any(_ADDRESS.search(each) or _is_dated(each) for each in fields)
    if not (is_ours or (is_copied and _FROM.match(sender) and (fields[1:] or is_above_quote(lines, end)))):
        return None
    return Heading(end, [typed for each in fields if (typed := _typed_in_field(each, known))], is_ours)


def _is_field(line: str, known: Correspondents) -> bool:
    """Whether a line is a copied header. One with an unlisted label must hold only what a header would."""
    if _KNOWN_FIELD.match(line):
        return True
    value = line[label.end() :] if (label := _ANY_FIELD.match(line)) else ""
    is_copied = _ADDRESS.search(value) or _is_dated(value) or _is_in_subject(value, known)
    return bool(is_copied) and not _typed_in_field(line, known)


def _goes_on(field: str, line: str, known: Correspondents) -> bool:
    """Whether a line is the wrapped end of the copied header above it."""
    value = re.split("[:：]", field, maxsplit=1)[1]
    if not value.strip("* "):
        return bool(_ADDRESS.search(line) or _is_dated(line) or known.us.search(line))
    is_subject = _is_in_subject(value, known) and _is_in_subject(f"{value} {line}", known)
    return is_subject or _BRACKETED_ADDRESS.fullmatch(line) is not None


def _is_in_subject(text: str, known: Correspondents) -> bool:
    return bool(text.strip("* ")) and "".join(text.strip("* ").split()) in "".join(known.subject.split())


def _typed_in_field(field: str, known: Correspondents) -> str:
    """Returns a copied header if it has words that no app would have put there, or else nothing."""
    label, value = re.split("[:：]", field, maxsplit=1)
    before, words, after = _other_words(value, known, _LETTERS.findall(known.subject.casefold()))
    may_be_a_name = _FROM.match(field) or _BRACKETED_ADDRESS.match(after)
    if not words or (may_be_a_name and _is_name(before, words, after, known)):
        return ""
    return f"{label}: {words}" if _is_dated(before + after) else field  # with its date it could not be learnt


def _attribution_at(lines: list[str], index: int, known: Correspondents) -> Heading | None:
    """Returns the heading such as "On Monday, Bo wrote:" that starts on the line at `index`, or None."""
    text, end = _unwrapped(lines, index)
    has_colon = text.endswith((*_COLONS, "--"))
    if len(text) > _LONGEST_LINE or not (has_colon or is_above_quote(lines, end)):
        return None
    is_ours, has_address = known.us.search(text) is not None, _ADDRESS.search(text) is not None
    signs = [_is_dated(text) or _OPENING.match(text), is_ours or has_address, _WROTE.search(text)]
    if sum(map(bool, signs)) < 2:
        return None
    before, words, after = _other_words(text, known)
    if not words or (_is_name(before, words, after, known) and (has_colon or all(signs))):
        return Heading(end, [], is_ours)
    is_before_address = _ADDRESS.search(after) if _is_dated(before) else _BRACKETED_ADDRESS.match(after)
    if has_colon and is_before_address:
        # Such as a name from an address book. Without the date it is the same each time, and can be learnt.
        return Heading(end, [f"From: {words}"], is_ours)
    return None


def _unwrapped(lines: list[str], index: int) -> tuple[str, int]:
    """Returns a line joined with those that may be the rest of its attribution, and the index after them."""
    text, end = lines[index][: _LONGEST_LINE + 1], index + 1
    may_be_wrapped = _is_dated(text) or ("<" in text and (text.endswith("<") or _ADDRESS.search(text)))
    for line in lines[end : index + _MOST_WRAPPED_LINES] if may_be_wrapped else ():
        starts_another = _OPENING.match(line) or (_YEAR.search(text) and _YEAR.search(line, 0, _LONGEST_LINE))
        if text.endswith((*_COLONS, "--")) or not line or line.startswith(">") or starts_another:
            break
        text, end = f"{text} {line}", end + 1
    return text, end


def _is_dated(text: str) -> bool:
    return bool(_YEAR.search(text) or _TIME.search(text))


def _other_words(text: str, known: Correspondents, copied: Collection[str] = ()) -> tuple[str, str, str]:
    """Splits a heading into three, of which the middle part spans all the words that are not an app's."""
    masked, copied = text, {*copied, *_LETTERS.findall(known.writer.casefold())}
    for pattern in (_ADDRESS, _WROTE, known.us):
        masked = pattern.sub(lambda found: " " * len(found[0]), masked)
    others = [
        word
        for word in _LETTERS.finditer(masked)
        if word[0].casefold() not in copied
        and (word[0].casefold() not in _HEADING_WORDS or _TILE.match(masked, word.start()))
    ]
    if not others:
        return text, "", ""
    start, end = others[0].start(), others[-1].end()
    end += len(text[end:]) - len(text[end:].lstrip("0123456789"))
    return text[:start], text[start:end], text[end:]


def _is_name(before: str, words: str, after: str, known: Correspondents) -> bool:
    """Whether the other words of a heading are the sender's name, by their form and their place."""
    parts = _LETTERS.findall(words)
    is_titled = all(part == part.title() for part in parts) and len(parts) <= _MOST_NAME_WORDS
    is_named = known.us.search(_ADDRESS.sub("", before + after)) or _ADDRESS.search(before)
    is_in_place = _BRACKETED_ADDRESS.match(after) or not _ADDRESS.search(after)
    return bool((is_titled or len(parts) == 1) and is_in_place and not is_named and not _TILE.search(words))
