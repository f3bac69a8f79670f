"""A turn and its notation."""

from dataclasses import dataclass

from notation.evoq.board import NAMES
from notation.evoq.pieces import SORCERY_NOTATION
from notation.game import Turn, unfrozen

NOWHERE = -1


@dataclass(frozen=True, slots=True, repr=False)
class EvoqTurn(Turn):
    """An evocation has no origin, and a pass has no piece."""

    piece: str
    origin: int
    target: int
    captures: bool = False
    fuses_into: str = ""
    gives_back: str = ""
    casts: str = ""

    @property
    def is_pass(self) -> bool:
        return not self.piece

    def __str__(self) -> str:
        if not self.piece:
            text = "pass"
        elif self.origin == NOWHERE:
            text = f"{self.piece}@{NAMES[self.target]}"
        else:
            text = f"{self.piece}{NAMES[self.origin]}{'x' if self.captures else '-'}{NAMES[self.target]}"
        if self.fuses_into:
            text += f"={self.fuses_into}"
        if self.gives_back:
            text += f"/{self.gives_back}"
        if self.casts:
            text = ",".join([*(SORCERY_NOTATION[captive] for captive in self.casts), text])
        return text


PASS = EvoqTurn("", NOWHERE, NOWHERE)
_Unfrozen = unfrozen(EvoqTurn)


def new_turn(
    piece: str, origin: int, target: int, captures: bool, fuses_into: str, gives_back: str, casts: str
) -> EvoqTurn:
    """`EvoqTurn(...)`, for where speed counts."""
    turn = _Unfrozen()
    turn.piece, turn.origin, turn.target = piece, origin, target
    turn.captures, turn.fuses_into, turn.gives_back = captures, fuses_into, gives_back
    turn.casts = casts
    turn.__class__ = EvoqTurn
    return turn  # type: ignore[no-any-return]
