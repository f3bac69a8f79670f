"""A game describes its picture once, as shapes; every image format is drawn from that.

Pillow is imported late, so that reading records does not pay for loading it.
"""

from collections.abc import Iterable

from notation.diagram.shapes import Picture
from notation.diagram.svg import to_svg

__all__ = ["Picture", "to_gif", "to_png", "to_svg"]


def to_png(picture: Picture) -> bytes:
    from notation.diagram import raster

    return raster.png(picture)


def to_gif(pictures: Iterable[Picture], seconds: float = 1) -> bytes:
    """An animation that shows each picture for so long, rests on the last, and loops."""
    from notation.diagram import raster

    return raster.gif(pictures, seconds)
