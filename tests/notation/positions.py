"""Strategies for positions, both reachable and merely valid."""

import random
from itertools import islice

from hypothesis import strategies as st

import notation

COLUMN_LENGTHS = [5, 6, 7, 8, 9, 8, 7, 6, 5]
HEXES = [
    f"{c}{row + 1}" for c, length in zip("abcdefghi", COLUMN_LENGTHS, strict=True) for row in range(length)
]
GATES = ["a1", "a5", "e1", "e5", "e9", "i1", "i5"]


def _packed(rows):
    text = "/".join(rows)
    for gap in range(12, 0, -1):
        text = text.replace("." * gap, str(gap))
    return text


def evoq(pieces, side="w", decks="CCUSGPDccusgpd", pits="-", circles="-"):
    """A position from text such as `Ee2 ee8 Ud3`."""
    at = {piece[1:]: piece[0] for piece in pieces.split()}
    board = _packed("".join(at.get(name, ".") for name in HEXES if name[0] == c) for c in "abcdefghi")
    return notation.position("evoq", f"{board} {side} {decks} {pits} {circles} 10")


def vocare(units, white_walls="-", black_walls="-", side="w", size=8):
    at = {unit[1:]: unit[0] for unit in units.split()}
    board = _packed(
        "".join(at.get(f"{c}{row}", ".") for c in "abcdefghijkl"[:size]) for row in range(size, 0, -1)
    )
    return notation.position("vocare", f"{board} {side} {white_walls} {black_walls} 10")


def crowded_evoq(seed):
    dice = random.Random(seed)
    hexes = list(dict.fromkeys(dice.sample(GATES, 4) + dice.sample(HEXES, dice.randint(2, 14))))
    letters = [dice.choice("CUSGPDcusgpd") for _ in hexes[2:]] + ["E", "e"]

    def both(pick):
        return "".join(pick()) + "".join(pick()).lower() or "-"

    return evoq(
        " ".join(letter + name for letter, name in zip(letters, hexes, strict=True)),
        dice.choice("wb"),
        both(lambda: dice.choices("CUSGPD", k=dice.randint(0, 7))),
        both(lambda: dice.choices("CUSGPD", k=dice.choice([0, 1, 2, 3, 3]))),
        both(lambda: dice.sample("CUSGPD", dice.choice([0, 0, 1, 2]))),
    )


def crowded_vocare(seed):
    dice = random.Random(seed)
    size = dice.randint(6, 12)
    corner = [f"{c}{row}" for c in "abcdefghijkl"[size - 5 : size] for row in range(size - 4, size + 1)]
    dice.shuffle(corner)
    white, black = corner[:5], corner[5:9]
    units = [dice.choice("SSKJ") + tile for tile in corner[9:12] + white[:1]]
    units += [
        dice.choice("sskj") + tile for tile in dice.sample(corner[12:14] + black[:1], dice.randint(1, 3))
    ]
    white, black = (
        ",".join(f"{tile}:{dice.choice([1, 1, 2, 9])}" for tile in walls) for walls in (white, black)
    )
    return vocare(
        " ".join(units), white + dice.choice(["", ",a2,b1,b2"]) * (size > 6), black, dice.choice("wb"), size
    )


def playout(start, seed, plies):
    """The positions of a random game, from its start."""
    dice, position = random.Random(seed), start
    yield position
    for _ in range(plies):
        turns = list(islice(position.legal_turns(), 1500))
        if not turns:
            return
        captures = [turn for turn in turns if "x" in str(turn) or "=" in str(turn)]
        position = position.play(dice.choice(captures if captures and dice.random() < 0.3 else turns))
        yield position


seeds = st.integers(0, 2**32)
evoq_positions = seeds.map(crowded_evoq)
vocare_positions = seeds.map(crowded_vocare)
starts = st.sampled_from([notation.position("evoq"), *map(notation.GAMES["vocare"].start, range(6, 13))])
played_positions = st.builds(lambda *game: list(playout(*game))[-1], starts, seeds, st.integers(0, 60))
positions = st.one_of(evoq_positions, vocare_positions, played_positions)
