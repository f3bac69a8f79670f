"""Recognises what an app puts above a quote: "On Monday, Bo wrote:", or a copy of the mail's headers."""

import re
from typing import NamedTuple

from pbem.mail.parse.boilerplate import names_a_tile
from pbem.mail.parse.phrases import any_of

_LONGEST_LINE = 300
_MOST_WRAPPED_LINES = 4
_COLONS = (":", "：")

_FORWARD = re.compile(rf"-{{3,}}+ ?{any_of('forwarded')}|{any_of('forward_follows')} ?[:：]", re.IGNORECASE)
_ORIGINAL = re.compile(rf"\*?[-_=]{{2,40}} ?{any_of('original_message')} ?[-_=]{{2,40}}", re.IGNORECASE)
_RULE = re.compile(r"-{3,}+[^-]{4,40}-{3,}|_{8,}")
_FROM = re.compile(rf"\*?{any_of('from')}\s?[:：]", re.IGNORECASE)
_KNOWN_FIELD = re.compile(rf"\*?{any_of('from', 'other_fields')}\s?[:：]", re.IGNORECASE)
_FIELD = re.compile(r"\*?[^\W\d][\w -]{0,20}\s?[:：]")
_WROTE = re.compile(any_of("wrote"))
_ADDRESS = re.compile(r"@[\w-]+\.\w")
_DATE = re.compile(r"20\d\d|\d[/.]\d\d?[/.]\d")
_TIME = re.compile(rf"\d{any_of('after_the_hour')}\d\d")
_OPENING = re.compile(rf"[- ]*(?:{any_of('before_a_date')} |(?:\w{{2,12}}\.?,? )?\d)")
_GLUED_RULE = re.compile(r"----(?<!-----)-*+ ?[^\W\d][^-]{3,40}----")
_GLUED_ATTRIBUTION = re.compile(any_of("glued_attributions"))


class Heading(NamedTuple):
    """The lines that an app put above a quote: where they end, and whether they copy the mail's headers."""

    end: int  # the index of the line after the heading
    copies_headers: bool  # as apps do that put no `>` before the quote


def starts_a_forward(line: str) -> bool:
    return _FORWARD.match(line) is not None


def heading_at(lines: list[str], index: int) -> Heading | None:
    """Returns the heading of a quote that starts on the line at `index`, or None.

    Among `lines`, each quote is one line that starts with `>`.
    """
    line = lines[index]
    if _ORIGINAL.match(line):
        return Heading(index + 1, True)
    if _RULE.match(line) and not _WROTE.search(line, 0, _LONGEST_LINE):
        below = next_filled(lines, index + 1)
        is_heading = _is_quote(lines, below) or _are_headers(lines, below, under_a_rule=True)
        return Heading(index + 1, True) if is_heading else None
    if _KNOWN_FIELD.match(line) and _are_headers(lines, index, under_a_rule=False):
        return Heading(index + 1, True)
    end = _end_of_attribution(lines, index)
    return Heading(end, False) if end else None


def may_introduce_quote(line: str) -> bool:
    """Whether a line could be the heading of a quote.

    This is looser than `heading_at`, for a mail whose quote has none of our markers.
    """
    if len(line) > _LONGEST_LINE:
        return False
    is_attribution = line.endswith(_COLONS) and (
        "@" in line or _DATE.search(line) or _TIME.search(line) or _WROTE.search(line)
    )
    return bool(is_attribution or _RULE.fullmatch(line) or _FROM.match(line))


def are_only_fields(lines: list[str]) -> bool:
    """Whether some lines are nothing but copied headers, such as `Sent:` and `Subject:`."""
    return all(_FIELD.match(line) for line in lines if line)


def glued_at(line: str) -> int:
    """Returns the index of a quote's heading that follows the writer's words on the same line, or 0."""
    if "----" in line and (rule := _GLUED_RULE.search(line, 0, 2000)):
        return rule.start() if line[: rule.start()].strip("*-") else 0
    if line.endswith("_" * 8):
        return len(line.rstrip("_"))
    if line.endswith(_COLONS) and (found := _GLUED_ATTRIBUTION.search(line, max(0, len(line) - 150))):
        is_typed = found[0].startswith("On ") or names_a_tile(line[: found.start()][-_LONGEST_LINE:])
        if is_typed and line[: found.start()].strip("- ") and _ADDRESS.search(line, found.start()):
            return found.start()
    return 0


def next_filled(lines: list[str], index: int) -> int:
    """Returns `index`, or the one after it if that line is empty."""
    return index + 1 if index < len(lines) and not lines[index] else index


def _is_quote(lines: list[str], index: int) -> bool:
    return index < len(lines) and lines[index].startswith(">")


def _are_headers(lines: list[str], index: int, under_a_rule: bool) -> bool:
    """Whether a copy of a mail's headers starts on the line at `index`.

    `From: d1` over `To: d3` is a turn. Under a ruled line, headers are known by their form in any language.
    """
    block = [line[:_LONGEST_LINE] for line in lines[index : index + 8] if line]
    if not block or not _FIELD.match(block[0]) or names_a_tile(block[0]):
        return False
    if under_a_rule and (_FROM.match(block[0]) or _ADDRESS.search(block[0])):
        return bool(_FROM.match(block[0])) or len([*filter(_FIELD.match, block[:3])]) == 3
    known = [*filter(_KNOWN_FIELD.match, block[:4])]
    is_above_quote = len(block) > 1 and block[1].startswith(">")
    return any(map(_FROM.match, known)) and (len(known) > 1 or is_above_quote)


def _end_of_attribution(lines: list[str], index: int) -> int | None:
    """Returns the index after a heading such as "On Monday, Bo wrote:" that starts at `index`, or None."""
    text = lines[index]
    for end in range(index + 1, index + 1 + _MOST_WRAPPED_LINES):
        if len(text) > _LONGEST_LINE:
            break
        is_last = end == len(lines) or not lines[end] or lines[end].startswith(">")
        if is_last or text.endswith(_COLONS):
            is_whole = end == index + 1 or _TIME.search(text) or len(lines[index]) > 45
            if is_whole and _is_attribution(text, _is_quote(lines, next_filled(lines, end))):
                return end
            break
        if end == index + 1 and not _may_be_wrapped(text):
            break
        if _DATE.search(text) and _DATE.search(lines[end], 0, _LONGEST_LINE):
            break  # the next line is an attribution by itself
        text = f"{text} {lines[end]}"
    return None


def _may_be_wrapped(line: str) -> bool:
    """Whether a line could be the first of an attribution that an app wrapped."""
    if _OPENING.match(line):
        return bool(_DATE.search(line) or _TIME.search(line))
    return "<" in line and bool(_ADDRESS.search(line) and _WROTE.search(line))


def _is_attribution(text: str, is_above_quote: bool) -> bool:
    """Whether a text says who wrote a quoted mail, as "On Monday, Bo wrote:" does."""
    has_colon = text.endswith(_COLONS)
    if not (has_colon or is_above_quote):
        return False
    is_dated, has_address, has_verb = (bool(sign.search(text)) for sign in (_DATE, _ADDRESS, _WROTE))
    if not has_colon:
        is_likely = is_dated and bool(_OPENING.match(text)) and (has_verb or (has_address and "<" in text))
    elif is_above_quote:
        is_likely = has_verb or has_address or (is_dated and bool(_TIME.search(text)))
    else:
        is_likely = is_dated + has_address + has_verb > 1
    return is_likely and not names_a_tile(text) and not text.lower().startswith("say ")
