"""The demo in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")


@pytest.fixture
def page(launch):
    server = launch("pbem", "serve", "--demo")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(base_url=server.url)
        yield page


def send(page, text=None):
    if text:
        page.get_by_role("textbox").fill(text)
    with page.expect_navigation():
        page.get_by_role("button", name="Send").click()


def test_a_newcomer_plays_in_the_practice_mailbox_and_finds_the_game(page):
    mail = page.frame_locator("iframe")
    page.goto("/")
    page.get_by_role("link", name="Try it in the practice mailbox").click()
    expect(page.get_by_role("textbox")).to_have_value("challenge bo@example.net evoq")
    send(page, "challenge bo@example.net evoq black")
    send(page, "yes")
    page.get_by_role("link", name="Switch to bo").click()
    send(page, "accept")
    send(page, "Sd1-d3")
    expect(mail.get_by_text("Did you mean Ud1-d3?")).to_be_visible()
    send(page, "Ud1-d3")
    page.get_by_role("link", name="Switch to ada").click()
    expect(mail.get_by_text("bo played Ud1-d3.")).to_be_visible()
    expect(mail.get_by_role("img")).to_have_js_property("naturalWidth", 548)

    mail.get_by_role("link", name="See this game on the web").click()
    expect(page.get_by_role("heading", name="bo vs ada")).to_be_visible()
    page.get_by_role("link", name="Back").click()
    expect(page.get_by_text("The starting position.")).to_be_visible()


def test_pages_fit_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    for path in ("/", "/games", "/games/1", "/games/2", "/rules/evoq", "/rules/vocare", "/practice/"):
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
