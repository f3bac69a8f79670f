"""Records and pictures to download."""

from collections.abc import Iterable
from itertools import chain

from flask import Blueprint, Response, request

import notation
from pbem.play import archive, filters
from pbem.web.site import load_game, requested_view, site

blueprint = Blueprint("exports", __name__)


def _pgn(text: Iterable[str], name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.pgn"'}
    return Response(text, content_type="application/x-chess-pgn; charset=utf-8", headers=headers)


@blueprint.get("/games.pgn")
def all_records() -> Response:
    records = map(
        str, archive.export(site().database, filters.read_filter(request.args), site().settings.site_url)
    )
    # The first is fetched now, while a database that does not answer can still get an error status.
    return _pgn(chain([next(records, "")], records), "games")


@blueprint.get("/games/<int:number>.pgn")
def record(number: int) -> Response:
    return _pgn(str(load_game(number)[1]), f"game-{number}")


@blueprint.get("/games/<int:number>.svg")
def svg(number: int) -> Response:
    return Response(notation.to_svg(requested_view(load_game(number)[1]).picture), mimetype="image/svg+xml")


@blueprint.get("/games/<int:number>.png")
def png(number: int) -> Response:
    return Response(notation.to_png(requested_view(load_game(number)[1]).picture), mimetype="image/png")
