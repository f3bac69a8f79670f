"""Questions about what was meant, and talk between the players."""

import pytest

from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, write

DOUBT = "Ud1-d3\nSorry, I mean Ud1-d2"
EITHER = "Ud1-d3\nC@e3"


@pytest.fixture
def mails(club):
    return club.play(club.start(), "Sf1-f2", "C@e7")


def test_a_question_gives_each_reading_in_words_and_a_number_picks_one(club, mails):
    (asked,) = club.reply(mails[0], EITHER)
    position = club.game().position
    assert (asked.kind, asked.fen, len(club.turns())) == ("confirm", position.fen(), 2)
    assert "nothing has been played; your clock is running" in asked.text
    for turn, _ in map(position.step, EITHER.split()):
        assert position.describe_to_mover(turn) in asked.text
    for unclear in ("yes", "3"):
        (asked,) = club.reply(asked, unclear)
    second = asked.text.partition("Choice 2")[2].partition("Command: move ")[2].split()[0]
    assert (kinds(club.reply(asked, "2")), club.turns()[-1]) == (["receipt", "turn"], second)


@pytest.mark.parametrize("answer", ["Ud1-c1", "No, Ud1-c1"])
def test_a_turn_in_place_of_an_answer_is_played(club, mails, answer):
    (asked,) = club.reply(mails[0], DOUBT)
    answers = club.reply(asked, answer)
    if kinds(answers) == ["confirm"]:
        club.reply(answers[0], "yes")
    assert (club.turns()[2:], kinds(club.reply(asked, "1"))) == (["Ud1-c1"], ["refused"])


def test_an_illegal_turn_is_refused_with_a_question_that_yes_answers(club, mails):
    (refused,) = club.reply(mails[0], "Sd1-d3\ndraw")
    assert (refused.kind, "Did you mean Ud1-d3?" in refused.text) == ("refused", True)
    club.reply(refused, "はい")
    assert (club.turns()[-1], club.game().offer) == ("Ud1-d3", "draw")


def test_an_outdated_turn_is_asked_about_only_where_it_is_legal_now(club):
    old, _ = mails = club.start()
    club.play(mails, "Sf1-f2", "C@e7")
    (illegal,), (legal,) = club.reply(old, "Sf1-f3"), club.reply(old, "Ud1-d3")
    assert (kinds([illegal, legal]), legal.fen) == (["refused"] * 2, club.game().fen)
    assert (kinds(club.reply(illegal, "yes")), len(club.turns())) == (["refused"], 2)
    club.reply(legal, "ok")
    assert club.turns()[-1] == "Ud1-d3"


def test_a_question_lapses_when_the_game_changes(club, mails):
    (asked,) = club.reply(mails[0], "I resign")
    club.play(mails, "C@e3", "Sd8-d6")
    assert (kinds(club.reply(asked, "yes")), club.game().is_running) == (["refused"], True)


def test_a_reminder_repeats_the_question_however_late(club, mails):
    club.reply(mails[0], "Sd1-d3")
    (reminder,) = club.after(days=6, hours=1)
    assert (reminder.kind, "Command: move Ud1-d3" in reminder.text) == ("reminder", True)
    club.reply(reminder, "yes")
    assert club.turns()[-1] == "Ud1-d3"


def test_a_reminder_does_not_repeat_what_anyone_could_have_forged(club, mails):
    club.deliver(write(ADA, "Sd1-d3"))
    club.deliver(write(ADA, "I resign"))
    assert "Command:" not in club.after(days=6, hours=1)[0].text


def test_a_question_outlasts_a_look_at_the_rules(club, mails):
    (asked,) = club.reply(mails[0], "Sd1-d3")
    club.reply(club.reply(asked, "rules")[0], "yes")
    assert club.turns()[-1] == "Ud1-d3"


def test_words_are_left_out_and_the_receipt_says_how_to_send_them(club, mails):
    club.reply(mails[0], "ask off")
    ada, bo = club.reply(mails[0], "Ud1-d3\n\nHow are the kids?")
    assert ('reply "chat on"' in ada.text, "kids" in bo.text) == (True, False)
    assert "chat on" not in club.reply(bo, "Sd8-d6\n\nBo")[1].text


def test_words_alone_are_passed_on_after_a_yes(club, mails):
    (asked,) = club.reply(mails[1], "That was a clever one.")
    assert (asked.kind, asked.to) == ("confirm", "bo@example.net")
    assert 'Bo says: "That was a clever one."' in club.reply(asked, "yes")[0].text


def test_chat_on_passes_on_words_and_nothing_private(club, mails):
    club.reply(mails[0], "chat on\nask off")
    text = (
        "Ud1-d3\n\nHow are the kids? Write to me at ada@home.example some time.\n\nBest,\nAda\nTel 555 0100"
    )
    _, bo = club.reply(mails[0], text)
    assert ("How are the kids?" in bo.text, "home.example" in bo.text, "555 0100" in bo.text) == (
        True,
        False,
        False,
    )
    for number in range(8):
        assert len(club.reply(mails[0], f"Lovely weather, day {number}.")) == 2
    club.reply(mails[0], "chat off")
    assert kinds(club.reply(mails[0], "Lovely weather.")) == ["confirm"]


def test_words_that_cannot_be_passed_on_do_not_hold_up_a_turn(club, mails):
    club.reply(mails[0], "chat on\nask off")
    club.reply(mails[1], "block Ada")
    ada, bo = club.reply(mails[0], "Ud1-d3\n\nHow are the kids?")
    assert ("takes no messages" in ada.text, "kids" in bo.text, bo.kind) == (True, False, "turn")


def test_words_reach_the_opponent_for_fourteen_days_after_the_game_from_any_of_its_mails(club, mails):
    club.reply(mails[0], "resign")
    club.wait(days=13)
    assert "Well played" in club.reply(mails[1], "say Well played")[0].text
    club.wait(days=2)
    assert kinds(club.reply(mails[1], "say Again?")) == ["refused"]


def test_a_challenge_carries_words_only_to_someone_with_an_account(club, mails):
    assert 'Bo says: "Revenge?"' in club.command(BO, "challenge ada vocare\nsay Revenge?")[0].text
    _, invite = club.command(BO, "challenge cy@example.org vocare\nsay Revenge?")
    assert (invite.kind, b"Revenge" in invite.raw) == ("invite", False)


@pytest.mark.parametrize("text", ["OK, thanks for the reminder", "ok, will do"])
def test_an_ok_to_a_reminder_does_not_play_the_turn_that_it_asks_about(club, mails, text):
    before = club.turns()
    club.reply(mails[0], "Maybe Ud1-d3?")
    (reminder,) = club.after(days=6, hours=1)
    (asked,) = club.reply(reminder, text)
    assert (asked.kind, club.turns()) == ("confirm", before)
    club.reply(asked, "ok")
    assert club.turns() == [*before, "Ud1-d3"]


def test_a_reminder_repeats_the_question_about_an_absence(club, mails):
    club.reply(mails[0], "I'm away until 20 March")
    (reminder,) = club.after(days=6, hours=1)
    assert "vacation" in club.reply(reminder, "yes")[0].text
    assert (club.after(days=10), club.game().is_running) == ([], True)


@pytest.mark.parametrize(
    "text",
    [
        "chat off\n\nBo is a bore",
        "challenge cy@example.org evoq\n\nBo is a bore",
        "challenge cy@example.org evoq\nsay Bo is a bore",
        "preview Ud1-d3\n\nBo is a bore",
    ],
)
def test_words_that_are_not_for_the_opponent_stay_private(club, mails, text):
    club.reply(mails[0], "chat on")
    assert [mail for mail in club.reply(mails[0], text) if mail.to.startswith("bo")] == []
