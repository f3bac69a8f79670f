"""The page behind a question's button."""

import pytest
from playwright.sync_api import expect

from tests.support.asking import asked_about, buttons
from tests.support.browsing import text_of
from tests.support.chromium import PHONE, assert_fits_and_passes_axe
from tests.support.club import kinds
from tests.support.mailapp import ADA, reply, write


@pytest.fixture
def mails(club):
    return club.play(club.start(), "Sf1-f2", "C@e7")


def look(club, link):
    path, _, secrets = link.partition("#")
    return club.site.get(path, headers={"X-PBEM-Reader": secrets[:10]})


def press(club, link, **form):
    path, _, secrets = link.partition("#")
    return club.site.post(path, data={"token": secrets.partition(".")[2], **form})


def test_a_look_shows_the_choice_only_to_its_reader_and_does_nothing(club, mails):
    _, link = buttons(asked_about(club, mails[0], "Ud1-d3", "resign"))
    path, _, secrets = link.partition("#")
    before, page = club.state(), look(club, link)
    assert ("lose your game against Bo" in text_of(page), page.headers["Cache-Control"]) == (True, "no-store")
    for other in (
        club.site.get(f"{path}&token={secrets.partition('.')[2]}"),
        look(club, f"{path}#{mails[1].key}"),
    ):
        assert "resign" not in other.text.lower()
    assert (club.run(), club.state()) == ([], before)


def test_a_press_takes_its_choice_once(club, mails):
    first, second = buttons(asked_about(club, mails[0], "Ud1-d3", "C@e3\ndraw"))
    assert [press(club, second).status_code for _ in range(2)] == [200, 200]
    assert (kinds(club.run()), club.turns()[2:], club.game().offer) == (["receipt", "turn"], ["C@e3"], "draw")
    for link in (first, second):
        assert (press(club, link).status_code, "is closed" in text_of(look(club, link))) == (409, True)
    assert club.run() == []


def test_a_press_waits_behind_earlier_mail(club, mails):
    (link,) = buttons(asked_about(club, mails[0], "Ud1-d3"))
    club.store(reply(mails[0], "C@e3"))
    press(club, link)
    assert ("refused" in kinds(club.run()), club.turns()[2:]) == (True, ["C@e3"])


def test_the_button_of_a_reminder_or_of_a_refusal_works(club, mails):
    (refused,) = club.reply(mails[0], "Sd1-d3")
    (reminder,) = club.after(days=6, hours=1)
    assert "Unicorn" in text_of(look(club, *buttons(refused)))
    press(club, *buttons(reminder))
    assert (kinds(club.run()), club.turns()[2:]) == (["receipt", "turn"], ["Ud1-d3"])


@pytest.mark.parametrize("is_offered", [True, False])
def test_always_counts_only_where_it_was_offered(club, mails, is_offered):
    press(
        club, *buttons(asked_about(club, mails[0], "Ud1-d3", would_act_after_ask_off=is_offered)), always=""
    )
    club.run()
    assert (club.turns()[2:], club.rows("players")[0].wants_questions) == (["Ud1-d3"], not is_offered)


def test_a_question_lapses_when_the_game_changes(club, mails):
    (link,) = buttons(asked_about(club, mails[0], "resign"))
    club.play(mails, "C@e3")
    assert (press(club, link).status_code, club.run(), club.game().is_running) == (409, [], True)


def test_a_confirmation_lapses_after_three_days(club, mails):
    (link,) = buttons(*club.deliver(write(ADA, "resign")))
    club.after(days=3, hours=1)
    assert (press(club, link).status_code, club.run()) == (409, [])


def test_links_off_ends_the_buttons_that_were_sent(club, mails):
    (link,) = buttons(asked_about(club, mails[0], "Ud1-d3"))
    club.reply(mails[0], "links off")
    assert (press(club, link).status_code, club.run()) == (403, [])
    assert ("Send by mail" in look(club, link).text, "<form" in look(club, link).text) == (True, False)


def test_a_press_needs_the_token_of_the_questions_own_mail_and_one_of_its_choices(club, mails):
    (link,) = buttons(asked_about(club, mails[0], "resign"))
    path, _, secrets = link.partition("#")
    of_another_mail = mails[0].text.partition("/move?")[2].split()[0].partition("#")[2]
    expected = [
        (403, f"{path}#"),
        (403, f"{path}#.{secrets.partition('.')[0]}"),
        (403, link[:-1]),
        (409, f"{path}#{of_another_mail}"),
        (404, link.replace("/1/", "/2/")),
        *((400, link.replace("choice=1", f"choice={number}")) for number in ("0", "2", "x", "")),
    ]
    assert [(press(club, each).status_code, each) for _, each in expected] == expected
    assert (club.run(), club.game().is_running) == ([], True)


def test_the_link_for_a_turn_cannot_confirm_what_needs_a_reply(club, mails):
    asked = asked_about(club, mails[0], "delete account")
    secrets = asked.text.partition("/move?")[2].split()[0].partition("#")[2]
    assert (press(club, f"/games/1/answer?choice=1#{secrets}").status_code, club.run()) == (409, [])


def test_a_fragment_that_a_gateway_escaped_is_restored(club, mails):
    (link,) = buttons(asked_about(club, mails[0], "resign"))
    assert club.site.get(link.replace("#", "%23")).headers["Location"] == link


@pytest.mark.sqlite_only
def test_one_press_on_a_phone_plays_the_turn(club, mails, open_site):
    (link,) = buttons(asked_about(club, mails[0], "Ud1-d3", would_act_after_ask_off=True))
    page = open_site(club, viewport=PHONE)
    page.goto(link)
    expect(page.get_by_text("You move the Unicorn from d1 to d3")).to_be_visible()
    assert_fits_and_passes_axe(page)
    page.get_by_role("button", name="Confirm this").click()
    expect(page.get_by_role("heading", name="Your answer is in")).to_be_visible()
    assert (kinds(club.run()), club.turns()[2:]) == (["receipt", "turn"], ["Ud1-d3"])
    expect(page.get_by_text("Bo (Black) is to move")).to_be_visible()
    assert_fits_and_passes_axe(page)
