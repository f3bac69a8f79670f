from io import BytesIO
from xml.etree import ElementTree

import pytest
from PIL import Image

import notation
from notation import Side
from notation.diagram.shapes import LAST_TURN, Label
from tests.notation.positions import vocare


def test_evoq_as_text_from_each_side():
    position = notation.position("evoq")
    from_white = [line.split() for line in position.text().splitlines()]
    from_black = [line.split() for line in position.text(Side.BLACK).splitlines()]
    assert from_white[-3:] == [["c1", "[E]", "g1"], ["[U]", "[S]"], ["e1*"]]
    assert from_black == [row[::-1] for row in from_white[::-1]]


def test_vocare_as_text_shows_whose_wall_and_how_high():
    rows = vocare("Ka1 sc1", "a1:2,b1", "d1:3", size=6).text().splitlines()
    assert rows[-2].split() == ["1", "[K2]", "[1]", "s", "(3)", ".", "."]


@pytest.mark.parametrize("variant", notation.GAMES)
def test_svg_and_png_draw_the_same_picture(variant):
    start = notation.position(variant)
    turn = next(start.legal_turns())
    picture = start.play(turn).picture(last=turn)
    svg = ElementTree.fromstring(notation.to_svg(picture))
    labels = [shape.text for shape in picture.shapes if isinstance(shape, Label)]
    assert [text.text for text in svg.findall("{*}text")] == labels

    image = Image.open(BytesIO(notation.to_png(picture))).convert("RGB")
    assert image.size == (int(svg.get("width")), int(svg.get("height")))
    marked = next(shape for shape in picture.shapes if shape.fill == LAST_TURN)
    (x, y), (far_x, far_y) = marked.points[0], marked.points[len(marked.points) // 2]
    red, green, blue = image.getpixel((x + (far_x - x) * 0.06, y + (far_y - y) * 0.06))
    assert red > green > blue + 90


@pytest.mark.parametrize("variant", notation.GAMES)
def test_the_viewers_pieces_are_at_the_bottom(variant):
    for viewer, text_colour in zip(Side, notation.diagram.shapes.PIECE_TEXT, strict=True):
        picture = notation.position(variant).picture(viewer)
        own = [s for s in picture.shapes if isinstance(s, Label) and s.bold and s.fill == text_colour]
        assert own
        assert all(label.centre[1] > picture.height / 2 for label in own)
