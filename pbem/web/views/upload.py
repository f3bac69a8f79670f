"""Replays a record that is pasted or uploaded. Nothing is kept, so the page sends it again for each step."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice
from typing import TypeVar

from flask import Blueprint, Response, abort, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

import notation
from notation import NotationError, Record, RecordError, RecordWarning
from notation.messages import Message, msg
from notation.records import source
from pbem.web import quoting
from pbem.web.context import heavy_work
from pbem.web.parameters import bounded_position, noting_faults, number_parameter
from pbem.web.replay import Replay
from pbem.web.templating import render

MOST_CHARACTERS = 500_000
MOST_TOKENS = 30_000
MOST_GAMES = 100
_MOST_BYTES = 4 * MOST_CHARACTERS
_TOO_LARGE = msg(
    "This page takes {most} characters at most. For more, use the command pbem check.",
    most=f"{MOST_CHARACTERS:,}",
)
_TOO_MANY_TOKENS = msg(
    "This page takes {most} turns, comments, brackets and other tokens at most. For more, use the command "
    "pbem check.",
    most=f"{MOST_TOKENS:,}",
)
# These never find fewer tokens than the reader would. A character beyond ASCII may fold into several words.
_TOKEN = re.compile(r"[^\s\[{}();$\x80-\U0010ffff]{1,12}|[\S\n]")
# In the rest of a line after a tag, a ; or a %, a brace may open no comment.
_COMMENT_OR_TOKEN = re.compile(
    rf"\{{[^{{}}\]]*+\}}|(?P<rest_of_line>[\[;%].*)|{_TOKEN.pattern}",
)
_MOST_WARNINGS = 20
_Game = TypeVar("_Game")

blueprint = Blueprint("upload", __name__)


class _Enough(Exception):
    """No more games are to be read."""


@blueprint.get("/upload")
def form() -> str:
    return render("upload.html")


@blueprint.post("/upload")
def replay() -> Response:
    """A refusal gives the page back with the text, so that it can be mended or sent again."""
    text = ""
    try:
        text = _sent_text()
        with heavy_work():
            return _replayed(text)
    except HTTPException as error:
        if not isinstance(error.description, Message):
            raise
        return Response(
            render("upload.html", text=text, faults=[error.description]), error.code, error.get_headers()
        )
    except NotationError as error:
        return Response(render("upload.html", text=text, faults=[error.message]), 400)


def _replayed(text: str) -> Response:
    affordable = _affordable(text)
    scanned = _read(affordable, notation.scan)[0]
    if affordable != text and len(scanned) <= MOST_GAMES:
        abort(413, _TOO_MANY_TOKENS)
    for tags in scanned:
        if isinstance(tags, dict):
            bounded_position(tags.get("FEN", ""))
    games, warnings = _read(affordable, notation.read)
    is_cut, games = len(games) > MOST_GAMES, games[:MOST_GAMES]
    records = {number: game for number, game in enumerate(games, 1) if isinstance(game, Record)}
    with noting_faults() as faults:
        chosen = number_parameter("game", len(games), 1) or next(iter(records), 0)
        record = records.get(chosen)
        replayed = record and Replay(record)
    tidied = str(record) if record else ""  # each step sends this form of it back
    if len(tidied) > MOST_CHARACTERS:
        abort(413, _TOO_LARGE)
    if _affordable(tidied) != tidied:
        abort(413, _TOO_MANY_TOKENS)
    errors = [game for game in games if isinstance(game, RecordError)]
    found = quoting.findings(affordable, [*errors, *warnings[:_MOST_WARNINGS]], _faults)
    page = render(
        "upload.html",
        text=text,
        is_empty=not games,
        most_games=MOST_GAMES if is_cut else None,
        errors=found[: len(errors)],
        warnings=found[len(errors) :],
        unshown_warnings=max(0, len(warnings) - _MOST_WARNINGS),
        records=records,
        chosen=chosen,
        tidied=tidied,
        replay=replayed,
        faults=faults,
    )
    return Response(page, 200 if records and not faults else 400)


def _sent_text() -> str:
    request.max_content_length = request.max_form_memory_size = _MOST_BYTES
    try:
        file = request.files.get("file")
    except RequestEntityTooLarge:
        abort(413, _TOO_LARGE)
    data = file.read() if file and file.filename else request.form.get("record", "").encode()
    text = ""
    try:
        for block in source.blocks(BytesIO(data)):
            text += block
            if len(text) > MOST_CHARACTERS:
                abort(413, _TOO_LARGE)
    except source.GZIP_ERRORS:
        abort(400, source.DAMAGED_GZIP)
    return text


def _affordable(text: str) -> str:
    """The text up to its last token within the limit. Reading costs by the token, however short that is."""
    tokens = (
        token
        for found in _COMMENT_OR_TOKEN.finditer(text)
        for token in (_TOKEN.finditer(text, *found.span()) if found["rest_of_line"] else [found])
    )
    beyond = next(islice(tokens, MOST_TOKENS, None), None)
    return text[: beyond.start()] if beyond else text


def _read(
    text: str, reader: Callable[..., Iterator[_Game]]
) -> tuple[list[_Game | RecordError], list[RecordWarning]]:
    """Stops at one game past the limit."""
    games: list[_Game | RecordError] = []
    warnings: list[RecordWarning] = []

    def keep(game: _Game | RecordError) -> None:
        games.append(game)
        if len(games) > MOST_GAMES:
            raise _Enough

    with suppress(_Enough):
        for record in reader(BytesIO(text.encode()), on_error=keep, on_warning=warnings.append):
            keep(record)
    return games, warnings


def _faults(text: str) -> list[quoting.Fault]:
    games, warnings = _read(text, notation.read)
    return [*(game for game in games if isinstance(game, RecordError)), *warnings]
