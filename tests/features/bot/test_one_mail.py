"""A turn and the bot's answer come as one mail, and nothing is lost where the bot does not answer."""

import pytest

from pbem.features.bot import actions as bot_actions
from pbem.mail.blame import Blame
from pbem.mail.send.transports import DeliveryError
from pbem.play.actions import delivery
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, reply
from tests.support.setup import SETUP

ELF_IN_REACH = "5/6/7/8/1E2Ue3/8/7/6/5 w CCSGPDccusgpd - - 9"


def start(club, terms="white"):
    return club.command(ADA, f"challenge bot evoq {terms}")[0]


def bot_plays(club, turn="C@e7"):
    assert bot_actions.runner(club.database, SETUP, club.clock, think=lambda _: turn).run_next()
    return club.run()


def words(mail):
    return " ".join(mail.text.split())


def test_the_one_mail_has_both_turns_and_answers_the_players_own(club):
    own = reply(start(club), "evoke cerberus e3")
    assert club.deliver(own) == []
    (mail,) = bot_plays(club)
    assert (mail.kind, mail.fen, mail.headers["X-PBEM-Game"]) == ("turn", club.game().fen, "1")
    assert "You played C@e3. bot played C@e7." in words(mail)
    assert "You evoke a Cerberus on e3. Black evokes a Cerberus on e7." in words(mail)
    assert "Carried out from your mail: move C@e3" in words(mail)
    assert mail.headers["In-Reply-To"] == own["Message-ID"]
    assert club.after(hours=1) == []
    club.reply(mail, "Ud1-d3")
    assert club.turns() == ["C@e3", "C@e7", "Ud1-d3"]


def test_a_game_in_which_the_bot_goes_first_begins_with_one_mail(club):
    assert club.command(ADA, "challenge bot evoq black") == []
    (mail,) = bot_plays(club, "C@e3")
    assert mail.kind == "turn"
    assert "bot has White" in words(mail) and "bot played C@e3." in words(mail)


def test_the_receipt_goes_by_itself_if_the_bot_is_slow_or_off(club):
    club.reply(start(club), "C@e3")
    assert club.after(seconds=20) == []
    (receipt,) = club.after(seconds=10)
    (turn,) = bot_plays(club)
    assert kinds([receipt, turn]) == ["receipt", "turn"]
    assert ("You played" in receipt.text, "You played" in turn.text) == (True, False)


def test_the_receipt_goes_if_the_bot_fails(club):
    club.reply(start(club), "C@e3")
    assert bot_plays(club, "no turn") == []
    assert kinds(club.after(seconds=30)) == ["receipt"]


def test_a_receipt_that_may_be_leaving_is_left_alone(club):
    club.reply(start(club), "C@e3")
    club.wait(seconds=28)
    assert kinds(bot_plays(club) + club.after(seconds=2)) == ["receipt", "turn"]


def test_a_receipt_that_the_relay_put_off_is_kept(club):
    club.reply(start(club), "C@e3")
    club.relay_fault = DeliveryError("451 Later", Blame.RELAY)
    assert club.after(seconds=30) + bot_plays(club) == []
    club.relay_fault = None
    assert kinds(club.after(minutes=5)) == ["receipt", "turn"]


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("draw", "declines the draw"),
        ("timezone Asia/Tokyo", "Asia/Tokyo"),
        ("rules evoq delay", "1 less speed"),
        ("export", "The attachment holds 1 record."),
        ("games", "Your account"),
    ],
)
def test_answers_to_other_commands_come_with_it(club, command, answer):
    assert club.reply(start(club), f"C@e3\n{command}") == []
    (mail,) = bot_plays(club)
    assert answer in words(mail)


@pytest.mark.parametrize("command", ["moves", "preview C@e7"])
def test_an_answer_about_the_present_position_does_not_wait(club, command):
    assert kinds(club.reply(start(club), f"C@e3\n{command}")) == ["receipt"]
    assert kinds(bot_plays(club)) == ["turn"]


def test_a_turn_that_ends_the_game_is_told_at_once(club):
    assert kinds(club.reply(start(club, f"white from {ELF_IN_REACH}"), "Ue5xe6")) == ["finished"]


def test_the_bots_winning_answer_is_one_mail_too(club):
    club.reply(start(club, "white from 5/6/7/8/1Eu4e1/8/7/6/5 w CCUSGPDccsgpd - - 9"), "C@e1")
    (mail,) = bot_plays(club, "Ue3xe2")
    assert (mail.kind, "You played C@e1." in words(mail), b"Ue3xe2" in mail.record()) == (
        "finished",
        True,
        True,
    )


@pytest.mark.parametrize("preference", ["digest on", "receipts off"])
def test_it_is_one_mail_whatever_the_player_prefers(club, preference):
    mail = start(club)
    club.reply(mail, preference)
    assert kinds(club.reply(mail, "C@e3") + bot_plays(club) + club.after(minutes=1)) == ["turn"]


def test_a_player_who_stops_their_mail_meanwhile_keeps_the_receipt(club):
    club.reply(start(club), "C@e3")
    with club.database.write() as db:
        delivery.unsubscribe(db, "ada@example.com", club.now)
    assert kinds(bot_plays(club) + club.after(seconds=30)) == ["info", "receipt"]


def test_a_watcher_hears_of_each_turn_and_gets_nothing_of_the_receipt(club):
    mail = start(club)
    club.command(BO, "watch 1")
    assert kinds(club.reply(mail, "C@e3")) == ["info"]
    own, watched = bot_plays(club)
    assert ("Carried out" in own.text, "Carried out" in watched.text) == (True, False)


def test_each_game_keeps_its_own_receipt(club):
    club.command(ADA, "challenge bot evoq black level 1\nchallenge bot evoq black level 2")
    first, second = bot_plays(club, "C@e3") + bot_plays(club, "Ud1-d3")
    assert [each.headers["X-PBEM-Game"] for each in (first, second)] == ["1", "2"]
    assert club.after(minutes=1) == []
