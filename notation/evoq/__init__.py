"""EVOQ!, by STUDIO EVOQ."""

from notation.errors import PositionError
from notation.evoq import fen
from notation.evoq.board import HEXES
from notation.evoq.parser import VOCABULARY
from notation.evoq.position import EvoqPosition
from notation.game import Game, Position, Side
from notation.mentions import read_terms
from notation.messages import msg


def _from_fen(text: str) -> Position:
    return EvoqPosition(fen.read(text))


def _set_up(size: int | None, first: Side) -> Position:
    if size is not None:
        raise PositionError(msg("EVOQ! has one board, so it takes no size."))
    return _from_fen(f"5/6/7/U6s/1E5e1/S6u/7/6/5 {first.letter} CCUSGPDccusgpd - - 1")


GAME = Game(
    name="evoq",
    title="EVOQ!",
    tag="EVOQ",
    designer="STUDIO EVOQ",
    summary=msg(
        "Evoke familiars, teleport between gates, turn captives into sorcery, and capture the other Elf."
    ),
    legend=msg(
        "[U] is White's piece and (u) is Black's; a star marks a gate. "
        "E Elf, C Cerberus, U Unicorn, S Siren, G Griffin, P Pegasus, D Dragon."
    ),
    from_fen=_from_fen,
    set_up=_set_up,
    likeness=VOCABULARY.likeness,
    terms=lambda: read_terms(__name__, HEXES),
    has_reverts=True,
    idea=(
        msg("Seven kinds of creature duel on a board of hexes. Capture the other Elf to win."),
        msg("Your Elf evokes new familiars, and the gates teleport them across the board."),
        msg("Every captive can be turned into a sorcery, which changes the rules in your favour."),
    ),
)
