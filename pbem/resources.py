"""Finds the templates and rules, which a wheel carries inside the package and a checkout beside it."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup

from pbem.languages import ENGLISH

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

TEMPLATES, _RULES = _ROOT / "templates", _ROOT / "docs" / "rules"
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_DIAGRAM = re.compile(r"^<!-- diagram\n(.*?)^-->\n\n?", re.MULTILINE | re.DOTALL)


def rules_parts(variant: str, language: str = ENGLISH) -> list[tuple[str, dict[str, str]]]:
    """Returns a game's rules page as pieces of Markdown, each with the fields of the diagram after it."""
    translated = _RULES / language / f"{variant}.md"
    page = translated if translated.is_file() else _RULES / f"{variant}.md"
    pieces = _DIAGRAM.split(page.read_text(encoding="utf-8"))
    diagrams = [dict(re.findall(r"^(\w+): (.*)$", piece, re.MULTILINE)) for piece in pieces[1::2]]
    return list(zip(pieces[::2], [*diagrams, {}], strict=True))


@cache
def rules_text(variant: str, language: str = ENGLISH) -> str:
    """Returns a game's rules as Markdown, without the diagrams."""
    return "".join(prose for prose, _ in rules_parts(variant, language))


@cache
def rules_html(variant: str, language: str = ENGLISH) -> Markup:
    return Markup(MARKDOWN.render(rules_text(variant, language)))
