from io import BytesIO
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageColor, ImageSequence

import notation
from notation import Side
from notation.diagram import shapes
from tests.notation.positions import evoq, playout, vocare


def test_evoq_as_text_from_each_side():
    position = notation.position("evoq")
    from_white = [line.split() for line in position.text().splitlines()]
    from_black = [line.split() for line in position.text(Side.BLACK).splitlines()]
    assert from_white[-3:] == [["c1", "[E]", "g1"], ["[U]", "[S]"], ["e1*"]]
    assert from_black == [row[::-1] for row in from_white[::-1]]


def test_vocare_as_text_shows_whose_wall_and_how_high():
    rows = vocare("Ka1 sc1", "a1:2,b1", "d1:3", size=6).text().splitlines()
    assert rows[-2].split() == ["1", "[K2]", "[1]", "s", "(3)", ".", "."]


def drawn(picture):
    return Image.open(BytesIO(notation.to_png(picture))).convert("RGB")


def tile_image(position, name):
    picture = position.picture()
    x, y, _ = picture.tiles[name]
    return drawn(picture).crop((x - 26, y - 26, x + 26, y + 31))


@pytest.mark.parametrize("variant", notation.GAMES)
def test_svg_and_png_mark_the_tiles_of_the_last_turn(variant):
    start = notation.position(variant)
    turn = next(turn for turn in start.legal_turns() if "-" in str(turn))
    picture = start.play(turn).picture(last=turn)
    svg, image = ElementTree.fromstring(notation.to_svg(picture)), drawn(picture)
    assert image.size == (int(svg.get("width")), int(svg.get("height")))

    named, yellow = (
        {name for name in picture.tiles if name in str(turn)},
        ImageColor.getrgb(shapes.LAST_TURN),
    )
    in_png = {name for name, (x, y, _) in picture.tiles.items() if image.getpixel((x - 25, y - 12)) == yellow}
    in_svg = {
        group.get("transform") for group in svg if group.find(f"*[@fill='{shapes.LAST_TURN}']") is not None
    }
    assert (len(named), in_png) == (2, named)
    assert in_svg == {"translate({} {})".format(*picture.tiles[name]) for name in named}


@pytest.mark.parametrize(("variant", "white", "black"), [("evoq", "e2", "e8"), ("vocare", "b1", "b8")])
def test_the_viewers_pieces_are_at_the_bottom(variant, white, black):
    for viewer in Side:
        picture = notation.position(variant).picture(viewer)
        for side, name in zip(Side, (white, black), strict=True):
            x, y, _ = picture.tiles[name]
            assert (y > picture.height / 2) == (side is viewer)
            assert drawn(picture).getpixel((x - 18, y + 3)) == ImageColor.getrgb(shapes.PIECE_FILL[side])


def test_every_piece_has_an_emblem_of_its_own():
    tiles = [tile_image(evoq(f"Ee1 ee9 {letter}d4"), "d4") for letter in "CUSGPDcusgpd"]
    tiles += [tile_image(vocare(f"Sa1 sh8 {letter}d4"), "d4") for letter in "SKJVskjv"]
    assert len({tile.crop((10, 12, 42, 36)).tobytes() for tile in tiles}) == 20


def test_a_piece_shows_its_speed_and_power_under_sorcery():
    svg = notation.to_svg(evoq("Ee2 Ud3 ee8 ud7", circles="gp").picture())
    assert all(f">{caption}<" in svg for caption in ("U 3/3", "E 3/2", "U 1/2", "E 1/1"))


def test_walls_heights_and_cities_can_be_told_apart():
    cases = [("-", "-"), ("a1", "-"), ("a1:2", "-"), ("-", "a1"), ("a2,b1,b2", "-"), ("-", "a2,b1,b2")]
    assert len({tile_image(vocare("Sd4 sh8", *walls), "a1").tobytes() for walls in cases}) == len(cases)


@pytest.mark.parametrize("variant", notation.GAMES)
def test_each_frame_of_a_gif_is_the_png_of_its_picture(variant):
    pictures = [position.picture() for position in playout(notation.position(variant), seed=1, plies=8)]
    pictures.append(pictures[-1])
    frames = ImageSequence.Iterator(Image.open(BytesIO(notation.to_gif(pictures, seconds=0.5))))
    shown = [(frame.convert("RGB").tobytes(), frame.info["duration"]) for frame in frames]
    assert shown == list(zip((drawn(each).tobytes() for each in pictures), [500] * 9 + [1500], strict=True))
