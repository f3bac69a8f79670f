"""What a question's mail shows, and when it is repeated."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.mail.every_kind import as_page
from tests.support.asking import asked_about, buttons, plain_words
from tests.support.chromium import PHONE, assert_fits_and_passes_axe
from tests.support.club import kinds
from tests.support.mailapp import ADA, write

LONG_LINK = "https://example.com/" + "Ud1xe5" * 40 + "?to=Ud1-d3"


@pytest.fixture
def mails(club):
    return club.play(club.start(), "Sf1-f2", "C@e7")


def send(club, mailto):
    link = urlsplit(mailto)
    fields = dict(parse_qsl(link.query))
    return club.deliver(write(ADA, fields["body"], To=link.path, Subject=fields["subject"]))


def test_each_reading_has_words_then_notation_then_a_button_and_one_board_follows(club, mails):
    asked = asked_about(club, mails[0], "Ud1-d3", "C@e3", "resign")
    order = [*plain_words(asked)[:1], "Command: move Ud1-d3", "choice=1", "Choice 2", "choice=3", "Deck:"]
    assert sorted(order, key=asked.text.index) == order
    assert (len(buttons(asked)), asked.html.count("<img")) == (3, 1)
    assert club.game().position.text() in asked.text
    assert "nothing has been played; your clock is running" in asked.text


def test_the_clock_is_said_to_run_only_if_it_does(club, mails):
    assert "your clock is running" in asked_about(club, mails[0], "vacation 3").text
    assert "your clock is running" not in asked_about(club, mails[1], "draw").text
    club.reply(mails[0], "vacation 3")
    assert "So far nothing has been played.\n" in asked_about(club, mails[0], "Ud1-d3").text


def test_words_that_were_not_understood_are_quoted_short_and_as_text(club, mails):
    words = f"<a href=x>C@e3</a>\n{mails[1].key} " + "blah " * 100
    asked = asked_about(club, mails[0], "Ud1-d3", unexplained=words)
    assert 'not understood: "<a href=x>C@e3</a> KEY blah' in asked.text
    assert ("&lt;a href=x&gt;C@e3&lt;/a&gt;" in asked.html, asked.text.count("blah") < 20) == (True, True)


def test_always_is_offered_with_what_it_gives_up(club, mails):
    assert '"always"' not in asked_about(club, mails[0], "Ud1-d3").text
    assert '"always"' not in asked_about(club, mails[0], "Ud1-d3", "C@e3", would_act_after_ask_off=True).text
    asked = asked_about(club, mails[0], "Ud1-d3", would_act_after_ask_off=True)
    assert ('"always"' in asked.text, "a second thought may be missed" in asked.text) == (True, True)


def test_with_links_off_each_button_writes_its_reply(club, mails):
    club.reply(mails[0], "links off")
    send(club, buttons(asked_about(club, mails[0], "Ud1-d3", "C@e3"))[1])
    assert club.turns()[-1] == "C@e3"


def test_a_strangers_button_writes_a_yes(club):
    (asked,) = club.deliver(write(ADA, "challenge bot evoq white"))
    assert kinds(send(club, *buttons(asked))) == ["turn"]


@pytest.mark.parametrize("text", ["delete account", "address add eve@example.com"])
def test_what_needs_a_fresh_yes_has_no_link_as_mail_gets_forwarded(club, mails, text):
    assert buttons(asked_about(club, mails[0], text))[0].startswith("mailto:")


def test_a_site_that_no_player_can_reach_is_not_linked_to(new_club):
    club = new_club(PBEM_URL=None, PBEM_RELAY="smtp://127.0.0.1:2525")
    assert buttons(asked_about(club, club.start()[0], "Ud1-d3"))[0].startswith("mailto:")


@pytest.mark.parametrize("text", ["Ud1-d3", "resign", "draw", "vacation 20"])
def test_a_reminder_repeats_a_question_with_its_button(club, mails, text):
    asked = asked_about(club, mails[0], text)
    (reminder,) = club.after(days=6, hours=1)
    assert (reminder.kind, plain_words(reminder)) == ("reminder", plain_words(asked))
    assert buttons(reminder)[0].startswith("/games/1/answer")


def test_no_later_question_hides_a_turn_from_the_reminder(club, mails):
    asked = asked_about(club, mails[0], "Ud1-d3")
    asked_about(club, mails[0], "say Lovely weather")
    club.deliver(write(ADA, "C@e3"))
    assert plain_words(club.after(days=6, hours=1)[0]) == plain_words(asked)


@pytest.mark.parametrize("text", ["Ud1-d3", "Sd1-d3", "I resign"])
def test_a_reminder_repeats_no_question_about_a_mail_without_a_key(club, mails, text):
    club.deliver(write(ADA, text))
    assert plain_words(club.after(days=6, hours=1)[0]) == []


def test_a_reminder_repeats_no_question_that_was_dropped_or_has_lapsed(club, mails):
    asked_about(club, mails[0], "resign")
    ada, _ = club.play(mails, "C@e3", "Sd8-d6")
    club.reply(asked_about(club, ada, "Ud1-d3"), "no")
    (reminder,) = club.after(days=8, hours=1)
    assert (reminder.kind, plain_words(reminder)) == ("reminder", [])


def test_a_japanese_question_opens_in_japanese_and_takes_the_answer_that_it_asks_for(club, mails):
    club.reply(mails[0], "language ja")
    asked = asked_about(club, mails[0], "say いい天気ですね", unexplained="いい天気ですね")
    assert plain_words(asked) == ["Boに「いい天気ですね」と伝えます。"]
    assert ("「はい」" in asked.text, "yes" in asked.text) == (True, False)
    assert "いい天気ですね" in club.reply(asked, "はい")[1].text


def test_words_come_above_the_board_only_where_they_are_the_news(club, mails):
    for text, is_above in (("say Good luck", True), ("Ud1-d3\nsay Good luck", False)):
        _, bo = club.reply(mails[0], text)
        assert (bo.html.index("Good luck") < bo.html.index("<img")) is is_above


@pytest.mark.sqlite_only
def test_a_long_link_leaves_the_board_on_a_phone(club, mails, browser):
    asked = asked_about(club, mails[0], f"say {LONG_LINK}", unexplained=LONG_LINK)
    page = browser.new_page(viewport=PHONE)
    for mail in (asked, *club.reply(asked, "yes")):
        # Many mail apps do not know this value.
        for html in (as_page(mail), as_page(mail).replace("anywhere", "unknown")):
            page.set_content(html)
            board = page.locator("img").bounding_box()
            assert board["x"] + board["width"] <= PHONE["width"]
            assert_fits_and_passes_axe(page)
    page.close()


def test_only_what_the_choices_do_not_explain_is_quoted(club, mails):
    (talk,) = club.reply(mails[0], "It is pouring here.")
    assert ("not understood" in talk.text, '"always"' in talk.text) == (False, False)
    assert "not understood" not in club.reply(mails[0], "Ud1-d3\nSorry, I meant d2")[0].text
    assert 'not understood: "grumpy"' in club.reply(mails[0], "Move my grumpy unicorn to d3")[0].text


@pytest.mark.parametrize(
    ("text", "has_tip"),
    [("Unicorn forward two", True), ("Unicorn to d3. What a week!", False), ("Ud1-d3 maybe", False)],
)
def test_a_question_about_a_guess_says_how_to_write_a_turn_that_needs_none(club, mails, text, has_tip):
    (asked,) = club.reply(mails[0], text)
    assert "You move the Unicorn from d1 to d3." in asked.text
    assert ('Or use notation, such as "Ud1-d3"' in asked.text) == has_tip
