"""Fixtures that open a page in Chromium, and what a visitor does with it."""

import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from pbem.web import create_app
from tests.support.process import PATIENCE

PHONE = {"width": 360, "height": 640}


class Network:
    """Stands between a browser and a site, and can hold every request back."""

    def __init__(self):
        self._is_open = threading.Event()
        self._is_open.set()

    @contextmanager
    def stalled(self):
        self._is_open.clear()
        try:
            yield
        finally:
            self._is_open.set()

    def before(self, app):
        def served(environ, start_response):
            self._is_open.wait(PATIENCE)
            return app(environ, start_response)

        return served


@pytest.fixture
def network():
    return Network()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser):
    """Opens a page on a site. A script error or a breach of the policy fails the test."""
    faults = []
    with ExitStack() as opened:

        def new_page(url, **options):
            page = opened.enter_context(browser.new_context(base_url=url, **options)).new_page()
            page.on("pageerror", faults.append)
            page.on(
                "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
            )
            return page

        yield new_page
    assert faults == []


@pytest.fixture
def open_site(new_page, network):
    """Serves a club's site, and opens a page on it."""
    with ExitStack() as opened:

        def open_site(club, demo=False, **options):
            app = create_app(club.settings, club.database, demo=demo, clock=club.clock)
            server = make_server("127.0.0.1", 0, network.before(app), threaded=True)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            opened.callback(server.shutdown)
            return new_page(f"http://127.0.0.1:{server.port}", **options)

        yield open_site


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
            const tiles = board.dataset.tiles.split(" ").map((each) => each.split(","));
            const [, x, y] = tiles.find(([each]) => each === name);
            return new DOMPoint(x, y).matrixTransform(board.getScreenCTM()).toJSON();
        }""",
        name,
    )
    page.touchscreen.tap(place["x"], place["y"])


def assert_fits_and_passes_axe(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url
    found = Axe().run(page, options={"resultTypes": ["violations"], "iframes": False}).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == [], page.url
