"""Which language a visitor reads, and how their choice stays with them although there is no cookie.

`?lang=` is added to every link, form and redirect of the finished page, so no view or template has to.
"""

import re
from functools import cache, lru_cache
from urllib.parse import urlencode, urlsplit

from babel import Locale
from flask import Response, request
from werkzeug.datastructures import LanguageAccept
from werkzeug.http import parse_accept_header

from pbem.messages import languages
from pbem.web.context import site

# A visitor's text cannot match either, because its quotes and brackets are escaped.
_OWN_LINK = re.compile(r'( (?:href|src|action|formaction)=")((?:/(?!/)|\?)[^"#]*)')
_GET_FORM = re.compile(r'<form(?![^>]* method="post")[^>]*>')
_HAS_LANGUAGE = re.compile(r"[?&;]lang=")


@cache
def spoken() -> dict[str, str]:
    """Each language's name for itself, by its code."""
    return {code: Locale.parse(code).get_display_name() or code for code in languages.available()}


def visitor_language() -> str:
    """The one place that chooses the language of a request."""
    return (
        _chosen() or _preferred(request.environ.get("HTTP_ACCEPT_LANGUAGE", "")) or site().settings.language
    )


def _known(tag: str) -> str | None:
    code = re.split("[-_]", tag.lower())[0]
    return code if code in spoken() else None


def _chosen() -> str | None:
    return _known(request.args["lang"]) if "lang" in request.args else None


@lru_cache(maxsize=64)
def _preferred(header: str) -> str | None:
    """Werkzeug's `best_match` would take English for `ja-JP, en;q=0.5`, as the only exact match."""
    wanted = (_known(tag) for tag, quality in parse_accept_header(header, LanguageAccept) if quality)
    return next(filter(None, wanted), None)


def query_in(code: str) -> str:
    """A link to the present page in a language."""
    others = [pair for pair in request.args.items() if pair[0] != "lang"]
    return f"?{urlencode([*others, ('lang', code)])}"


def keep_choice(response: Response) -> Response:
    if request.endpoint == "static":
        return response
    response.headers.add("Vary", "Accept-Language")
    code = _chosen()
    if code is None:
        return response
    if response.location and not (target := urlsplit(response.location)).netloc:
        if not _HAS_LANGUAGE.search(f"?{target.query}"):
            response.location = target._replace(query=f"{target.query}&lang={code}".lstrip("&")).geturl()
    elif response.mimetype == "text/html" and not response.is_streamed:
        response.set_data(_with_choice(response.get_data(as_text=True), code))
    return response


def _with_choice(html: str, code: str) -> str:
    static_files = f"{request.script_root}/static/"

    def extended(found: re.Match[str]) -> str:
        link = found[2]
        if link.startswith(static_files) or _HAS_LANGUAGE.search(link):
            return found[0]
        joint = "" if link.endswith("?") else "&amp;" if "?" in link else "?"
        return f"{found[0]}{joint}lang={code}"

    field = f'<input type="hidden" name="lang" value="{code}">'
    return _GET_FORM.sub(rf"\g<0>{field}", _OWN_LINK.sub(extended, html))
