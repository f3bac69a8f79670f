"""Pictures as PNG and GIF, in the font that Pillow carries."""

from collections.abc import Iterable
from functools import lru_cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from notation.diagram.shapes import PAPER, Circle, Label, Picture, Polygon

# Pillow does not smooth edges, so we draw large and shrink.
_SCALE = 2


def draw(picture: Picture) -> Image.Image:
    image = Image.new("RGB", (picture.width * _SCALE, picture.height * _SCALE), PAPER)
    pen = ImageDraw.Draw(image)
    for shape in picture.shapes:
        if isinstance(shape, Polygon):
            points = [(x * _SCALE, y * _SCALE) for x, y in shape.points]
            pen.polygon(points, fill=shape.fill)
            pen.line([*points, points[0]], fill=shape.stroke, width=round(shape.width * _SCALE))
        elif isinstance(shape, Circle):
            x, y = shape.centre
            reach = shape.radius + shape.width / 2
            box = [edge * _SCALE for edge in (x - reach, y - reach, x + reach, y + reach)]
            pen.ellipse(box, fill=shape.fill, outline=shape.stroke, width=round(shape.width * _SCALE))
        else:
            _write(image, shape)
    return image.reduce(_SCALE)


def png(picture: Picture) -> bytes:
    file = BytesIO()
    _paletted(picture).save(file, "PNG")
    return file.getvalue()


def gif(pictures: Iterable[Picture], seconds: float) -> bytes:
    first, *others = map(_paletted, pictures)
    file, milliseconds = BytesIO(), round(seconds * 1000)
    durations = [milliseconds] * len(others) + [3 * milliseconds]
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=others,
        duration=durations if others else durations[0],
        loop=0,
    )
    return file.getvalue()


def _paletted(picture: Picture) -> Image.Image:
    return draw(picture).quantize(128, Image.Quantize.FASTOCTREE)


def _write(image: Image.Image, label: Label) -> None:
    mask = _lettering(label.text, label.size * _SCALE, label.bold)
    x, y = label.centre
    image.paste(label.fill, (round(x * _SCALE - mask.width / 2), round(y * _SCALE - mask.height / 2)), mask)


@lru_cache(maxsize=1024)
def _lettering(text: str, size: int, bold: bool) -> Image.Image:
    mask = Image.new("L", (size * (len(text) + 1), size * 3 // 2))
    ImageDraw.Draw(mask).text(
        (mask.width / 2, mask.height / 2 + size * 0.35),
        text,
        fill=255,
        font=ImageFont.load_default(size),
        anchor="ms",
        stroke_width=1 if bold else 0,
    )
    return mask
