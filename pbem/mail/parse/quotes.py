"""Separates what a person typed from what their mail app quoted.

Our mail stands between two markers. Each is one short word, so no app wraps it, and the pair shares a
tag that only the mail's reader has seen, so no text inside can close it early. Only the first words stand
before the opening marker, for an inbox to show. The tag ends with their length and checksum, which find them.
"""

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice, takewhile
from zlib import crc32

from pbem.mail.parse import boilerplate, headings

MOST_LINES = 4000  # a quote counts as one; text that is wrapped as usual reaches the limit on size first
CLOSELY_READ = 200  # lines; further down, notices stay, and whatever may be a heading ends the text
_OPENING = re.compile(r"\[pbem:begin:([0-9a-f]{10}(?:([0-9a-f]{2})([0-9a-f]{6}))?)\]", re.IGNORECASE)
_LETTER = re.compile(r"[^\W_]")  # only letters and digits are sure to survive quoting
_MOST_FIRST_LETTERS, _SEARCHED_ABOVE, _MOST_SEARCHES = 255, 1000, 5
_SIGNATURE = re.compile(r"[-–—－ー]{2}|\*-- ?\*")
_QUOTE_MARKS = (">", "＞")
_COLONS = (":", "：")
_LINE_OR_QUOTE = re.compile(r"(\s*+)(?:([>＞].*+(?:\s*+[>＞].*+)*+)|(.++)|\Z)")
_ROW = re.compile(r"[^\d\s][^:：]{0,40}(?::\s|：)|==|- |\s\s")  # of a table or a board in our mail

# Each quote becomes one of these lines.
_QUOTE = ">"
_BARE_QUOTE = "> bare"  # our mail with no `>` before it, so that only its markers show it
_BARE_QUOTE_SIGN = "\0"  # stands for a bare quote until the text is split into lines


def markers(secret: str, first_words: str = "") -> tuple[str, str]:
    """Returns the opening and the closing marker for a mail that we send.

    `first_words` are those that will stand before the opening one.
    """
    tag = sha256(f"marker {secret}".encode()).hexdigest()[:10]
    if letters := "".join(_LETTER.findall(first_words))[:_MOST_FIRST_LETTERS]:
        tag += f"{len(letters):02x}{_checksum(letters)}"
    return f"[pbem:begin:{tag}]", f"[pbem:end:{tag}]"


def _checksum(letters: str) -> str:
    return f"{crc32(letters.casefold().encode()):08x}"[:6]


def has_our_mail(text: str) -> bool:
    """Whether a text quotes a mail of ours, as an opening marker shows."""
    return _OPENING.search(text) is not None


def our_mail(text: str) -> str:
    """Returns the first mail of ours that a text quotes, unquoted, with a line to each paragraph or row."""
    _, quoted, _ = next(_our_mails(text), (0, "", 0))
    pieces, above = [], ""
    for raw in quoted.split("\n", MOST_LINES)[:MOST_LINES]:
        line = re.sub(r"^(?:\s*[>＞|])+ ?", "", raw).rstrip()
        if not (above and line) or above.endswith("==") or _ROW.match(line):
            pieces.append("\n")
        elif not re.search(r"\w-$", above[-2:]):  # some apps wrap at a turn's hyphen
            pieces.append(" ")
        pieces.append(" ".join(line.split()))
        above = line
    return "".join(pieces).strip()


def without_our_mail(text: str) -> str:
    """Returns a text with one placeholder line in place of each mail of ours that it quotes."""
    kept, at = [], 0
    for count, (start, _, end) in enumerate(_our_mails(text)):
        above = text[at:start]
        is_bare = not above.rpartition("\n")[2].lstrip().startswith(_QUOTE_MARKS)
        if count < _MOST_SEARCHES and (opening := _OPENING.match(text, start)) and opening[2]:
            near = _without_first_words(above[-_SEARCHED_ABOVE:], int(opening[2], 16), opening[3].lower())
            above = above[:-_SEARCHED_ABOVE] + near
        kept += [above, f"\n{_BARE_QUOTE_SIGN if is_bare else _QUOTE}\n"]
        at = end
    return "".join([*kept, text[at:]])


def _without_first_words(text: str, length: int, checksum: str) -> str:
    """Removes our mail's first words from a text, finding them by the count and checksum of their letters.

    Every copy goes, however it was wrapped or decorated, since a gateway's banner may repeat them.
    """
    places = [found.start() for found in _LETTER.finditer(text)]
    letters, kept, at = "".join(text[place] for place in places), [], 0
    for first in range(len(letters) - length + 1 if length else 0):
        if places[first] >= at and _checksum(letters[first : first + length]) == checksum:
            kept.append(text[at : places[first]].rstrip("*_#"))
            at = places[first + length - 1] + 1
            while at < len(text) and not (text[at].isspace() or text[at].isalnum()):
                at += 1
    return "".join([*kept, text[at:]])


def typed_lines(text: str, *, is_marked: bool, answers_self: bool) -> list[str]:
    """Returns the lines of a text that its writer typed, with an empty one between paragraphs.

    is_marked: any quoted text has our markers, since this replies to our mail or to none
    answers_self: it replies to the person's own earlier mail, whose commands are quoted unmarked
    """
    typed: list[str] = []
    room = CLOSELY_READ
    for above, stretch in _stretches(_lines(text), is_marked, answers_self):
        in_footer = bool(typed) and above == _BARE_QUOTE
        close, rest = stretch[:room], stretch[room:]
        room -= len(close)
        for line in [*boilerplate.without_boilerplate(close, bool(typed), in_footer), *rest, ""]:
            if line or (typed and typed[-1]):
                typed.append(line)
    return list(takewhile(bool, typed)) if answers_self else typed[:-1]


def _our_mails(text: str) -> Iterator[tuple[int, str, int]]:
    """Yields, for each mail of ours in a text, its start, what stands between its markers, and its end."""
    end = 0
    while opening := _OPENING.search(text, end):
        closing = f"[pbem:end:{opening[1]}]"
        found = text.find(closing, opening.end())
        end = found + len(closing) if found >= 0 else len(text)
        yield opening.start(), text[opening.end() : found if found >= 0 else end], end


def _lines(text: str) -> list[str]:
    """Splits a text into stripped lines, of which a whole quote is one, and so is a run of empty ones.

    A line is cut in two where an app glued a heading or a signature to it.
    """
    lines: list[str] = []
    for found in islice(_LINE_OR_QUOTE.finditer(without_our_mail(text)), MOST_LINES):
        gap, quote, line = found.groups()
        if gap.count("\n") > 1:
            lines.append("")
        if quote or line == _BARE_QUOTE_SIGN:
            lines.append(_QUOTE if quote else _BARE_QUOTE)
        elif line:
            lines += _unglued(line.rstrip()) if len(lines) < CLOSELY_READ else [line.rstrip()]
    return lines


def _is_banner(lines: list[str]) -> bool:
    """Whether the lines above our quoted mail are a gateway's banner, and not the writer's.

    A banner names no tile, unless it is the kind that repeats the start of our mail.
    """
    text = " ".join(lines[:20])[:2000]
    return "pbem" in text or not boilerplate.names_a_tile(text)


def _unglued(line: str) -> list[str]:
    """Splits a line where an app put a quote's heading or its signature straight after the writer's words."""
    below: list[str] = []
    for glued_at in (headings.glued_at, boilerplate.signature_at):
        if at := glued_at(line):
            line, below = line[:at].rstrip(), [line[at:], *below]
    return [line, *below]


def _stretches(lines: list[str], is_marked: bool, answers_self: bool) -> Iterator[tuple[str, list[str]]]:
    """Yields each run of lines that is no quote and no heading of one, as the quote above it and the run."""
    above, stretch = "", list[str]()
    index = next_quote = 0
    while index < len(lines):
        line = lines[index]
        if line.startswith(_QUOTE):
            yield above, stretch
            above, stretch, index = line, [], index + 1
            continue
        if _SIGNATURE.fullmatch(line) or headings.starts_a_forward(line):
            break
        if index >= CLOSELY_READ and (line.endswith(_COLONS) or headings.may_introduce_quote(line)):
            break
        heading = headings.heading_at(lines, index) if line and index < CLOSELY_READ else None
        if answers_self and (heading or line.endswith(_COLONS)):
            break
        if heading is None and (is_marked or not headings.may_introduce_quote(line)):
            stretch.append(line)
            index += 1
            continue
        end, copies_headers = heading or (index + 1, False)
        while next_quote < len(lines) and (next_quote < end or not lines[next_quote].startswith(_QUOTE)):
            next_quote += 1
        quote = "".join(lines[next_quote : next_quote + 1])
        if not is_marked and not headings.are_only_fields(lines[end:next_quote]):
            break  # What follows is quoted, and nothing shows where it ends.
        if copies_headers or not is_marked or (quote == _BARE_QUOTE and _is_banner(lines[end:next_quote])):
            index = next_quote  # a banner above our mail is quoted with it
        elif quote or not any(lines[end : end + 2]) or "pbem" in line:
            stretch.append("")  # some type between the heading and the quote, or in its place
            index = end
        else:
            stretch.append(line)  # the heading is kept, to show that the next words are someone else's
            index += 1
    yield above, stretch


# Before the operator's words. What follows it is never read in a reply, even one that lacks our markers.
MARGIN = "¦"
