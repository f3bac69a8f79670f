"""The pages."""

from itertools import groupby

from flask import Blueprint, Response, abort, render_template, request
from markupsafe import Markup

import notation
from pbem import resources
from pbem.play import archive, filters
from pbem.store import StoreError, games, listing
from pbem.store.games import Status
from pbem.store.listing import Filter
from pbem.web.site import load_game, number_parameter, requested_view, site

PAGE_SIZE = 50
_ON_FRONT_PAGE = 10

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
def front() -> str:
    with site().database.read() as db:
        return render_template("front.html", games=listing.newest(db, Filter(), _ON_FRONT_PAGE))


@blueprint.get("/games")
def game_list() -> str:
    wanted = filters.read_filter(request.args)
    with site().database.read() as db:
        found = listing.newest(db, wanted, PAGE_SIZE + 1, number_parameter("before"))
    return render_template(
        "games.html",
        games=found[:PAGE_SIZE],
        has_older=len(found) > PAGE_SIZE,
        query={name: request.args[name] for name in filters.NAMES if request.args.get(name)},
        statuses=list(Status),
        results=filters.RESULTS,
    )


@blueprint.get("/games/<int:number>")
def game(number: int) -> str:
    found, record = load_game(number)
    view = requested_view(record)
    turns = enumerate(archive.numbered(record.start, [str(turn) for turn in record.turns]), 1)
    moves = [
        (move_number, {side: (ply, text) for ply, (_, side, text) in pair})
        for move_number, pair in groupby(turns, lambda turn: turn[1][0])
    ]
    return render_template(
        "game.html", game=found, view=view, moves=moves, board=Markup(notation.to_svg(view.picture))
    )


@blueprint.get("/rules/<name>")
def rules(name: str) -> str:
    try:
        variant = notation.find_game(name)
    except notation.UnknownGameError as error:
        abort(404, str(error))
    board = Markup(notation.to_svg(variant.start().picture()))
    return render_template(
        "rules.html", variant=variant, rules=resources.rules_html(variant.name), board=board
    )


@blueprint.get("/healthz")
def health() -> Response:
    try:
        with site().database.read() as db:
            games.get(db, 1)
    except StoreError:
        return Response("The database does not answer.\n", 503, mimetype="text/plain")
    return Response("ok\n", mimetype="text/plain")
