"""The colours that pictures are drawn in. PNG and GIF have one fixed palette, which is mixed from these."""

PAPER = "#faf6ee"
INK = "#26221c"
FAINT_INK = "#62563f"
WHITE = "#ffffff"
GRID = "#a8977a"
TILES = ("#eadfc6", "#dfd0af", "#f2ead7")
LAST_TURN = "#f5d45e"
PALE_BLUE, BLUE = "#c3d9ee", "#3f6fa3"
PALE_RED = "#e9bdb0"
GOLD = "#c8891a"
GREEN = "#2c7a3f"
VIOLET = "#6d35a8"
STONE = "#57504a"
# By side: White, then Black.
PIECE_FILL = (WHITE, INK)
PIECE_TEXT = (INK, WHITE)

# An edge is smoothed best where one of the strokes meets one of the grounds.
GROUNDS = (WHITE, INK, *TILES, LAST_TURN, PALE_BLUE, PALE_RED, PAPER, STONE)
STROKES = (INK, WHITE, FAINT_INK, GRID, BLUE, GOLD, VIOLET, GREEN)
