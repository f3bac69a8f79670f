"""Pictures as SVG. It uses attributes only, so it can be inlined under a strict Content-Security-Policy."""

from html import escape

from notation.diagram.shapes import PAPER, Circle, Picture, Polygon, Shape


def to_svg(picture: Picture) -> str:
    width, height = picture.width, picture.height
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, sans-serif" '
            'text-anchor="middle">',
            f"<title>{escape(picture.description)}</title>",
            f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
            *map(_element, picture.shapes),
            "</svg>\n",
        ]
    )


def _element(shape: Shape) -> str:
    if isinstance(shape, Polygon):
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
        return f'<polygon points="{points}" {_paint(shape)}/>'
    x, y = shape.centre
    if isinstance(shape, Circle):
        return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{shape.radius:g}" {_paint(shape)}/>'
    weight = ' font-weight="bold"' if shape.bold else ""
    return (
        f'<text x="{x:.1f}" y="{y + shape.size * 0.35:.1f}" font-size="{shape.size}" '
        f'fill="{shape.fill}"{weight}>{escape(shape.text)}</text>'
    )


def _paint(shape: Polygon | Circle) -> str:
    return f'fill="{shape.fill or "none"}" stroke="{shape.stroke}" stroke-width="{shape.width:g}"'
