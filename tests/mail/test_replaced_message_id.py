"""Playing through a relay that replaces Message-ID, with no plus-addressing and the quote deleted."""

import re

import pytest

from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, SERVER, Mail, reply, write

pytestmark = pytest.mark.sqlite_only

NO_KEY = "lacks the key"


@pytest.fixture
def club(new_club, monkeypatch):
    club = new_club(PBEM_PLUS_ADDRESSING="false")
    send = club.send

    def replacing(sender, recipient, message):
        relays_own = b"\nMessage-ID: <0100018e-%06d@relay.example>" % len(club.sent)
        send(sender, recipient, re.sub(rb"\nMessage-ID: <.*>", relays_own, message))

    monkeypatch.setattr(club, "send", replacing)
    return club


def as_released(mail):
    """A mail as 0.7.0 sent it."""
    raw = re.sub(rb" <\w+\.self@example.org>", b"", mail.raw)
    return Mail(raw.replace(b"References:\r\n", b""))


@pytest.mark.parametrize("kept", [slice(None), slice(-2, None), slice(-1)], ids=["all", "last", "inherited"])
def test_a_whole_game_is_played_whichever_references_the_app_keeps(club, kept):
    def answer(mail, text):
        references = reply(mail, text)["References"].split()
        return club.reply(mail, text, quote=False, References=" ".join(references[kept]))

    (confirm,) = club.deliver(write(ADA, "challenge bo@example.net evoq white"))
    _, invitation = answer(confirm, "yes")
    ada, _ = answer(invitation, "accept")
    _, bo = answer(ada, "C@e3")
    ada, _ = answer(bo, "C@e7")
    assert kinds(answer(bo, "Uf8-f6")) == ["refused"]
    (question,) = answer(ada, "I give up")
    assert (kinds(answer(question, "yes")), club.turns()) == (["finished"] * 2, ["C@e3", "C@e7"])
    assert not any(NO_KEY in mail.text for mail in club.sent)


def test_the_key_in_references_is_no_use_to_another_address(club):
    ada, _ = club.start()
    (told,) = club.reply(ada, "resign", quote=False, From=BO)
    assert (told.to, club.game().is_running) == ("ada@example.com", True)


def test_a_reply_to_ones_own_reply_is_asked_about(club):
    ada, _ = club.start()
    first = reply(ada, "status", quote=False)
    club.deliver(first)
    thread = {
        "In_Reply_To": str(first["Message-ID"]),
        "References": f"{first['References']} {first['Message-ID']}",
    }
    assert (kinds(club.deliver(write(ADA, "C@e3", **thread))), club.turns()) == (["confirm"], [])


def test_mail_that_was_sent_before_plays_with_its_quote_and_is_asked_about_without(club):
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    (question,) = club.reply(as_released(ada), "Ud1-d3", quote=False)
    assert (question.kind, len(club.turns())) == ("confirm", 2)
    _, bo = club.reply(question, "yes", quote=False)
    assert kinds(club.reply(as_released(bo), "Uf8-f6")) == ["turn", "receipt"]


@pytest.mark.parametrize("lost", [{"References": None}, {"References": None, "In_Reply_To": None}])
@pytest.mark.parametrize(
    ("yes", "words"), [("yes", NO_KEY), ("Yes please!", NO_KEY), ("はい、お願いします", "照合キーがなく")]
)
def test_a_yes_with_no_key_is_told_why_and_works_with_the_quote(club, lost, yes, words):
    (confirm,) = club.deliver(write(ADA, "seek evoq"))
    (told,) = club.reply(confirm, yes, quote=False, **lost)
    assert (told.text.count(words), club.rows("players")) == (1, [])
    club.reply(confirm, yes, **lost)
    assert len(club.rows("players")) == 1


def test_a_yes_with_only_an_older_mails_key_is_told_why(club):
    ada, _ = club.start()
    (question,) = club.reply(ada, "I give up")
    (refused,) = club.reply(as_released(question), "yes", quote=False)
    assert (NO_KEY in refused.text, club.game().is_running) == (True, True)


def test_a_reply_with_no_key_is_told_why_it_is_asked_and_a_new_mail_is_not(club):
    ada, _ = club.start()
    (to_reply,) = club.reply(ada, "C@e3", quote=False, References=None)
    (to_help,) = club.reply(ada, "help", quote=False, References=None)
    (to_new,) = club.deliver(write(ADA, "C@e3", To=SERVER))
    assert [NO_KEY in mail.text for mail in (to_reply, to_help, to_new)] == [True, False, False]


@pytest.mark.parametrize("prefix", ["Re: ", "Re[2]: ", "AW: Re: ", "返信："])
def test_a_reply_that_only_its_subject_shows_is_told_that_it_has_no_key(club, prefix):
    club.start()
    (question,) = club.deliver(write(ADA, "C@e3", To=SERVER, Subject=f"{prefix}EVOQ! game 1: Ada vs Bo"))
    assert NO_KEY in question.text
