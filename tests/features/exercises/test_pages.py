"""Puzzles and lessons on the site."""

from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

import notation
from notation.registry import COURSES
from pbem.features.exercises import solving
from tests.support.browsing import follow, links, text_of
from tests.support.chromium import PHONE, assert_fits_and_passes_axe

pytestmark = pytest.mark.sqlite_only


def taps(position, text):
    """The shortest run of choices that makes a turn, and whether it must then be played with a button."""
    runs, seen = [[]], set()
    for run in runs:
        draft = position.draft(run[-1].steps if run else ())
        if str(draft.turn) == text:
            return run, bool(draft.choices)
        runs += [
            [*run, each] for each in draft.choices if each.steps not in seen and (each.tile or "") in text
        ]
        seen.update(each.steps for each in draft.choices)
    pytest.fail(f"No taps make {text}.")


def tapped(site, page, position, text):
    run, needs_button = taps(position, text)
    for choice in run:  # an icon may put its letter before the label
        page = follow(site, page, next(label for label in links(page) if label.endswith(choice.label)))
    return follow(site, page, f"Play {text}") if needs_button else page


def test_a_course_is_finished_by_tapping_on_a_phone(club, open_site):
    page = open_site(club, viewport=PHONE)
    page.goto("/learn/evoq")
    for lesson in COURSES["evoq"].lessons:
        expect(page.get_by_role("heading", level=1)).to_contain_text(lesson.title)
        for choice in taps(notation.position("evoq", lesson.fen), lesson.answer)[0]:
            before = page.url
            page.get_by_role("link", name=choice.label, exact=True).click()
            expect(page).not_to_have_url(before)
        expect(page.locator("#told")).to_contain_text("Right!")
        if lesson is not COURSES["evoq"].lessons[-1]:
            page.get_by_role("link", name="Next lesson").click()
    assert page.get_by_role("link", name="Play the computer").is_visible()
    assert_fits_and_passes_axe(page)
    assert page.context.cookies() == []


def test_a_course_works_without_scripts_and_its_last_link_starts_a_game(club):
    page = club.site.get("/learn/vocare")
    for lesson in COURSES["vocare"].lessons:
        assert all(text in text_of(page) for text in (*lesson.rules, lesson.task))
        page = follow(club.site, page, "Hint")
        assert lesson.hint in text_of(page)
        page = tapped(club.site, page, notation.position("vocare", lesson.fen), lesson.answer)
        page = page if lesson is COURSES["vocare"].lessons[-1] else follow(club.site, page, "Next lesson")
    club.command("Ada <ada@example.com>", unquote(links(page)["Play the computer"].partition("body=")[2]))
    assert (club.game().variant, club.game().level) == ("vocare", 1)


@pytest.mark.parametrize(("name", "number"), [("evoq", 43), ("vocare", 43)])
def test_a_puzzle_defends_itself_and_takes_a_wrong_turn_back(club, name, number):
    puzzle = solving.puzzles_of(name)[number - 1]
    page = follow(club.site, club.site.get(f"/puzzles/{name}"), str(number))
    position = notation.position(name, puzzle.fen)
    wrong = next(str(turn) for turn in position.legal_turns() if str(turn) != puzzle.solution[0])
    page = tapped(club.site, page, position, wrong)
    assert all(text in text_of(page) for text in ("Not quite", "try again", puzzle.fen))
    page = follow(club.site, page, "Hint", "Show more")
    assert f"Play {puzzle.solution[0]}." in text_of(page)
    for at, text in enumerate(puzzle.solution):
        if at % 2:
            assert f"answers {text}." in text_of(page)
            assert "Hint" in links(page)
        else:
            page = tapped(club.site, page, position, text)
        position = position.step(text)[1]
    assert all(text in text_of(page) for text in ("Solved!", position.fen()))
    assert f"puzzle {number + 1}" in text_of(follow(club.site, page, "Next puzzle"))
    assert "Set-Cookie" not in page.headers


@pytest.mark.parametrize(
    ("url", "status", "told"),
    [
        ("/learn", 200, "EVOQ! lesson 1"),
        ("/puzzles", 200, "EVOQ! puzzle 1"),
        ("/learn/evoq?turn=siren+f1+to+f4", 200, "Right!"),
        ("/learn/evoq?turn=Ud1-d8", 400, "Bring one of your pieces"),
        ("/learn/evoq?turn=<b>", 400, "<b>"),
        ("/learn/evoq?turns=Ud1-d8", 400, "is not legal"),
        ("/learn/evoq?turns=Sf1-f4&turn=Ud1-d3&steps=zz&hint=3", 200, "Right!"),
        ("/learn/evoq?steps=zz", 400, "not possible"),
        ("/learn/evoq?hint=9", 400, "hint must be"),
        ("/learn/evoq/0", 404, "numbered from 1 to 9"),
        ("/puzzles/vocare/999", 404, "numbered from 1 to"),
        ("/puzzles/chess", 404, "no game called"),
    ],
)
def test_what_an_address_may_ask_for(club, url, status, told):
    page = club.site.get(url)
    assert (page.status_code, told in text_of(page)) == (status, True)
