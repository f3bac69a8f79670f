"""Lets the tests' clubs share work that a real server does only once: compiling, and drawing."""

from functools import partial, wraps

import sqlalchemy as sa
from flask import has_request_context, request
from jinja2 import Environment
from werkzeug.routing import Rule

import notation


class _CompiledStatements:
    """SQLAlchemy's cache, keyed by the name of an engine's dialect in place of the object itself."""

    def __init__(self):
        self._compiled = {}

    def get(self, key):
        return self._compiled.get((key[0].name, key[1:]))

    def __setitem__(self, key, compiled):
        self._compiled[key[0].name, key[1:]] = compiled


def _once_for_each(key_of, function):
    """Returns `function` with a cache. A call for which `key_of` returns None is not cached."""
    results = {}

    @wraps(function)
    def cached(*arguments, **options):
        if (key := key_of(*arguments, **options)) is None:
            return function(*arguments, **options)
        if key not in results:
            results[key] = function(*arguments, **options)
        return results[key]

    return cached


def _template_key(environment, source, *arguments, **options):
    """Jinja works out constants as it compiles, so the settings, language and path prefix all count."""
    if environment.globals.get("language") not in ("en", "ja") or not has_request_context():
        return None  # mail's templates are compiled once anyway, and a made-up language is one test's own
    constants = [each for each in environment.globals.items() if isinstance(each[1], str | int | None)]
    return source, repr((arguments, options, constants)), request.script_root


def _url_builder_key(rule, append_unknown=True):
    return rule.rule, rule.subdomain, repr(rule.defaults), append_unknown


def install(patch):
    """Installs the caches with `patch`, which is a `pytest.MonkeyPatch`."""
    statements = {"compiled_cache": _CompiledStatements()}
    patch.setattr(sa, "create_engine", partial(sa.create_engine, execution_options=statements))
    patch.setattr(Environment, "compile", _once_for_each(_template_key, Environment.compile))
    if hasattr(Rule, "_compile_builder"):  # private, and most of the cost of making an app
        patch.setattr(Rule, "_compile_builder", _once_for_each(_url_builder_key, Rule._compile_builder))
    patch.setattr(notation, "to_png", _once_for_each(lambda picture: picture, notation.to_png))
