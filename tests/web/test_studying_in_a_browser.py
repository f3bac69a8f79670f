"""The browser's history on the analysis board, in the explorer and on the upload page."""

import pytest
from playwright.sync_api import expect

from tests.support.process import ROOT

pytestmark = pytest.mark.sqlite_only

ANNOTATED = ROOT / "tests" / "vectors" / "annotated.pgn"


def at(page, turn):
    current = page.locator("#turns [aria-current]")
    expect(current).to_have_text(turn) if turn else expect(current).to_have_count(0)


def type_turn(page, turn):
    page.get_by_label("Or type a turn").fill(turn)
    page.keyboard.press("Enter")
    at(page, turn)


def test_back_steps_one_turn_on_the_analysis_board_and_erases_none(club, open_site):
    page = open_site(club)
    page.goto("/analysis/evoq")
    type_turn(page, "C@e3")
    for label in ("Siren on d8", "Move to d6"):
        page.get_by_role("link", name=label).click()
    at(page, "Sd8-d6")
    type_turn(page, "Ud1-d3")
    for turn in ("Sd8-d6", "C@e3", None):
        page.go_back()
        at(page, turn)
    page.go_forward()
    at(page, "C@e3")
    type_turn(page, "C@e7")
    page.reload()
    expect(page.locator("#turns a")).to_have_text(["C@e3", "Sd8-d6", "C@e7", "Ud1-d3"])

    page.get_by_label("Start from another position").fill("8/8")
    page.keyboard.press("Enter")
    expect(page.locator("#faults")).to_contain_text("fields")
    at(page, "C@e7")
    page.get_by_role("link", name="Back").click()
    expect(page.locator("#faults")).to_be_empty()


def test_back_steps_one_turn_in_the_explorer(club, open_site):
    club.pbem("import", "-", stdin="C@e3 C@e7 Ud1-d3 1-0")
    page = open_site(club)
    page.goto("/explorer/evoq")
    for turn in ("C@e3", "C@e7", "Ud1-d3"):
        page.locator("#next").get_by_role("link", name=turn).click()
        at(page, turn)
    page.get_by_role("link", name="EVOQ! 1").click()
    expect(page.get_by_role("heading", name="? vs ?")).to_be_visible()
    for turn in ("Ud1-d3", "C@e7", "C@e3", None):
        page.go_back()
        at(page, turn)


@pytest.mark.parametrize("is_pasted", [True, False])
def test_an_upload_outlasts_double_clicks_a_reload_and_back(club, open_site, is_pasted):
    page, box = open_site(club), "#record"
    text = (
        ANNOTATED.read_text(encoding="utf-8") if not is_pasted else "C@e3 *\n" + ANNOTATED.read_text("utf-8")
    )
    page.goto("/upload")
    if is_pasted:
        page.locator(box).fill(text)
    else:
        page.get_by_label("choose a file").set_input_files(ANNOTATED)
    page.get_by_role("button", name="Replay").dblclick()
    if is_pasted:
        page.get_by_role("button", name="2. ada").dblclick()
    page.get_by_role("button", name="Sf1-e1").dblclick()

    def check_that_it_is_there():
        expect(page.locator("#told")).to_contain_text("White moves the Siren from f1 to e1.")
        expect(page.locator(box)).to_have_value(text)
        expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")

    check_that_it_is_there()
    page.reload()
    check_that_it_is_there()
    page.get_by_role("link", name="Analyse", exact=True).click()
    expect(page.get_by_role("heading", name="Analysis")).to_be_visible()
    page.go_back()
    check_that_it_is_there()
    for _ in range(1 + is_pasted):
        page.go_back()
    expect(page.locator("#board")).to_have_count(0)
    expect(page.locator(box)).to_have_value(text if is_pasted else "")
    for _ in range(1 + is_pasted):
        page.go_forward()
    check_that_it_is_there()
    assert page.context.cookies() == []
