"""Links for the templates. A page has hundreds and `url_for` is slow, so what it gives is remembered."""

from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, quote_plus, urlencode

from flask import request, url_for
from markupsafe import Markup

_ANY_GAME = 987654321
_SAFE_IN_QUERY = "!$'()*,/:;?@"  # as in `url_for`


class Links:
    """The links of a site under one path prefix."""

    def __init__(self, site_url: str) -> None:
        self._site_url, self._prefix = site_url, request.script_root
        # What a visitor typed can be long, and goes to `query`, which remembers less.
        self.url_for = lru_cache(maxsize=1024)(url_for)
        self._around_number = cache(
            lambda endpoint: url_for(endpoint, number=_ANY_GAME).rpartition(str(_ANY_GAME))
        )

    def game_url(self, number: int, endpoint: str = "game.game") -> str:
        """The same as `url_for(endpoint, number=number)`, which is called once for all games."""
        before, _, after = self._around_number(endpoint)
        return f"{before}{number}{after}"

    def public(self, link: str) -> str:
        """For use away from the site. It starts with `PBEM_URL`, which has any path prefix in it already."""
        return self._site_url + link.removeprefix(self._prefix)


def query(parameters: dict[str, Any], /, **changes: Any) -> Markup:
    """The query that `url_for` gives, to add to a link. Alone, it is a link to the present page.

    A long list calls it once, with an empty last parameter, and each row appends that parameter's value.
    """
    given = [_parameter(*each) for each in (parameters | changes).items() if each[1] is not None]
    return Markup("?" + "&amp;".join(given))


@lru_cache(maxsize=256)
def _parameter(name: str, value: Any) -> str:
    return f"{name}={quote_plus(str(value), _SAFE_IN_QUERY)}".replace("'", "&#39;")


def mailto(address: str, body: str = "", subject: str = "") -> str:
    """It has no `+`, which webmail reads as a space."""
    fields = {"subject": subject, "body": body.replace("\n", "\r\n")}
    given = urlencode({name: text for name, text in fields.items() if text}, quote_via=quote)
    return f"mailto:{quote(address, safe='@')}?{given}".removesuffix("?")
