"""Builds the links of the templates. A page has hundreds and `url_for` is slow, so its results are cached.

A `url` or a `query` repeats the language that the visitor chose. A `path` does not, so that a query can
follow it.
"""

from functools import cache, lru_cache, partial
from typing import Any
from urllib.parse import quote, quote_plus, urlencode

from flask import request, url_for
from markupsafe import Markup

from pbem.settings import Settings
from pbem.web.language import chosen_language

_ANY_GAME = 987654321
_SAFE_IN_QUERY = "!$'()*,/:;?@"  # as in `url_for`


class Links:
    """The link builders for all requests that have the present one's path prefix and `?lang=`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._prefix, self._language = request.script_root, chosen_language()
        self.language_query = f"?lang={self._language}" if self._language else ""
        # What a visitor typed can be long, and goes to `query`, which caches less.
        self.url_for = lru_cache(maxsize=1024)(url_for)
        self.path_for = partial(self.url_for, lang=None)
        self._around_number = cache(
            lambda endpoint: self.path_for(endpoint, number=_ANY_GAME).rpartition(str(_ANY_GAME))
        )

    def game_path(self, number: int, endpoint: str = "game.game") -> str:
        """Returns the path of a game's page, or of another route that takes a `number`."""
        before, _, after = self._around_number(endpoint)
        return f"{before}{number}{after}"

    def game_url(self, number: int, endpoint: str = "game.game") -> str:
        """Returns a link to a game's page, or to another route that takes a `number`."""
        return self.game_path(number, endpoint) + self.language_query

    def public(self, link: str) -> str:
        """Returns one of the site's links as an absolute URL. `PBEM_URL` has any path prefix in it."""
        return self._settings.site_url + link.removeprefix(self._prefix)

    def query(self, parameters: dict[str, Any], /, **changes: Any) -> Markup:
        """Returns the query string for some parameters with some changes, leaving out those that are None.

        Alone, it links to the present page. A long list calls this once, with an empty last parameter, and
        each row appends that parameter's value.
        """
        merged = {"lang": self._language, **parameters, **changes}
        return Markup(
            "?" + "&amp;".join([_parameter(*each) for each in merged.items() if each[1] is not None])
        )

    def language_field(self) -> Markup:
        """Returns the hidden field that keeps the chosen language in a form which is sent by GET."""
        return Markup('<input type="hidden" name="lang" value="{}">' if self._language else "").format(
            self._language
        )


@lru_cache(maxsize=256)
def _parameter(name: str, value: Any) -> str:
    return f"{name}={quote_plus(str(value), _SAFE_IN_QUERY)}".replace("'", "&#39;")


def mailto(address: str, body: str = "", subject: str = "") -> str:
    """Returns a `mailto:` link. Spaces become `%20` and a plus becomes `%2B`, as webmail needs."""
    fields = {"subject": subject, "body": body.replace("\n", "\r\n")}
    given = urlencode({name: text for name, text in fields.items() if text}, quote_via=quote)
    return f"mailto:{quote(address, safe='@')}?{given}".removesuffix("?")
