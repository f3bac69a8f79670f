"""Turns errors into pages. A view gives its own reason as a message: `abort(404, msg(...))`."""

from flask import Blueprint, Response
from werkzeug.exceptions import BadRequest, HTTPException, ServiceUnavailable

from notation import NotationError
from notation.messages import Message, msg
from pbem.db import StoreError
from pbem.play.events import Refusal
from pbem.web.templating import render

# Werkzeug has a name and a reason for each status too, but only in English.
_NAMES = {
    400: msg("Bad Request"),
    403: msg("Forbidden"),
    404: msg("Not Found"),
    405: msg("Method Not Allowed"),
    413: msg("Request Entity Too Large"),
    500: msg("Internal Server Error"),
    503: msg("Service Unavailable"),
}
_REASONS = {
    400: msg("The browser (or proxy) sent a request that this server could not understand."),
    404: msg(
        "The requested URL was not found on the server. If you entered the URL manually please check your "
        "spelling and try again."
    ),
    405: msg("The method is not allowed for the requested URL."),
    413: msg("The data value transmitted exceeds the capacity limit."),
}
_ANY_OTHER_REASON = msg("The server was unable to complete your request.")

blueprint = Blueprint("error_pages", __name__)


@blueprint.app_errorhandler(HTTPException)
def _page(error: HTTPException) -> Response:
    """Renders an HTTP error in the visitor's language."""
    status, reason = error.code or 500, error.description
    page = render(
        "error.html",
        name=_NAMES.get(status) or msg("Error {status}", status=status),
        reason=reason if isinstance(reason, Message) else _REASONS.get(status, _ANY_OTHER_REASON),
    )
    return Response(page, status, error.get_headers())


@blueprint.app_errorhandler(StoreError)
def _no_database(_error: StoreError) -> Response:
    return _page(ServiceUnavailable(msg("The database does not answer.")))


@blueprint.app_errorhandler(Refusal)
def _refused(refusal: Refusal) -> Response:
    return _page(BadRequest(refusal.explain()))


@blueprint.app_errorhandler(NotationError)
def _bad_notation(error: NotationError) -> Response:
    return _page(BadRequest(error.message))
