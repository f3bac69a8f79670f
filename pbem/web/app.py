"""The Flask factory."""

from flask import Flask, Response, render_template
from werkzeug.exceptions import BadRequest, HTTPException, ServiceUnavailable

import notation
from pbem import resources
from pbem.clock import Clock, system_clock
from pbem.play import archive
from pbem.play.refusal import Refusal
from pbem.settings import Settings, load_settings
from pbem.store import Database, StoreError, server
from pbem.store.schema import migrate
from pbem.web import exports, metrics, pages, practice, unsubscribe
from pbem.web.site import Site

_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; frame-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def create_app(
    settings: Settings | None = None,
    database: Database | None = None,
    *,
    demo: bool = False,
    clock: Clock = system_clock,
) -> Flask:
    """The site. `demo` adds the practice mailbox, where the settings make that safe."""
    settings = settings or load_settings()
    database = database or Database(settings.database)
    migrate(database)
    with database.write() as db:
        server.put(db, server.SITE_URL, settings.site_url)

    app = Flask(__name__, template_folder=resources.TEMPLATES / "web")
    app.config["MAX_CONTENT_LENGTH"] = 64 * 1024
    app.extensions["pbem"] = Site(settings, database, clock)
    has_practice = demo and practice.is_safe(settings)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        variants=notation.GAMES.values(),
        standing=archive.standing,
        address=settings.address,
        has_practice=has_practice,
    )
    app.register_blueprint(pages.blueprint)
    app.register_blueprint(exports.blueprint)
    app.register_blueprint(unsubscribe.blueprint)
    app.register_blueprint(metrics.blueprint)
    if has_practice:
        app.register_blueprint(practice.blueprint)
    app.register_error_handler(HTTPException, _error_page)
    app.register_error_handler(
        StoreError, lambda _: _error_page(ServiceUnavailable("The database does not answer."))
    )
    app.register_error_handler(Refusal, lambda refusal: _error_page(BadRequest(str(refusal))))
    app.after_request(_secured)
    return app


def _error_page(error: HTTPException) -> Response:
    return Response(render_template("error.html", error=error), error.code, error.get_headers())


def _secured(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    return response
