"""The demo and its practice mailbox in a real browser, as a newcomer uses them."""

import re

import pytest
from playwright.sync_api import expect

from tests.features.demo.test_practice import deliver
from tests.support.browsing import composer_link
from tests.support.chromium import PHONE, touch_tile
from tests.support.mailapp import ADA, write

pytestmark = pytest.mark.sqlite_only


def test_a_game_against_the_bot_with_taps_alone_on_a_slow_link(new_page, launch):
    page = new_page(launch("pbem", "serve", "--demo").url, viewport=PHONE, has_touch=True)
    page.context.new_cdp_session(page).send(
        "Network.emulateNetworkConditions",
        {"offline": False, "latency": 700, "downloadThroughput": -1, "uploadThroughput": -1},
    )
    mail = page.frame_locator("iframe")

    def press(*labels):
        for label in labels:
            page.get_by_role("button", name=label, exact=True).tap()

    page.goto("/")
    page.get_by_role("link", name="Play the bot").first.tap()
    expect(page.get_by_role("textbox")).to_have_value("challenge bot evoq")
    press("Send")
    page.wait_for_url("**/practice/ada")
    press("yes", "Send")
    record = page.get_by_text(re.compile(r"Attachment: game-\d+.pgn"))
    for board_link in (mail.locator("a[href*='/move?']").first, page.get_by_text("Open the board")):
        board_link.tap()
        page.wait_for_url("**/move?*")
        # The colour is drawn by lot, and the bot's turns vary, so the page is asked what can be tapped.
        page.get_by_role("link", name="Evoke a").first.tap()
        touch_tile(page, page.locator(".targets .go").first.get_attribute("data-tap"))
        turn = page.locator("#turn").inner_text()
        press("Play this turn", "Yes, play it")
        expect(page.get_by_text(f"You played {turn}.")).to_be_in_viewport()
        secrets = page.url.partition("#")[2]
        page.get_by_role("link", name="Back to the practice mailbox").tap()
        expect(record.or_(page.locator(f".suggestions a:not([href$='{secrets}'])"))).to_be_visible()
        if record.count():  # as White, the bot can win with its second turn
            break
    else:
        press("resign", "Send")
    record.tap()
    expect(page.locator(".attachment pre")).to_contain_text(turn)
    expect(page.locator(".attachment pre")).to_contain_text(re.compile(r'Result "(1-0|0-1)"'))


def test_new_mail_arrives_by_itself_but_never_takes_a_reply_away(club, open_site):
    page, (ada, _) = open_site(club, demo=True, viewport=PHONE), club.start()
    page.goto("/practice/")
    expect(page.get_by_role("textbox")).to_have_value("challenge bot evoq")
    deliver(club, ada)
    expect(page.get_by_role("heading", name="EVOQ! game 1")).to_be_in_viewport()
    expect(page.locator("iframe")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Send")).to_be_in_viewport(ratio=1)

    page.get_by_role("textbox").fill("C@e3")
    deliver(club, *club.deliver(write(ADA, "help")))
    expect(page.get_by_text("A new mail has arrived")).to_be_in_viewport()
    expect(page.get_by_role("heading", name="EVOQ! game 1")).to_be_visible()
    expect(page.get_by_role("textbox")).to_have_value("C@e3")
    page.get_by_role("link", name="Inbox").click()
    expect(page.locator(".letters a")).to_have_class(["unread", ""])


def test_send_by_mail_opens_in_the_mailbox_of_the_links_player(club, open_site):
    page, mails = open_site(club, demo=True), club.play(club.start(), "C@e3")
    deliver(club, *mails)
    page.goto(composer_link(mails).replace("#", "&steps=d8+d6#"))
    page.get_by_role("link", name="Send by mail").click()
    expect(page.get_by_label("Write as bo")).to_have_value(f"Sd8-d6\n\nReference: {mails[1].key}\n")


def test_a_mail_in_japanese_with_several_pictures(new_club, open_site):
    club = new_club(PBEM_LANGUAGE="ja")
    (asked,) = club.reply(club.start()[0], "rules evoq fuse")
    deliver(club, asked)
    page = open_site(club, demo=True, viewport=PHONE)
    page.goto("/practice/")
    expect(page.locator("#reader h2")).to_have_text(str(asked.message["Subject"]))
    assert not page.locator(".letters span").text_content().isascii()
    pictures = page.frame_locator("iframe").locator("img")
    widths = pictures.evaluate_all("all => all.map((each) => each.naturalWidth)")
    assert (len(widths) > 1, 0 in widths) == (True, False)
    frame = page.locator("iframe")
    assert frame.evaluate("(it) => it.contentDocument.documentElement.scrollHeight <= it.clientHeight")
