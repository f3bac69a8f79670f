"""Draws pictures as PNG and GIF. Every mail has one, so each figure is drawn once and then pasted."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from io import BytesIO
from itertools import chain, pairwise
from math import ceil, dist, floor
from typing import NamedTuple

from PIL import GifImagePlugin, Image, ImageChops, ImageDraw, ImageFont

from notation.diagram.shapes import (
    GROUNDS,
    PAPER,
    STROKES,
    Circle,
    Figure,
    Label,
    Picture,
    Point,
    Polygon,
    Shape,
)

_GIF_TRAILER = b";"


def png(picture: Picture) -> bytes:
    file = BytesIO()
    _pasted(picture).save(file, "PNG", compress_level=2)
    return file.getvalue()


def gif(pictures: Iterable[Picture], seconds: float) -> bytes:
    """Returns a looping GIF of the pictures.

    It is written frame by frame, as Pillow's `save` holds them all.
    """
    parts: list[bytes] = []
    before: Image.Image | None = None
    for frame, following in pairwise(chain(map(_pasted, pictures), [None])):
        assert frame is not None
        if before is None:
            parts += GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0]
            changed = (0, 0, *frame.size)
        else:
            changed = ImageChops.difference(before, frame).getbbox() or (0, 0, 1, 1)
        milliseconds = round(seconds * 1000) * (1 if following else 3)
        parts += GifImagePlugin.getdata(frame.crop(changed), changed[:2], duration=milliseconds, disposal=1)
        before = frame
    if before is None:
        raise ValueError("A GIF needs at least one picture.")
    return b"".join([*parts, _GIF_TRAILER])


def _pasted(picture: Picture) -> Image.Image:
    """Returns a picture as an image: its backdrop, with a sprite pasted for each stamp."""
    image = _backdrop(picture.backdrop, picture.width, picture.height).copy()
    for figure, x, y, ground in picture.stamps:
        sprite = _sprite(figure, ground)
        image.paste(sprite.image, (x + sprite.left, y + sprite.top), sprite.mask)
    return image


# Pillow does not smooth edges, so we draw large and shrink.
_SPRITE_SCALE, _BACKDROP_SCALE = 4, 2
_STRIP = 64  # rows of pixels
# Pillow looks colours up coarsely, so a blend any nearer than this could be taken for a pure colour.
_LEAST_DISTANCE = 13


class _Sprite(NamedTuple):
    """A figure drawn as a small image, with the mask and the offset for pasting it."""

    image: Image.Image
    mask: Image.Image
    left: int  # from the figure's origin
    top: int


@lru_cache(maxsize=16)
def _backdrop(figure: Figure, width: int, height: int) -> Image.Image:
    """Returns a figure drawn on paper. It is drawn in strips, as a process keeps its peak of memory."""
    image = Image.new("P", (width, height))
    image.putpalette(_palette().getpalette() or [])
    heights = [(shape, [y for _, y in _extent(shape)]) for shape in figure.shapes]
    for top in range(0, height, _STRIP):
        shapes = tuple(shape for shape, ys in heights if min(ys) <= top + _STRIP and max(ys) >= top)
        strip = _drawn(Figure(shapes), 0, top, width, _STRIP, _BACKDROP_SCALE)
        image.paste(_paletted(strip, PAPER), (0, top))
    return image


@lru_cache(maxsize=1024)
def _sprite(figure: Figure, ground: str) -> _Sprite:
    xs, ys = zip(*(corner for shape in figure.shapes for corner in _extent(shape)), strict=True)
    left, top = floor(min(xs)), floor(min(ys))
    drawn = _drawn(figure, left, top, ceil(max(xs)) - left + 1, ceil(max(ys)) - top + 1, _SPRITE_SCALE)
    mask = drawn.getchannel("A").point([0] * 16 + [255] * 240, "1")
    return _Sprite(_paletted(drawn, ground), mask, left, top)


@cache
def _palette() -> Image.Image:
    """Returns an image whose palette holds our colours, and blends of them for smooth edges."""
    colours = [tuple(bytes.fromhex(colour[1:])) for colour in dict.fromkeys(GROUNDS + STROKES)]
    for eighths in (4, 2, 6, 1, 7, 3, 5):
        for stroke in STROKES:
            for ground in GROUNDS:
                pairs = zip(bytes.fromhex(stroke[1:]), bytes.fromhex(ground[1:]), strict=True)
                blend = tuple((a * eighths + b * (8 - eighths)) // 8 for a, b in pairs)
                if len(colours) < 256 and all(dist(blend, known) >= _LEAST_DISTANCE for known in colours):
                    colours.append(blend)
    image = Image.new("P", (1, 1))
    image.putpalette([channel for colour in colours for channel in colour])
    return image


def _paletted(drawn: Image.Image, ground: str) -> Image.Image:
    """Returns an image laid over the colour `ground`, and reduced to the fixed palette."""
    flat = Image.new("RGB", drawn.size, ground)
    flat.paste(drawn, mask=drawn)
    return flat.quantize(palette=_palette(), dither=Image.Dither.NONE)


def _extent(shape: Shape) -> Iterator[Point]:
    """Yields points whose bounding box contains a shape."""
    if isinstance(shape, Polygon):
        points, across, down = shape.points, shape.width, shape.width
    elif isinstance(shape, Circle):
        points, across, down = (shape.centre,), shape.radius + shape.width, shape.radius + shape.width
    else:
        points, across, down = (shape.centre,), shape.size * len(shape.text) / 2, shape.size * 0.7
    for x, y in points:
        yield from ((x - across, y - down), (x + across, y + down))


def _drawn(figure: Figure, left: int, top: int, width: int, height: int, scale: int) -> Image.Image:
    """Draws a figure `scale` times too large, and returns it shrunk, which smooths its edges."""

    def at(x: float, y: float) -> Point:
        return (x - left) * scale, (y - top) * scale

    image = Image.new("RGBA", (width * scale, height * scale))
    pen = ImageDraw.Draw(image)
    for shape in figure.shapes:
        if isinstance(shape, Label):
            x, y = shape.centre
            weight = scale // 3 if shape.bold else 0
            font = _font(shape.size * scale)
            pen.text(at(x, y + shape.size * 0.35), shape.text, shape.fill, font, "ms", stroke_width=weight)
        elif isinstance(shape, Circle):
            (x, y), reach = shape.centre, shape.radius + shape.width / 2
            box = (*at(x - reach, y - reach), *at(x + reach, y + reach))
            pen.ellipse(box, shape.fill, shape.stroke, round(shape.width * scale))
        else:
            points = [at(x, y) for x, y in shape.points]
            if shape.fill:
                pen.polygon(points, shape.fill)
            if shape.stroke:
                pen.line(points + points[:2], shape.stroke, round(shape.width * scale), "curve")
    return image.reduce(scale)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
