"""The site in a real browser."""

import re
from mailbox import Maildir

import pytest
from playwright.sync_api import expect

from pbem.features.demo import samples
from tests.support.browsing import composer_link
from tests.support.chromium import PHONE, assert_fits_and_passes_axe, tap
from tests.support.mailapp import ADA, BO
from tests.support.process import ROOT

ANNOTATED = ROOT / "tests" / "vectors" / "annotated.pgn"

pytestmark = pytest.mark.sqlite_only


def test_a_game_replays_by_keys_buttons_and_turns_without_a_reload(club, open_site):
    club.pbem("import", ANNOTATED)
    page = open_site(club)
    page.goto("/games/1")
    page.evaluate("window.isSamePage = true")
    told, current = page.locator("#told"), page.locator("#turns [aria-current]")
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "ArrowLeft", "f"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile(r"/games/1\?side=black&ply=1$"))
    expect(told).to_contain_text("White evokes a Cerberus on e3. A solid start.")
    expect(page.locator("#seat-near")).to_contain_text("bo Black")

    tap(page, "Sf1-e1")
    expect(current).to_be_focused()
    tap(page, "Next")
    expect(page.locator(".variation [aria-current]")).to_have_text("C@e7")
    expect(page.get_by_role("img", name="EVOQ! board")).to_have_accessible_name(re.compile("Siren e1"))
    assert page.evaluate("window.isSamePage")
    page.reload()
    expect(current).to_have_text("C@e7")
    tap(page, "Back", "Back", "End")
    expect(page.get_by_role("img", name="EVOQ! board")).to_have_accessible_name(re.compile("Unicorn d3"))


@pytest.mark.parametrize("has_script", [True, False])
def test_an_uploaded_record_replays(club, open_site, has_script):
    page = open_site(club, java_script_enabled=has_script)
    page.goto("/upload")
    page.get_by_label("choose a file").set_input_files(ANNOTATED)
    page.get_by_role("button", name="Replay").click()
    page.get_by_role("button", name="Sf1-e1").click()
    expect(page.locator("#told")).to_contain_text("White moves the Siren from f1 to e1.")
    page.get_by_role("button", name="Back").click()
    expect(page.locator("#told")).to_contain_text("Black moves the Siren from d8 to d6.")


def test_a_double_click_keeps_an_uploaded_record(club, open_site, network):
    page = open_site(club)
    page.goto("/upload")
    page.get_by_label("choose a file").set_input_files(ANNOTATED)
    page.get_by_role("button", name="Replay").click()
    page.wait_for_load_state()
    with network.stalled():
        page.get_by_role("button", name="Sf1-e1").dblclick()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    expect(page.locator("#told")).to_contain_text("White moves the Siren from f1 to e1.")


def test_the_browsers_back_takes_back_one_turn_of_an_analysis(club, open_site):
    page = open_site(club)
    page.goto("/analysis/evoq")
    tap(page, "Unicorn on d1", "Move to d3", "Siren on d8", "Move to d6", "Evoke a Cerberus")
    page.go_back()
    current = page.locator("#turns [aria-current]")
    expect(current).to_have_text("Ud1-d3")
    expect(page.locator("#told")).to_contain_text("Choose a piece")
    page.go_back()
    expect(current).to_have_count(0)
    page.go_forward()
    expect(current).to_have_text("Ud1-d3")
    expect(page.locator("#turns a")).to_have_text(["Ud1-d3", "Sd8-d6"])


@pytest.mark.parametrize("language", ["en", "ja"])
def test_no_table_of_the_rules_is_cut_off_on_a_phone(club, open_site, language):
    page = open_site(club, viewport=PHONE, locale=language)
    for variant in ("evoq", "vocare"):
        page.goto(f"/rules/{variant}")
        hidden = page.locator(".wide").evaluate_all("all => all.map((it) => it.scrollWidth - it.clientWidth)")
        assert set(hidden) == {0}


@pytest.mark.parametrize(
    "options",
    [
        {"viewport": PHONE, "color_scheme": "light", "locale": "en"},
        {"viewport": PHONE, "color_scheme": "dark", "locale": "ja"},
    ],
    ids=["light-en", "dark-ja"],
)
def test_every_page_fits_and_passes_axe(new_club, open_site, options):
    club = new_club(PBEM_NAME=f"The {'Very ' * 6}Long Club", PBEM_CONTACT="host@example.org")
    with club.database.write() as db:
        samples.add_to_empty_archive(db, club.settings, club.now)
    club.pbem("import", ANNOTATED)
    for _ in range(2):
        ada, _ = club.play(club.start(), "C@e3", "C@e7")
        finished, _ = club.reply(ada, "resign")
    Maildir(club.settings.maildir).add(finished.raw)
    composer = composer_link(club.reply(club.start()[1], "draw"))
    club.command(ADA, "seek evoq")
    club.command(BO, f"name {'W' * 24}")
    page = open_site(club, demo=True, **options)

    for path in (
        *("/", f"/games?player=ada&opponent={'W' * 24}", "/games/2", "/games/7", "/games/99", "/players/ada"),
        *(
            "/leaders",
            "/explorer",
            "/analysis/vocare?steps=b1",
            "/rules/evoq",
            "/learn",
            "/puzzles",
            "/tournaments",
            "/tournaments/new?name=Our+Cup",
        ),
        *("/practice/", "/practice/ada?mail=list", "/practice/bo"),
    ):
        page.goto(path)
        assert_fits_and_passes_axe(page)
    page.goto(composer)
    for taps, shown in (
        ([], ".dock"),
        (["[data-tap=d1]", "[data-tap=d3]"], "#turn"),
        (["[data-asks]"], "dialog"),
        (["dialog button >> nth=1"], ".notice.good"),
    ):
        for each in taps:
            page.locator(each).click()
        page.wait_for_selector(shown)
        page.mouse.move(0, 0)
        assert_fits_and_passes_axe(page)
    page.goto("/upload")
    page.locator("#record").fill(f"1. Ud1-d7 *\n{ANNOTATED.read_text() * 2}")
    page.locator("#sent button").last.click()
    page.wait_for_selector("#board")
    assert_fits_and_passes_axe(page)


def test_a_double_click_in_the_explorer_is_one_step_for_the_browsers_back(club, open_site, network):
    club.pbem("import", "-", stdin="C@e3 C@e7 1-0")
    page = open_site(club)
    page.goto("/explorer/evoq")
    with network.stalled():
        page.locator("#next").get_by_role("link", name="C@e3").dblclick()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    page.go_back()
    expect(page.locator("#next").get_by_role("link", name="C@e3")).to_be_visible()
