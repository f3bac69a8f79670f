"""Renders the templates in the visitor's language, and gives them their functions and filters.

Each `CacheKey` has a Jinja environment of its own, so whatever an environment caches has the right words
and the right links.
"""

from collections.abc import Callable, Hashable, Iterable, MutableMapping
from dataclasses import replace
from datetime import date
from functools import cache, lru_cache
from gettext import NullTranslations
from math import hypot
from typing import Any, NamedTuple

from flask import Flask, current_app, request
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape

import notation
from notation import Picture
from notation.diagram import svg
from notation.diagram.shapes import ICON_RADIUS
from notation.messages import Message, all_of, one_of
from pbem import languages, resources
from pbem.features.tournaments import descriptions
from pbem.play.accounts.players import ANONYMOUS
from pbem.play.games.games import UNKNOWN_DATE
from pbem.play.games.terms import describe_clock
from pbem.play.notices import status_words
from pbem.settings import Settings
from pbem.web.language import chosen_language, query_in, spoken, visitor_language
from pbem.web.links import Links

# The macros of cached.html, each with the number of its results that are kept.
_CACHED_MACROS = {
    "head_links": 2,
    "site_header": 16,
    "site_footer": 2,
    "variant_tabs": 32,
    "filter_menu": 64,
    "seek_link": 8,
    "player_link": 4096,
    "date_cell": 4096,
    "score_bar": 1024,
    "score_cells": 1024,
    "continuation_cells": 1024,
    "side_and_rating": 2048,
    "shelf_list": 256,
}


class CacheKey(NamedTuple):
    """The parts of a request that change the words and the links of any rendered template."""

    language: str
    chosen_language: str | None
    path_prefix: str


def cache_key() -> CacheKey:
    return CacheKey(visitor_language(), chosen_language(), request.script_root)


def install(app: Flask, settings: Settings, has_practice: bool) -> None:
    """Sets an app up for `render`. Each Jinja environment is made when it is first needed."""

    @lru_cache(maxsize=16)
    def environment(key: CacheKey) -> _Templates:
        return _Templates(key.language, settings, has_practice)

    app.extensions["pbem.templates"] = environment


def render(template: str, /, **values: Any) -> str:
    """Renders a template of `templates/web/` in the visitor's language."""
    return _environment().get_template(template).render(values)


def say(words: str) -> str:
    """Translates a message into the visitor's language, for use outside a template."""
    return str(_environment().say(words))


def picture_svg(picture: Picture) -> str:
    """Returns a picture as SVG, with its description in the visitor's language."""
    return _environment().picture_svg(picture)


class _Templates(Environment):
    """A Jinja environment for one language, with the links of the request that first needs it."""

    def __init__(self, language: str, settings: Settings, has_practice: bool) -> None:
        self.catalogue = languages.catalogue(language)
        self.translates = type(self.catalogue) is not NullTranslations
        super().__init__(
            loader=FileSystemLoader(resources.TEMPLATES / "web"),
            extensions=["jinja2.ext.i18n"],
            finalize=self.say if self.translates else None,
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            cache_size=-1,
        )
        self.policies["ext.i18n.trimmed"] = self.newstyle_gettext = True
        links = Links(settings, has_practice)
        self._label = cache(lambda text: self._filled(text, self.catalogue.gettext(text), {}))
        self.globals.update(
            _=self.gettext,
            gettext=self.gettext,
            ngettext=self.ngettext,
            url_for=links.url_for,
            path_for=links.path_for,
            language_query=links.language_query,
            language_field=links.language_field,
            mailto=links.mail_link,
            language=language,
            languages=spoken(),
            query_in=query_in,
            usual_language=settings.language,
            club_name=settings.name,
            members_only=settings.members_only,
            contact=settings.contact,
            address=settings.address,
            has_practice=has_practice,
            variants=notation.GAMES,
            tournament_words=descriptions,
            ANONYMOUS=ANONYMOUS,
            ICON_RADIUS=ICON_RADIUS,
            UNKNOWN_DAY=UNKNOWN_DATE.toordinal(),
            day_from_ordinal=date.fromordinal,
        )
        self.filters.update(
            game_url=links.game_url,
            game_path=links.game_path,
            public=links.public,
            query=links.query,
            game_title=status_words.title,
            standing=status_words.standing,
            clock=describe_clock,
            all_of=all_of,
            one_of=self.one_of,
            svg=lambda picture: Markup(self.picture_svg(picture)),
            svg_shapes=lambda figure: Markup(svg.elements(figure)),
            tile_centres=_tile_centres,
            tile_reach=_tile_reach,
            inner_outline=lambda tile: svg.points((x * 0.92, y * 0.92) for x, y in tile.outline),
        )
        self.filters.update({name: self._cached(name, size) for name, size in _CACHED_MACROS.items()})

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Gives each template a copy of the globals. They never change, and Jinja's live view is slow."""
        return {**self.globals, **(d or {})}

    def say(self, value: Any) -> Any:
        """Translates a `Message`, and returns any other value unchanged.

        All that is printed passes through it.
        """
        return value.say(self.catalogue) if isinstance(value, Message) and self.translates else value

    # These two stand in for Jinja's own, which would leave a value that is a `Message` in English.
    def gettext(self, text: str, /, **values: Any) -> Markup:
        return self._filled(text, self.catalogue.gettext(text), values) if values else self._label(text)

    def ngettext(self, one: str, many: str, count: int, /, **values: Any) -> Markup:
        return self._filled(one, self.catalogue.ngettext(one, many, count), {"num": count, **values})

    def _filled(self, source: str, translated: str, values: dict[str, Any]) -> Markup:
        """Puts values into a translated message, translating and escaping each."""
        said = {name: each if type(each) is int else escape(self.say(each)) for name, each in values.items()}
        return Markup(_as_markup(source, translated) % said)

    def one_of(self, links: Iterable[Markup]) -> Markup:
        """Joins links as "a, b or c", in this environment's language."""
        return Markup(self.say(one_of(map(escape, links))))

    def picture_svg(self, picture: Picture) -> str:
        if self.translates:
            picture = replace(picture, description=self.say(picture.description))
        return notation.to_svg(picture)

    def _cached(self, name: str, size: int) -> Callable[..., Markup]:
        """Returns a macro of cached.html as a function that keeps its last `size` results."""

        @lru_cache(maxsize=size, typed=True)  # typed, since a `str` equals the same `Markup`
        def macro(*arguments: Hashable) -> Markup:
            return Markup(getattr(self.get_template("cached.html").module, name)(*arguments))

        return macro


def _tile_centres(picture: Picture) -> Markup:
    """Returns `name,x,y` for each tile, with spaces between, for the board's script."""
    return Markup(" ".join([f"{name},{x},{y}" for name, (x, y, _) in picture.tiles.items()]))


def _tile_reach(picture: Picture) -> int:
    """Returns the distance from a tile's centre to its corners."""
    return round(hypot(*next(iter(picture.tiles.values())).outline[0]))


@cache
def _as_markup(source: str, translated: str) -> str:
    """Escapes a translation unless its English has a tag, so that a translator's quote ends no attribute."""
    return translated if "<" in source else str(escape(translated))


def _environment() -> _Templates:
    environment: _Templates = current_app.extensions["pbem.templates"](cache_key())
    return environment
