"""Records, pictures and feeds to download."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from importlib.metadata import version

from flask import Blueprint, Response, abort, request
from werkzeug.wrappers import Response as BaseResponse

import notation
from notation import Line
from notation.messages import msg
from pbem.features.archive import exporting, filters, listing
from pbem.features.archive.listing import Filter
from pbem.play.accounts import players
from pbem.play.games import records
from pbem.web import reviews
from pbem.web.context import heavy_work, site
from pbem.web.parameters import read_game
from pbem.web.replay import position_after
from pbem.web.templating import picture_svg, render

PGN = "application/x-chess-pgn; charset=utf-8"
SVG = "image/svg+xml; charset=utf-8"
MOST_GIF_TURNS = 300
_FEED_ENTRIES = 30
_CHUNK = 32 * 1024
_RELEASE = version("pbem")

blueprint = Blueprint("exports", __name__)


def download(
    body: str | bytes, content_type: str, name: str, disposition: str = "attachment"
) -> BaseResponse:
    """Returns a response that is saved under a file name, or a 304 if the client has the same content."""
    response = _named(Response(body, content_type=content_type), name, disposition)
    response.add_etag()
    return response.make_conditional(request)


def _named(response: Response, name: str, disposition: str) -> Response:
    """Gives a response a file name, and tells caches to check it before each use."""
    response.headers["Content-Disposition"] = f'{disposition}; filename="{name}"'
    response.headers["Cache-Control"] = "no-cache"  # a game goes on, and its players may be renamed
    return response


def _unless_unchanged(source: str, respond: Callable[[], Response]) -> Response:
    """Answers 304 if the client's ETag matches `source`, and otherwise calls `respond`.

    `source` stands for all that the response is made from, so a costly one need not be made to be compared.
    """
    tag = sha256(f"{_RELEASE} {source}".encode()).hexdigest()[:32]
    response = Response(status=304) if request.if_none_match.contains_weak(tag) else respond()
    response.set_etag(tag, weak=True)
    return response


@blueprint.get("/games.pgn")
def all_records() -> Response:
    return streamed_records(filters.read_filter(request.args), "games.pgn")


def streamed_records(wanted: Filter, name: str) -> Response:
    """Streams the games that match a filter as one PGN file."""
    texts = partial(exporting.export_text, site().database, wanted, site().settings.site_url)
    return _streamed(wanted, texts, PGN, name)


@blueprint.get("/games.ndjson")
def all_as_json() -> Response:
    wanted = filters.read_filter(request.args)
    texts = partial(exporting.export_json, site().database, wanted, site().settings.site_url, site().clock)
    return _streamed(wanted, texts, "application/x-ndjson", "games.ndjson", has_deadlines=True)


def _streamed(
    wanted: Filter,
    texts: Callable[[], Iterator[str]],
    content_type: str,
    name: str,
    has_deadlines: bool = False,
) -> Response:
    """Streams an export as a file, or answers 304 if the games that match have not changed."""
    with heavy_work(), site().database.read() as db:
        filters.for_export(db, wanted)
        state = listing.version(db, wanted)
        if has_deadlines:
            state += exporting.version(db, wanted, site().clock())

    def respond() -> Response:
        chunks = _chunks(texts())
        next(chunks)
        return _named(Response(chunks, content_type=content_type), name, "attachment")

    return _unless_unchanged(f"{name} {site().settings.site_url} {state}", respond)


def _chunks(texts: Iterator[str]) -> Iterator[str]:
    """Joins texts into chunks for streaming, while it holds a place for a download.

    The first chunk is empty. The caller takes it early, while a refusal or a database error can still set the
    status.
    """
    with site().downloads.place(request.environ) as place:
        chunk = next(texts, "")
        yield ""
        for text in texts:
            chunk += text
            if len(chunk) >= _CHUNK:
                with place.waiting(len(chunk)):
                    yield chunk
                chunk = ""
            time.sleep(0)  # hands the interpreter to the threads that play, which would wait 5 ms each time
        with place.waiting(len(chunk)):
            yield chunk


@blueprint.get("/games.atom")
def feed() -> BaseResponse:
    """Serves the latest results as an Atom feed: all, one variant's or one player's."""
    if any(request.args.get(name) for name in filters.NAMES if name not in ("variant", "player")):
        # Translators: "variant" and "player" are the names of parameters, and stay as they are.
        abort(400, msg("A feed takes only the filters variant and player."))
    wanted = filters.read_filter(request.args)
    with site().database.read() as db:
        player = players.by_name(db, wanted.player) if wanted.player else None
        if wanted.player and not player:
            abort(404, msg("There is no account called {name}.", name=wanted.player))
        games = listing.last_finished(db, _FEED_ENTRIES, wanted.variant, player)
    text = render("feed.xml", variant=wanted.variant, player=player and player.name, games=games)
    return download(text, "application/atom+xml; charset=utf-8", "games.atom", "inline")


@blueprint.get("/games/<int:number>.pgn")
def record(number: int) -> BaseResponse:
    game, stored = read_game(number)
    if filters.choice(request.args, "review", ("yes", "no")) == "yes":
        return download(reviews.record_text(game, stored), PGN, f"game-{number}-review.pgn")
    return download(records.written(game, stored, site().settings.site_url), PGN, f"game-{number}.pgn")


@blueprint.get("/games/<int:number>.json")
def as_json(number: int) -> BaseResponse:
    text = exporting.as_json(site().database, *read_game(number), site().settings.site_url, site().clock())
    return download(text, "application/json", f"game-{number}.json", "inline")


@blueprint.get("/games/<int:number>.svg")
def svg(number: int) -> BaseResponse:
    replay = reviews.replay(*read_game(number))
    name = f"game-{number}-ply-{replay.ply}.svg"
    return download(picture_svg(replay.picture), SVG, name, "inline")


@blueprint.get("/games/<int:number>.png")
def png(number: int) -> BaseResponse:
    replay = reviews.replay(*read_game(number))
    return download(
        notation.to_png(replay.picture), "image/png", f"game-{number}-ply-{replay.ply}.png", "inline"
    )


@blueprint.get("/games/<int:number>.gif")
def gif(number: int) -> Response:
    replay = reviews.replay(*read_game(number))
    start, turns = replay.record.start, replay.path()

    @heavy_work()
    def respond() -> Response:
        line = Line(position_after(start, turns[:-MOST_GIF_TURNS]))
        for turn in turns[-MOST_GIF_TURNS:]:
            line.play(str(turn))
        image = notation.to_gif(line.pictures(replay.viewer))
        return _named(Response(image, mimetype="image/gif"), f"game-{number}.gif", "inline")

    return _unless_unchanged(f"{start!r} {turns} {replay.viewer}", respond)
