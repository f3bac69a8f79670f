"""Tells crawlers to keep to games, players and rules. All else is endless, costly or private."""

from urllib.parse import urlsplit

from flask import Blueprint, Response, request

from pbem.web.context import site

# Each is the start of a path, in which * stands for anything (RFC 9309). The longest that fits decides.
_ALLOWED = (
    "/games?before=",  # the archive's own pages, which lead to every game
    "/games/*.png",  # for the previews of links; a page that is open names only one
)
_DISALLOWED = (
    "/*?",  # plies, variations and filters
    "/games?before=*&",
    "/games.",
    "/games/*.",
    "/games/*/move",
    "/tournaments/*.",
    "/analysis",
    "/explorer",
    "/upload",
    "/unsubscribe/",
    "/practice/",
    "/metrics",
)

blueprint = Blueprint("robots", __name__)


@blueprint.get("/robots.txt")
def robots() -> Response:
    """Crawlers ask only at the root of a host, so a proxy may bring them here without the path prefix."""
    prefix = urlsplit(site().settings.site_url).path or request.script_root
    rules = [f"Allow: {prefix}{path}" for path in _ALLOWED]
    rules += [f"Disallow: {prefix}{path}" for path in _DISALLOWED]
    return Response("\n".join(["User-agent: *", *rules, ""]), mimetype="text/plain")
