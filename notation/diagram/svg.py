"""Writes pictures as SVG with no ids or styles, so they can be inlined under a Content-Security-Policy."""

from collections.abc import Iterable
from functools import lru_cache
from gettext import NullTranslations
from html import escape

from notation.diagram.shapes import PAPER, Circle, Figure, Picture, Point, Polygon, Shape
from notation.messages import verbatim


def to_svg(picture: Picture, catalogue: NullTranslations | None = None) -> str:
    """Returns a picture as an SVG document. Its title is in the catalogue's language, or else in English."""
    # A picture that was made by hand may have a plain `str`, which `verbatim` takes as well.
    title = verbatim(picture.description).say(catalogue) if catalogue else picture.description
    width, height = picture.width, picture.height
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, sans-serif" '
            'text-anchor="middle" stroke-linejoin="round">',
            f"<title>{escape(title)}</title>",
            f'<rect class="paper" width="{width}" height="{height}" fill="{PAPER}"/>',
            elements(picture.backdrop),
            *[
                f'<g transform="translate({x} {y})">{elements(figure)}</g>'
                for figure, x, y, _ in picture.stamps
            ],
            "</svg>\n",
        ]
    )


@lru_cache(maxsize=2048)
def elements(figure: Figure) -> str:
    """Returns the SVG elements that draw a figure."""
    return "".join(map(_element, figure.shapes))


def points(corners: Iterable[Point]) -> str:
    """Returns corners as the value of an SVG `points` attribute."""
    return " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in corners)


def _element(shape: Shape) -> str:
    if isinstance(shape, Polygon):
        return f'<polygon points="{points(shape.points)}" {_paint(shape)}/>'
    x, y = shape.centre
    if isinstance(shape, Circle):
        return f'<circle cx="{x:g}" cy="{y:g}" r="{shape.radius:g}" {_paint(shape)}/>'
    weight = ' font-weight="bold"' if shape.bold else ""
    return (
        f'<text x="{x:g}" y="{y + shape.size * 0.35:g}" font-size="{shape.size}" '
        f'fill="{shape.fill}"{weight}>{escape(shape.text)}</text>'
    )


def _paint(shape: Polygon | Circle) -> str:
    stroke = f' stroke="{shape.stroke}"' if shape.stroke else ""
    width = f' stroke-width="{shape.width:.2g}"' if shape.width != 1 else ""
    return f'fill="{shape.fill or "none"}"{stroke}{width}'
