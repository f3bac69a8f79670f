"""A made-up third game that can end in a draw. A turn is `M` and a tile, such as `Mb2`."""

from dataclasses import dataclass

from notation import Game, IllegalTurnError, Likeness, Outcome, Position, Side, Turn
from notation.messages import verbatim
from notation.strategy import Strategy

TILES = [column + row for row in "123" for column in "abc"]
ROWS = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@dataclass(frozen=True)
class Place(Turn):
    tile: int

    def __str__(self):
        return f"M{TILES[self.tile]}"


@dataclass(frozen=True)
class Grid(Position):
    marks: str = "." * 9  # `w`, `b` or `.` for each tile
    side: Side = Side.WHITE
    move_number: int = 1

    variant = "noughts"
    describe = list_turns = facts = text = picture = shelves = draft = None  # nothing here shows the game

    def fen(self):
        return f"{self.marks} {self.side.letter} {self.move_number}"

    def outcome(self):
        for side in Side:
            if any(all(self.marks[tile] == side.letter for tile in row) for row in ROWS):
                return Outcome(side, verbatim("three in a row"))
        return None if "." in self.marks else Outcome(None, verbatim("the grid is full"))

    def legal_turns(self):
        return (Place(tile) for tile, mark in enumerate(self.marks) if mark == "." and not self.outcome())

    def play(self, turn):
        if self.outcome() or self.marks[turn.tile] != ".":
            raise IllegalTurnError(turn, "the tile is not free.")
        marks = self.marks[: turn.tile] + self.side.letter + self.marks[turn.tile + 1 :]
        return Grid(marks, self.side.other, self.move_number + self.side)

    def step(self, text):
        turn = Place(TILES.index(text[1:]))
        return turn, self.play(turn)


def from_fen(text):
    marks, side, number = text.split()
    return Grid(marks, Side("wb".index(side)), int(number))


GAME = Game(
    name="noughts",
    title="Noughts and crosses",
    tag="Noughts",
    designer="Traditional",
    summary=verbatim("Make three in a row."),
    legend=verbatim(""),
    from_fen=from_fen,
    set_up=lambda size, first: Grid(side=first),
    likeness=lambda text: Likeness.TURN if text[1:] in TILES else Likeness.PROSE,
)
STRATEGY = Strategy(
    read=from_fen,
    play=Grid.play,
    evaluate=lambda grid: 0,
    winning_turn=lambda grid: next(filter(grid.wins_with, grid.legal_turns()), None),
    skip=lambda grid: Grid(grid.marks, grid.side.other, grid.move_number),
    captures=lambda grid: [],
    quiet_turns=lambda grid, breadth: list(grid.legal_turns()),
    effort=lambda grid: 1,
)
