"""Finds the templates and rules, which a wheel carries inside the package and a checkout beside it."""

from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

TEMPLATES = _ROOT / "templates"


@cache
def rules_text(variant: str) -> str:
    """A game's page of the manual, in Markdown. The site and the `rules` command show the same words."""
    return (_ROOT / "docs" / "rules" / f"{variant}.md").read_text(encoding="utf-8")


@cache
def rules_html(variant: str) -> Markup:
    return Markup(MarkdownIt("commonmark", {"html": False}).enable("table").render(rules_text(variant)))
