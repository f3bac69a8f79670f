"""A game describes its picture once, as shapes; every image format is drawn from that."""

from notation.diagram.shapes import Picture
from notation.diagram.svg import to_svg

__all__ = ["Picture", "to_png", "to_svg"]


def to_png(picture: Picture) -> bytes:
    # Imported late so that reading records does not pay for loading Pillow.
    from notation.diagram.png import encode

    return encode(picture)
