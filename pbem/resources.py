"""Finds the templates and rules, which a wheel carries inside the package and a checkout beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

TEMPLATES, RULES = _ROOT / "templates", _ROOT / "docs" / "rules"
