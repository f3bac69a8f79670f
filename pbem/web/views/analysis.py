"""The analysis board. All its state is in the URL: a position, and turns from it.

If part of the URL is wrong, it shows the rest and says what is wrong.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import Blueprint, Response, abort, redirect, request, url_for
from werkzeug.wrappers import Response as BaseResponse

import notation
from notation import Draft, NotationError, Position, Record, Turn
from notation.messages import Message, plural
from pbem.web import variations
from pbem.web.context import site
from pbem.web.downloads import PGN, download
from pbem.web.parameters import (
    bounded_position,
    find_variant,
    noting_faults,
    steps_parameter,
)
from pbem.web.replay import Replay
from pbem.web.templating import render
from pbem.web.variations import Tree

MOST_TURNS = 200  # keeps the URL within what servers and proxies take

blueprint = Blueprint("analysis", __name__)


@dataclass
class Board:
    """The analysis board that a URL describes, with whatever was wrong in that URL."""

    variant: notation.Game
    replay: Replay
    faults: list[Message]
    refused_fen: str

    @cached_property
    def path(self) -> list[str]:
        """The turns that lead to the position on show."""
        return list(map(str, self.replay.path()))

    def tree(self) -> Tree:
        return Tree().add_line(self.replay.record)

    def showing(self, tree: Tree, path: list[str]) -> dict[str, Any]:
        """Returns the query parameters of the page that shows a tree after the turns of `path`."""
        return self.replay.kept | tree.parameters(path)

    def after_playing(self, turn: object) -> dict[str, Any]:
        """Returns the query parameters of this board with one more turn played."""
        return self.showing(self.tree(), [*self.path, str(turn)])

    def redirect(self, parameters: dict[str, Any]) -> BaseResponse:
        return redirect(url_for(str(request.endpoint), name=self.variant.name, **parameters), 303)

    def page(self, template: str, is_refused: bool = False, **values: Any) -> Response:
        """Renders a template with this board and the links that edit it.

        The status is 400 after any fault.
        """
        path, promoted, pruned = self.path, self.tree(), self.tree()
        if self.replay.branch.number:
            promoted.promote(path)
        if path:
            del pruned.after(path[:-1])[path[-1]]
        html = render(
            template,
            variant=self.variant,
            replay=self.replay,
            faults=self.faults,
            refused_fen=self.refused_fen,
            as_main_line=self.replay.branch.number and self.showing(promoted, path),
            without_turn=path and self.showing(pruned, path[:-1]),
            **values,
        )
        return Response(html, 400 if self.faults or is_refused else 200)


def _start(variant: notation.Game, name: str) -> tuple[Position, Message | None]:
    """Returns the position in the named query parameter, or else the usual set-up and any fault."""
    try:
        fen = bounded_position(request.args.get(name, "").strip())
        return variant.from_fen(fen) if fen else variant.default_start, None
    except NotationError as error:
        return variant.default_start, error.message


def _requested_line(variant: notation.Game) -> tuple[Record, Message | None, Message | None]:
    """Returns the record that the query describes, the fault of its position, and the fault of its turns.

    If the position is bad, the record is the one that the form had before.
    """
    start, position_fault = _start(variant, "fen")
    if position_fault:
        start = _start(variant, "old_fen")[0]
    record = Record(start, {"Event": "Analysis"})
    turns = request.args.get("old_turns" if position_fault else "turns", "")
    return record, position_fault, variations.play(record, turns, MOST_TURNS)


def requested_board(name: str | None) -> Board:
    """Returns the board that the request describes.

    A request with `old_turns` or `later` is ended with a redirect to the board's plain URL.
    """
    variant = find_variant(name)
    record, position_fault, turn_fault = _requested_line(variant)
    fen = None if record.start == variant.default_start else record.start.fen()
    with noting_faults() as faults:
        replay = Replay(record, fen=fen, turns=variations.written(record) or None)
    if first_fault := position_fault or turn_fault:  # the line is cut short, so `ply` may be right
        faults = [first_fault]
    board = Board(variant, replay, faults, request.args["fen"] if position_fault else "")
    if "old_turns" in request.args and not position_fault:
        abort(board.redirect(replay.kept))
    if "later" in request.args and not faults:
        abort(board.redirect(board.showing(_with_later_turns(record), board.path)))
    return board


def _with_later_turns(record: Record) -> Tree:
    """Returns a record's turns merged with those of the parameter `later`, if they fit on the board.

    After the browser's Back, history.js sends the turns of the page that was left, to keep them.
    """
    later = Record(record.start)
    variations.play(later, request.args["later"], MOST_TURNS)
    merged = Tree().add_line(later).add_line(record)
    return merged if merged.size() <= MOST_TURNS else Tree().add_line(record)


@blueprint.get("/analysis")
@blueprint.get("/analysis/<name>")
def board(name: str | None = None) -> BaseResponse:
    """Shows the analysis board.

    A turn that was typed, or tapped to its end, redirects to the board after it.
    """
    asked = requested_board(name)
    replay, (draft, steps) = asked.replay, _requested_draft(asked)
    typed, fault = "" if asked.faults else request.args.get("turn", "").strip(), None
    is_full = asked.tree().size() == MOST_TURNS
    if is_full:
        prompt = plural(
            "The board holds at most {count} turn, with its variations.",
            "The board holds at most {count} turns, with its variations.",
            MOST_TURNS,
        )
        draft, typed = Draft(prompt, replay.position), ""
    try:
        turn = (
            _read_turn(replay.position, typed)
            if typed
            else None
            if draft.choices or not steps
            else draft.turn
        )
    except NotationError as error:
        turn, fault = None, error.message
    if turn:
        return asked.redirect(asked.after_playing(turn))
    return asked.page(
        "analysis.html",
        is_refused=bool(fault),
        draft=draft,
        steps=steps,
        picture=draft.shown.picture(replay.viewer, draft.turn if steps and draft.turn else replay.last),
        after_playing=draft.turn and asked.after_playing(draft.turn),
        is_full=is_full,
        typed=typed,
        fault=fault,
    )


def _read_turn(position: Position, typed: str) -> Turn:
    """Returns the turn in the typing box, which may be in words if a feature can read those."""
    read = next((each.read_turn for each in site().pages if each.read_turn), Position.parse)
    return read(position, typed)


def _requested_draft(asked: Board) -> tuple[Draft, list[str]]:
    """Returns the turn that is being tapped out, and its steps.

    They are dropped if the URL has a fault, as they were meant for another position.
    """
    position = asked.replay.position
    with noting_faults() as faults:
        steps = [] if asked.faults else steps_parameter()
    asked.faults += faults
    try:
        return position.draft(steps), steps
    except NotationError as error:
        asked.faults.append(error.message)
        return position.draft(), []


@blueprint.get("/analysis/<name>.pgn")
def line_as_record(name: str) -> BaseResponse:
    """Serves the turns on the analysis board as a PGN file."""
    variant = find_variant(name)
    record, position_fault, turn_fault = _requested_line(variant)
    if position_fault or turn_fault:
        abort(400, position_fault or turn_fault)
    return download(str(record), PGN, f"{variant.name}-analysis.pgn")
