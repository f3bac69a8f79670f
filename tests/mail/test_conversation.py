"""Words reach the opponent when they should, and nobody meets silence unwarned."""

import pytest

from tests.support.club import kinds
from tests.support.mailapp import ADA, CY, reply, write

TALK = "The weather here is dreadful."


def heard(mails, words=TALK):
    return any(words in mail.text for mail in mails if mail.to == "bo@example.net")


def is_japanese(mail):
    return '<html lang="ja"' in mail.html


def outdated(club, first="status"):
    """A mail to Ada, two turns ago."""
    ada, bo = club.start()
    club.reply(ada, first)
    club.play([ada, bo], "C@e3", "C@e7")
    return ada


def test_chat_on_passes_on_the_words_of_that_very_mail(club):
    assert heard(club.reply(club.start()[0], f"chat on\n{TALK}"))


def test_chat_off_keeps_back_the_words_of_that_very_mail(club):
    ada, _ = club.start()
    club.reply(ada, "chat on")
    assert not heard(club.reply(ada, f"chat off\n{TALK}"))


@pytest.mark.parametrize(("first", "text"), [("status", f"say {TALK}"), ("chat on", TALK)])
def test_talk_is_never_outdated(club, first, text):
    assert heard(club.reply(outdated(club, first), text))


def test_a_question_about_talk_outlasts_a_turn(club):
    ada, bo = club.start()
    (question,) = club.reply(ada, TALK)
    club.play([ada, bo], "C@e3", "C@e7")
    assert heard(club.reply(question, "yes"))


@pytest.mark.parametrize("text", ["Ud1-d3", f"Ud1-d3\n\nsay {TALK}", f"Ud1-d3\n{TALK}"])
def test_an_outdated_turn_is_refused_and_offered_with_the_present_board(club, text):
    (answer,) = club.reply(outdated(club), text)
    assert (answer.kind, answer.fen, len(club.turns())) == ("refused", club.game().position.fen(), 2)
    club.reply(answer, "yes")
    assert club.turns()[2:] == ["Ud1-d3"]


def test_a_second_thought_in_a_reply_to_ones_own_mail_is_read(club):
    ada, _ = club.start()
    club.deliver(first := reply(ada, "C@e9"))
    club.reply(ada, "C@e3\n\nNo wait, do not play that.\n\nC@e9", In_Reply_To=first["Message-ID"])
    assert club.turns() == []


@pytest.mark.parametrize("days", [13, 15])
def test_words_reach_the_opponent_for_two_weeks_after_the_game(club, days):
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    club.reply(ada, "resign")
    club.wait(days=days)
    assert heard(club.reply(ada, f"say {TALK}")) == (days < 14)


@pytest.mark.parametrize("text", ["challenge {} evoq\nlanguage ja", "language ja\nchallenge {} evoq"])
@pytest.mark.parametrize("is_new", [True, False])
def test_a_challenge_with_a_language_is_answered_in_it(club, text, is_new):
    if not is_new:
        club.command(CY, "name Cy")
    (question,) = club.deliver(write(CY, text.format("dee@example.net")))
    assert is_japanese(question)
    assert is_japanese(club.reply(question, "yes", From=CY)[0])


@pytest.mark.sqlite_only
def test_a_command_with_new_arguments_is_no_repeat(club):
    ada, _ = club.start()
    for count in range(52):
        assert len(club.reply(ada, f"moves {'df'[count % 2]}1")) == 1


@pytest.mark.sqlite_only
def test_silence_is_announced_even_in_a_receipt_for_words(club):
    ada, _ = club.start()
    club.reply(ada, "chat on")
    answers = [[mail for mail in club.reply(ada, TALK) if mail.to in ADA] for _ in range(6)]
    assert (kinds(answers[5]), "5 in a row" in answers[4][0].text) == ([], True)
