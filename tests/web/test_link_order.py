"""A link's POST waits behind the mail for its game that was stored before it."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import composer_link, text_of
from tests.support.chromium import PHONE, assert_fits_and_passes_axe
from tests.support.club import kinds
from tests.support.mailapp import ADA, SERVER, reply
from tests.web.test_link_play import answer, post, token_of

sqlite_only = pytest.mark.sqlite_only


@pytest.fixture
def mails(club):
    return club.play(club.start(), "C@e3", "C@e7")


@pytest.mark.parametrize("route", [{}, {"To": SERVER, "In_Reply_To": None, "References": None}], ids=str)
def test_a_turn_does_not_overtake_the_opponents_acceptance_of_a_draw(club, mails, route):
    ada, bo = offered = club.reply(mails[0], "draw")
    club.store(reply(bo, "accept", **route))
    page = post(club, composer_link(offered), turn="Ud1-d3")
    assert (page.status_code, "the mail that came before it" in text_of(page)) == (200, True)
    assert "refused" in kinds(mail for mail in club.run() if mail.to == ada.to)
    assert (club.game().result, len(club.turns())) == ("1/2-1/2", 2)


def test_a_turn_that_waited_is_played_once_and_counts_from_the_press(club, mails):
    club.wait(days=8)
    club.store(reply(mails[1], "say Hello"))
    pages = [post(club, composer_link(mails), turn="Ud1-d3") for _ in range(2)]
    assert (len(club.turns()), "Not played yet" in text_of(pages[0])) == (2, False)
    club.wait(days=5)
    assert "refused" not in kinds(club.run())
    assert (club.turns()[2:], round(club.game().white_seconds / 86400)) == (["Ud1-d3"], 3)


@sqlite_only
def test_an_answer_to_an_offer_waits_too(club, mails):
    ada, bo = club.reply(mails[0], "draw")
    club.store(reply(ada, "resign"))
    assert answer(club, bo, "accept").status_code == 200
    club.run()
    assert club.game().result == "0-1"


@sqlite_only
@pytest.mark.parametrize("form", [{"turn": "Ud1-d3"}, {"answer": "accept"}], ids=str)
def test_the_link_of_a_mail_with_several_games_waits_and_acts_on_its_own(club, mails, form):
    club.start()
    club.command(ADA, "digest on")
    club.reply(mails[1], "draw")
    (digest,) = club.after(days=1)
    club.store(reply(mails[1], "status"))
    club.site.post("/games/1/move", data={"token": token_of(club, digest), **form})
    club.run()
    outcome = (["Ud1-d3"], "*") if "turn" in form else ([], "1/2-1/2")
    assert ((club.turns()[2:], club.game().result), club.turns(2)) == (outcome, [])


@sqlite_only
@pytest.mark.parametrize("turn", ["Ud1-d9", "Ud1-d3\nresign", "resign"])
def test_nothing_but_a_legal_turn_is_queued(club, mails, turn):
    club.store(reply(mails[1], "status"))
    stored = len(club.rows("inbox"))
    assert (post(club, composer_link(mails), turn=turn).status_code, len(club.rows("inbox"))) == (409, stored)


@sqlite_only
def test_another_games_mail_holds_up_no_link(club, mails):
    club.store(reply(club.start()[1], "status"))
    assert "You played Ud1-d3" in text_of(post(club, composer_link(mails), turn="Ud1-d3"))


@sqlite_only
def test_the_page_shows_the_turn_once_it_is_played(club, mails, open_site):
    club.store(reply(mails[1], "status"))
    page = open_site(club, viewport=PHONE)
    page.goto(composer_link(mails).replace("#", "&steps=d1+d3#"))
    for label in ("Play this turn", "Yes, play it"):
        page.get_by_role("button", name=label).click()
    expect(page.get_by_text("We have received this")).to_be_visible()
    assert_fits_and_passes_axe(page)
    club.run()
    expect(page.get_by_text("You played")).to_be_visible()
