"""A game's rules with their diagrams, which are checked against the rules as they are drawn.

A diagram is a comment in the Markdown, with a field on each line:

    position   a position string; the set-up if it is left out
    caption    what the diagram shows
    turn       a legal turn, shown before and after
    refused    an illegal turn, whose refusal is quoted
    steps      the start of a turn, whose next tiles are ringed
    rings      tiles to ring
"""

import re
from dataclasses import dataclass, field
from functools import cache

from markupsafe import Markup

import notation
from notation import Picture, Position
from notation.drafting import Effect
from pbem import resources


@dataclass(frozen=True)
class Diagram:
    fen: str
    caption: str
    pictures: range  # of the page's
    turn: str | None
    refusal: str | None


@dataclass(frozen=True)
class Page:
    parts: list[tuple[Markup, Diagram | None]] = field(default_factory=list)
    headings: list[tuple[str, str]] = field(default_factory=list)  # an anchor and its text
    pictures: list[Picture] = field(default_factory=list)


@cache
def page(variant: str) -> Page:
    made = Page()

    def anchored(heading: re.Match[str]) -> str:
        made.headings.append((heading[1].lower().replace(" ", "-"), heading[1]))
        return f'<h2 id="{made.headings[-1][0]}">{heading[1]}</h2>'

    for prose, fields in resources.rules_parts(variant):
        html = re.sub(r"<h2>([\w ]+)</h2>", anchored, resources.markdown(prose))
        html = re.sub(r"<strong>\(?(our\srulings?)\)?</strong>", r'<strong class="ruling">\1</strong>', html)
        html = html.replace("<table>", '<div class="wide" tabindex="0"><table>').replace(
            "</table>", "</table></div>"
        )
        made.parts.append((Markup(html), _diagram(variant, fields, made.pictures) if fields else None))
    return made


def _diagram(variant: str, fields: dict[str, str], pictures: list[Picture]) -> Diagram:
    position, first = notation.position(variant, fields.get("position")), len(pictures)
    shown, rings = position, fields.get("rings", "").split()
    if "steps" in fields:
        draft = position.draft(fields["steps"].split())
        shown = draft.shown
        rings += [choice.tile for choice in draft.choices if choice.tile and choice.effect is not Effect.PICK]
    pictures.append(shown.picture().ringed(rings))
    if "turn" in fields:
        turn, after = position.step(fields["turn"])
        pictures.append(after.picture(last=turn))
    refusal = _refusal(position, fields["refused"]) if "refused" in fields else None
    return Diagram(
        position.fen(), fields["caption"], range(first, len(pictures)), fields.get("turn"), refusal
    )


def _refusal(position: Position, text: str) -> str:
    try:
        position.parse(text)
    except notation.IllegalTurnError as error:
        return f"{text} {error.verdict}: {error.reason}"
    raise ValueError(f"The rules say that {text} is refused in {position.fen()}, and it is legal.")
