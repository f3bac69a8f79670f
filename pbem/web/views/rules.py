"""A game's rules page: its Markdown in `docs/rules/`, with diagrams that are checked as they are drawn.

A diagram is a comment in the Markdown, with a field on each line:

    position   a position string; the set-up if it is left out
    caption    what the diagram shows
    turn       a legal turn, shown before and after
    refused    an illegal turn, whose refusal is quoted
    steps      the start of a turn, whose next tiles are ringed
    rings      tiles to ring
"""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from flask import Blueprint, abort
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup
from werkzeug.wrappers import Response

import notation
from notation import Picture, Position
from notation.game import Effect
from notation.messages import Message, msg
from pbem import languages, resources
from pbem.resources import MARKDOWN
from pbem.web.downloads import SVG, download
from pbem.web.language import visitor_language
from pbem.web.parameters import find_variant
from pbem.web.templating import picture_svg, render

# Translators: the bold words by which the rules mark a point that the game's own rulebook leaves open.
_RULING_MARKS = (msg("our ruling"), msg("our rulings"))
_MOST_COLUMNS_ON_A_PHONE = 3

blueprint = Blueprint("rules", __name__)


class Block(NamedTuple):
    """A paragraph, a heading, a list or a table of the rules, as HTML."""

    html: Markup
    is_table: bool


@dataclass(frozen=True)
class Diagram:
    """An example in the rules: a position, perhaps with a legal turn or the refusal of an illegal one."""

    fen: str
    caption: str
    pictures: range  # indexes into the page's pictures
    turn: str | None
    refusal: Message | None


@dataclass(frozen=True)
class Page:
    """One game's rules in one language, ready for the template."""

    language: str
    parts: list[tuple[list[Block], Diagram | None]] = field(default_factory=list)
    headings: list[tuple[str, str]] = field(default_factory=list)  # an anchor and its text
    pictures: list[Picture] = field(default_factory=list)


@blueprint.get("/rules")
@blueprint.get("/rules/<name>")
def rules(name: str | None = None) -> str:
    variant = find_variant(name)
    return render("rules.html", variant=variant, page=page(variant.name, visitor_language()))


@blueprint.get("/rules/<name>/<int:number>.svg")
def diagram(name: str, number: int) -> Response:
    pictures = page(find_variant(name).name, visitor_language()).pictures
    if number >= len(pictures):
        abort(404, msg("The rules have no such diagram."))
    return download(picture_svg(pictures[number]), SVG, f"diagram-{number}.svg", "inline")


@cache
def page(variant: str, language: str = languages.ENGLISH) -> Page:
    """Builds a game's rules page, in English if the rules have not been translated."""
    parts = resources.rules_parts(variant, language)
    made = Page(languages.ENGLISH if parts == resources.rules_parts(variant) else language)
    marks = {mark.say(languages.catalogue(made.language)) for mark in _RULING_MARKS}
    for prose, fields in parts:
        nodes = SyntaxTreeNode(MARKDOWN.parse(prose)).children
        blocks = [_block(node, made.headings, marks) for node in nodes]
        made.parts.append((blocks, _diagram(variant, fields, made.pictures) if fields else None))
    return made


def _block(block: SyntaxTreeNode, headings: list[tuple[str, str]], ruling_marks: set[str]) -> Block:
    """Renders one block of Markdown, and adds any heading to `headings`.

    A heading gets an anchor, a bold "(our ruling)" becomes a badge, and a wide table's cells get labels.
    """
    columns = [_words(node) for node in block.walk() if node.tag == "th"]
    for node in block.walk():
        if node.tag == "h2":
            node.attrs["id"] = anchor = _words(node).lower().replace(" ", "-")
            headings.append((anchor, _words(node)))
        elif node.tag == "strong" and _words(node).strip("()") in ruling_marks:
            node.attrs["class"] = "ruling"
            for token in node.to_tokens():
                token.content = token.content.strip("()")
        elif node.tag == "tr" and len(columns) > _MOST_COLUMNS_ON_A_PHONE:
            block.attrs["class"] = "stacked"
            for cell, column in zip(node.children, columns, strict=True):
                cell.attrs["data-column"] = column
    html = MARKDOWN.renderer.render(block.to_tokens(), MARKDOWN.options, {})
    return Block(Markup(html), block.tag == "table")


def _words(node: SyntaxTreeNode) -> str:
    """Returns the text of a Markdown node, without its markup."""
    return " ".join(each.content for each in node.walk() if each.type == "text" and each.content)


def _diagram(variant: str, fields: dict[str, str], pictures: list[Picture]) -> Diagram:
    """Builds a diagram from the fields of its comment, and appends its pictures to `pictures`."""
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


def _refusal(position: Position, text: str) -> Message:
    """Returns why a turn is illegal in a position. Raises `ValueError` if it is legal."""
    try:
        position.parse(text)
    except notation.IllegalTurnError as error:
        return error.message_suggesting(())
    raise ValueError(f"The rules say that {text} is refused in {position.fen()}, and it is legal.")
