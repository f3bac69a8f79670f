"""Replays a record that is pasted or uploaded. Nothing is kept, so the page sends it again for each step."""

from io import BytesIO
from typing import NamedTuple

from flask import Blueprint, Response, abort, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from notation import NotationError, Record, RecordError, RecordWarning
from notation.messages import Message, msg
from notation.records import source
from notation.records.grammar import Place
from notation.records.reader import BoundedReader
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
_MOST_WARNINGS = 20
_CONTEXT = 100  # characters that are quoted on each side of a fault

blueprint = Blueprint("upload", __name__)


class Finding(NamedTuple):
    """An error or a warning, with the token at fault and the text on each side of it in its line."""

    fault: RecordError | RecordWarning
    before: str
    token: str
    after: str


@blueprint.get("/upload")
def form() -> str:
    return render("upload.html")


@blueprint.post("/upload")
def replay() -> Response:
    """Replays the record that was sent. A refused one comes back in the form, to be mended or sent again."""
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
    """Renders the page for an uploaded text: its errors, its warnings, and the chosen game."""
    reader = _reader(text)
    for tags in reader.tags:
        bounded_position(tags.get("FEN", ""))
    games, lines = reader.games(), text.split("\n")
    records = {number: game for number, game in enumerate(games, 1) if isinstance(game, Record)}
    with noting_faults() as faults:
        chosen = number_parameter("game", len(games), 1) or next(iter(records), 0)
        record = records.get(chosen)
        replayed = record and Replay(record)
    tidied = str(record) if record else ""  # each step through the game posts this again
    if len(tidied) > MOST_CHARACTERS:
        abort(413, _TOO_LARGE)
    if len(tidied) >= MOST_TOKENS:  # a shorter text cannot have too many
        _reader(tidied)
    page = render(
        "upload.html",
        text=text,
        is_empty=not games,
        most_games=MOST_GAMES if reader.has_more_games else None,
        errors=[_finding(game, lines) for game in games if isinstance(game, RecordError)],
        warnings=[_finding(warning, lines) for warning in reader.warnings[:_MOST_WARNINGS]],
        unshown_warnings=max(0, len(reader.warnings) - _MOST_WARNINGS),
        records=records,
        chosen=chosen,
        tidied=tidied,
        replay=replayed,
        faults=faults,
    )
    return Response(page, 200 if records and not faults else 400)


def _sent_text() -> str:
    """Returns the decoded text of the uploaded file, or else of the form's field.

    Aborts if it is too large.
    """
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


def _reader(text: str) -> BoundedReader:
    """Returns a reader that has split the text into games. Aborts with 413 if it has too many tokens."""
    reader = BoundedReader(text, MOST_GAMES, MOST_TOKENS)
    if reader.has_too_many_tokens:
        abort(413, _TOO_MANY_TOKENS)
    return reader


def _finding(fault: RecordError | RecordWarning, lines: list[str]) -> Finding:
    """Quotes the part of the uploaded line at which an error or a warning is."""
    line = "".join(lines[fault.line - 1 : fault.line])
    start, end = (fault.line.start, fault.line.end) if isinstance(fault.line, Place) else (0, 0)
    if fault.token and line.count(fault.token, start, end) == 1:  # such as the value of a tag
        start = line.index(fault.token, start)
        end = start + len(fault.token)
    end = min(end, start + _CONTEXT)
    before = "…" * (start > _CONTEXT) + line[max(0, start - _CONTEXT) : start]
    after = line[end : end + _CONTEXT] + "…" * (len(line) > end + _CONTEXT)
    return Finding(fault, before, line[start:end], after)
