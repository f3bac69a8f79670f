"""Vocare, by Daniel Priest-Glover."""

from notation.game import Game, Position, Side
from notation.mentions import read_terms
from notation.messages import msg
from notation.vocare import fen
from notation.vocare.board import TILES
from notation.vocare.parser import VOCABULARY
from notation.vocare.position import VocarePosition

_DEFAULT_SIZE = 8
_SOLDIERS = 6


def _from_fen(text: str) -> Position:
    return VocarePosition(fen.read(text))


def _set_up(size: int | None, first: Side) -> Position:
    size = _DEFAULT_SIZE if size is None else size
    fen.check_size(size)
    left = (size - _SOLDIERS) // 2
    row = f"{left or ''}{'S' * _SOLDIERS}{size - _SOLDIERS - left or ''}"
    return _from_fen(f"{row.lower()}/{f'{size}/' * (size - 2)}{row} {first.letter} - - 1")


GAME = Game(
    name="vocare",
    title="Vocare",
    tag="Vocare",
    designer="Daniel Priest-Glover",
    summary=msg("Wall in cities, summon Soldiers, merge them, and leave the enemy with no unit and no city."),
    legend=msg(
        "Capitals are White's units: S Soldier, K Knight, J Judge, V Sovereign. "
        "[2] is White's wall, two high, and (2) is Black's."
    ),
    from_fen=_from_fen,
    set_up=_set_up,
    likeness=VOCABULARY.likeness,
    terms=lambda: read_terms(__name__, TILES),
    rolls_for_first_turn=True,
    repetitions_to_claim=3,
    idea=(
        msg("Your units build walls, and the ground that your walls close off is a city."),
        msg("Cities summon Soldiers, who merge into stronger units."),
        msg("Leave your opponent with no unit and no city to win."),
    ),
)
