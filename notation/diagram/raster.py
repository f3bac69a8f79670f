"""Pictures as PNG and GIF. Every mail has one, so nothing is drawn here: ready sprites are pasted."""

from collections.abc import Iterable
from io import BytesIO
from itertools import chain, pairwise

from PIL import GifImagePlugin, Image, ImageChops

from notation.diagram import sprites
from notation.diagram.shapes import Picture

_GIF_TRAILER = b";"


def png(picture: Picture) -> bytes:
    file = BytesIO()
    _pasted(picture).save(file, "PNG", compress_level=2)
    return file.getvalue()


def gif(pictures: Iterable[Picture], seconds: float) -> bytes:
    """Written a frame at a time, as Pillow's `save` would hold every frame in memory."""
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
    image = sprites.backdrop(picture.backdrop, picture.width, picture.height).copy()
    for figure, x, y, ground in picture.stamps:
        sprite = sprites.sprite(figure, ground)
        image.paste(sprite.image, (x + sprite.left, y + sprite.top), sprite.mask)
    return image
