"""Splits a layout that is too long for one mail into pages, each of which is sent as a mail of its own.

Gmail hides what follows the first 102 KB of a mail's HTML.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from notation.messages import msg, verbatim
from pbem.languages import Reader
from pbem.mail.send.blocks import Block, Paragraph, Rules, Tone
from pbem.mail.send.layout import Layout
from pbem.play.report import Table

MOST_BYTES = 95_000  # of encoded HTML. It leaves room for the note on each page, and for a relay's footer

_HEADING = re.compile(r"^(?=#+ )", re.MULTILINE)


def split(layout: Layout, size_of: Callable[[Layout], int], reader: Reader) -> list[Layout]:
    """Returns a layout's pages, each filled as far as it goes. `size_of` measures a layout in bytes."""
    frame = size_of(replace(layout, blocks=[]))
    room = MOST_BYTES - frame

    def fitting(run: list[Block]) -> Iterator[tuple[list[Block], int]]:
        """Yields a run of blocks with its size, or its pieces if it is too long for a page."""
        size = size_of(replace(layout, blocks=run)) - frame
        pieces = [] if size <= room else run if run[1:] else _pieces(run[0], reader)
        if not pieces[1:]:
            yield run, size
            return
        for piece in pieces:
            yield from fitting([piece])

    pages: list[list[Block]] = []
    left = -1
    for run, size in (each for section in _sections(layout.blocks) for each in fitting(section)):
        if size > left:
            pages.append([])
            left = room
        pages[-1] += run
        left -= size
    return [
        replace(layout, blocks=[*_page_note(number, len(pages)), *blocks])
        for number, blocks in enumerate(pages, 1)
    ]


def _sections(blocks: list[Block]) -> list[list[Block]]:
    """Groups blocks under their headings, so that one game's news and board can stay on one page."""
    sections: list[list[Block]] = []
    for block in blocks:
        if not sections or (isinstance(block, Paragraph) and block.tone is Tone.HEADING):
            sections.append([])
        sections[-1].append(block)
    return sections


def _pieces(block: Block, reader: Reader) -> list[Block]:
    """Cuts a block into smaller ones. Those that are never long, such as a board, stay whole."""
    match block:
        case Rules(markdown):
            return [Rules(section) for section in _HEADING.split(markdown) if section]
        case Table(title, rows) if middle := len(rows) // 2:
            return [Table(title, rows[:middle]), Table(title, rows[middle:])]
        case Paragraph(words) if middle := len(text := words.say(reader)) // 2:
            cut = text.rfind(" ", middle // 2, middle) + 1 or middle
            return [replace(block, words=verbatim(half)) for half in (text[:cut], text[cut:])]
    return [block]


def _page_note(number: int, count: int) -> list[Block]:
    note = msg(
        "This is part {number} of {count}, as it is too long for one mail. You can reply to any part.",
        number=number,
        count=count,
    )
    return [Paragraph(note, Tone.NOTICE)] if count > 1 else []
