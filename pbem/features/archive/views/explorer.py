"""The explorer: an analysis board that shows how the archive's games went on from its position."""

from typing import Any, NamedTuple

from flask import Blueprint, Response

from notation import Position
from pbem.features.archive import openings
from pbem.features.archive.scores import Score
from pbem.web.context import site
from pbem.web.parameters import noting_faults, number_parameter
from pbem.web.variations import Tree
from pbem.web.views.analysis import MOST_TURNS, Board, requested_board

_EXPLORED_TURNS, _EXPLORED_GAMES = 20, 10
_ANY_TURN = "TURN"

blueprint = Blueprint("explorer", __name__)


class Continuations(NamedTuple):
    """The turns that the archive's games played from one position, with the parameters of their links.

    A turn that is on the board already has its own in `known`. Any other replaces the placeholder in
    `around`.
    """

    position: Position
    turns: list[tuple[str, Score]]
    known: dict[str, dict[str, Any]]
    around: dict[str, Any]


@blueprint.get("/explorer")
@blueprint.get("/explorer/<name>")
def explorer(name: str | None = None) -> Response:
    """Shows which turns the archive's games played from a position, and the newest of those games."""
    asked = requested_board(name)
    variant, replay, path = asked.variant, asked.replay, asked.path
    with noting_faults() as faults:
        skipped, before = number_parameter("skip", 10_000) or 0, number_parameter("before")
    asked.faults += faults
    # Where dice say who begins, the games have two roots, and the first page shows both.
    has_two_roots = variant.rolls_for_first_turn and not path and not replay.kept["fen"]
    positions = [replay.position, variant.black_start] if has_two_roots else [replay.position]
    most = _EXPLORED_TURNS // len(positions)
    with site().database.peek() as db:
        turns = [openings.turns_from(db, each, most + 1, skipped) for each in positions]
        reached = {
            game.id: game
            for each in positions
            for game in openings.games_through(db, each, _EXPLORED_GAMES + 1, before)
        }
        numbers = sorted(reached, reverse=True)[:_EXPLORED_GAMES]
        plies = openings.plies_at(db, numbers, positions, replay.record.start, path)
    return asked.page(
        "archive/explorer.html",
        continuations=[
            _continuations(asked, position, found[:most])
            for position, found in zip(positions, turns, strict=True)
        ],
        any_turn=_ANY_TURN,
        skipped=skipped,
        next_skip=skipped + most if max(map(len, turns)) > most else None,
        games=[reached[number] for number in numbers],
        plies=plies,
        has_older=len(reached) > _EXPLORED_GAMES,
    )


def _continuations(asked: Board, position: Position, turns: list[tuple[str, Score]]) -> Continuations:
    """Adds their links to the turns from a position.

    On a full board, a new turn's link keeps only the turns that lead to this position.
    """
    if position is not asked.replay.position:
        return Continuations(
            position, turns, {}, asked.replay.kept | {"fen": position.fen(), "turns": _ANY_TURN}
        )
    tree, path = asked.tree(), asked.path
    known = {turn: asked.showing(tree, [*path, turn]) for turn in tree.after(path)}
    around = asked.showing(tree if tree.size() < MOST_TURNS else Tree(), [*path, _ANY_TURN])
    return Continuations(position, turns, known, around)
