"""The Flask factory, with the security headers and the health check."""

from flask import Flask, Response

from pbem.clock import Clock, system_clock
from pbem.db import Database, StoreError, server
from pbem.play.actions import moderation
from pbem.play.games.games import get as get_game
from pbem.settings import Settings, load_settings
from pbem.web import error_pages, language, templating
from pbem.web.context import Site, site
from pbem.web.downloads import Downloads
from pbem.web.practice import mailbox
from pbem.web.views import (
    analysis,
    composer,
    exercises,
    exports,
    for_programs,
    front,
    game,
    games,
    players,
    rules,
    tournaments,
    upload,
)

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def create_app(
    settings: Settings | None = None,
    database: Database | None = None,
    *,
    demo: bool = False,
    clock: Clock = system_clock,
) -> Flask:
    """Builds the site, after bringing the database's schema up to date.

    `demo` adds the practice mailbox, if the settings keep all mail on this machine.
    """
    settings = settings or load_settings()
    database = database or Database(settings.database)
    moderation.upgrade(database, settings, clock())
    with database.write() as db:
        server.put(db, server.SITE_URL, settings.site_url)

    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 64 * 1024
    app.extensions["pbem"] = Site(settings, database, clock, Downloads(clock))
    pages = (front, games, players, rules, composer, analysis, upload, error_pages)
    for views in (*pages, game, exercises, tournaments, exports):
        app.register_blueprint(views.blueprint)
    for blueprint in for_programs.BLUEPRINTS:
        app.register_blueprint(blueprint)
    has_practice = demo and mailbox.is_safe(settings)
    language.install(app)
    templating.install(app, settings, has_practice)
    if has_practice:
        app.register_blueprint(mailbox.blueprint)
    app.add_url_rule("/healthz", view_func=_health)
    app.after_request(_secured)
    return app


def _health() -> Response:
    """Answers 200 if the database can be read, and 503 if not."""
    try:
        with site().database.read() as db:
            get_game(db, 1)
    except StoreError:
        return Response("The database does not answer.\n", 503, mimetype="text/plain")
    return Response("ok\n", mimetype="text/plain")


def _secured(response: Response) -> Response:
    """Adds the security headers to a response."""
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    return response
