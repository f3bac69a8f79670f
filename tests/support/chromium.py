"""What a visitor does with a page in Chromium. The fixtures that open one are in `tests/web/conftest.py`."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"width": 360, "height": 640}


def tap(page, *labels):
    """Follows each link, and waits for its answer."""
    for label in labels:
        before = page.url
        page.get_by_role("link", name=label).click()
        expect(page).not_to_have_url(before)


def touch_tile(page, name):
    """Touches the place where a tile is drawn, whether or not it is a choice."""
    place = page.locator(".targets").evaluate(
        """(board, name) => {
            const [, x, y] = board.dataset.tiles.split(" ").map((each) => each.split(",")).find(([n]) => n === name);
            return new DOMPoint(x, y).matrixTransform(board.getScreenCTM()).toJSON();
        }""",
        name,
    )
    page.touchscreen.tap(place["x"], place["y"])


def assert_fits_and_passes_axe(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url
    found = Axe().run(page, options={"resultTypes": ["violations"], "iframes": False}).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == [], page.url
