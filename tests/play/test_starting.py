"""Confirmation, challenges and accounts."""

import re

import pytest

from pbem.play.accounts.accounts import tidy_name
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, reply, write


def test_a_first_game(club):
    (confirm,) = club.deliver(write(ADA, "challenge bo@example.net evoq white"))
    assert (confirm.kind, club.state()) == ("confirm", [[]] * 5)
    assert "challenge bo@example.net evoq white" in confirm.text

    told, invite = club.reply(confirm, "Yes.")
    assert (told.kind, invite.kind, invite.to) == ("info", "invite", "bo@example.net")
    assert "Your colour: Black" in invite.text
    assert [player.name for player in club.rows("players")] == ["Ada"]

    assert kinds(club.reply(invite, "accept")) == ["turn", "receipt"]
    assert (club.game().white.name, club.game().black.name, club.game().rated) == ("Ada", "Bo", True)


def test_a_confirmation_counts_once(club):
    (confirm,) = club.deliver(write(ADA, "challenge bo@example.net evoq"))
    club.reply(confirm, "yes")
    assert kinds(club.reply(confirm, "yes")) == ["refused"]
    assert kinds(club.reply(confirm, "challenge cy@example.net evoq")) == ["confirm"]
    assert len(club.rows("invitations")) == 1


@pytest.mark.parametrize(("hours", "invitations"), [(71, 1), (73, 0)])
def test_a_confirmation_lasts_three_days(club, hours, invitations):
    (confirm,) = club.deliver(write(ADA, "challenge bo@example.net evoq"))
    club.wait(hours=hours)
    club.reply(confirm, "yes")
    assert len(club.rows("invitations")) == invitations


def test_a_yes_counts_from_when_it_arrived(club):
    (confirm,) = club.deliver(write(ADA, "challenge bo@example.net evoq"))
    club.store(reply(confirm, "yes"))
    club.wait(days=4)
    assert kinds(club.run()) == ["info", "invite"]


def test_a_misunderstood_answer_can_be_followed_by_a_yes(club):
    (confirm,) = club.deliver(write(ADA, "challenge bo@example.net evoq"))
    (refused,) = club.reply(confirm, "What a lovely day")
    assert "challenge bo@example.net evoq" in refused.text
    assert kinds(club.reply(refused, "yes")) == ["info", "invite"]


def test_no_drops_a_request(club):
    (confirm,) = club.deliver(write(ADA, "challenge bo@example.net evoq"))
    assert kinds(club.reply(confirm, "no") + club.reply(confirm, "yes")) == ["info", "refused"]


def test_a_yes_without_the_key_confirms_nothing(club):
    club.deliver(write(ADA, "challenge bo@example.net evoq"))
    assert kinds(club.deliver(write(ADA, "yes"))) == ["refused"]
    assert club.state() == [[]] * 5


@pytest.mark.parametrize(
    ("command", "words"), [("HELP ALL", "moves [TILE]"), ("rules Vocare", "Priest-Glover")]
)
def test_help_and_rules_need_no_key(club, command, words):
    (answer,) = club.deliver(write(ADA, command))
    assert answer.kind == "info"
    assert words in answer.text
    assert words in answer.html
    assert club.state() == [[]] * 5


def test_any_key_proves_the_address(club):
    (answer,) = club.deliver(write(ADA, "help"))
    assert kinds(club.reply(answer, "challenge bo@example.net vocare")) == ["info", "invite"]


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("challenge bo@example.net evoq", ""),
        ("Challenge", "Please start a game with bo@example.net:\n\nchallenge bo@example.net evoq"),
        ("challenge bo@example.net vocare", "challenge bo@example.net evoq"),
        ("Hi", "challenge evoq bo@example.net"),
    ],
)
def test_a_new_mail_may_put_its_command_in_the_subject(club, subject, body):
    (confirm,) = club.deliver(write(ADA, body, Subject=subject))
    assert re.findall("Command: (.*)", confirm.text) == ["challenge bo@example.net evoq"]


def test_the_subject_of_a_reply_is_no_command(club):
    ada, _ = club.start()
    assert kinds(club.reply(ada, "C@e3", Subject="resign")) == ["receipt", "turn"]


def test_decline(club):
    invite = club.invite()
    ada, bo = club.reply(invite, "decline")
    assert "declined your challenge" in ada.text
    assert (bo.kind, kinds(club.reply(invite, "accept"))) == ("info", ["refused"])
    assert (club.game(), len(club.rows("players"))) == (None, 1)


def test_an_invitation_starts_one_game(club):
    invite = club.invite("evoq black")
    club.reply(invite, "accept")
    for text in ("accept", "decline", "C@e3"):
        (refused,) = club.reply(invite, text)
        assert (refused.kind, refused.fen) == ("refused", club.game().fen)
    assert len(club.rows("games")) == 1
    assert kinds(club.reply(refused, "C@e3")) == ["turn", "receipt"]


def test_an_invitee_may_read_the_rules_and_then_accept(club):
    (rules,) = club.reply(club.invite(), "rules")
    assert "STUDIO EVOQ" in rules.text
    assert kinds(club.reply(rules, "accept")) == ["turn", "receipt"]


def test_accept_without_a_key_is_confirmed_first(club):
    club.invite()
    (confirm,) = club.deliver(write(BO, "accept"))
    assert (confirm.kind, club.game()) == ("confirm", None)
    assert kinds(club.reply(confirm, "yes")) == ["turn", "receipt"]


def test_colours_go_by_lot_and_the_higher_roll_starts(club):
    for _ in range(8):
        club.start("vocare")
    started = [club.game(number) for number in range(1, 9)]
    assert {game.white.name for game in started} == {"Ada", "Bo"}
    assert {game.position.side.letter for game in started} == {"w", "b"}
    for game in started:
        white, black = game.dice.split("-")
        assert white != black
        assert game.position.side.letter == ("w" if white > black else "b")


def test_size(club):
    ada, _ = club.start("vocare size 11 black")
    assert ada.fen.startswith("2ssssss3/11/")
    assert club.game().black.name == "Ada"


@pytest.mark.parametrize("wrap", [" ", "\n"])
def test_a_game_from_a_position_is_unrated_and_rolls_no_dice(club, wrap):
    fen = "7k/8/8/5s2/2K2J2/8/8/3SS3 b a3,b3,c1,c2,c3 d6,g6:2 10"
    assert [mail.fen for mail in club.start(f"vocare white from {fen}".replace(" ", wrap))] == [fen, fen]
    assert (club.game().rated, club.game().dice, club.game().white.name) == (False, None, "Ada")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("", "names an opponent"),
        ("bo@example.net chess", "no game called [...]"),
        ("bo@@example.net evoq", "not an address"),
        ("ADA@example.com evoq", "yourself"),
        ("play+x@example.org evoq", "server's own address"),
        ("nobody evoq", "No player called [...]"),
        ("bo@example.net evoq size 8", "takes no size"),
        ("bo@example.net vocare\nsize 13", "6 to 12"),
        ("bo@example.net vocare size 0", "6 to 12"),
        ("bo@example.net vocare white black", "given twice"),
        pytest.param(
            f"bo@example.net evoq from 5/6/7/8/1E5e1/8/7/6/5 w {'C' * 1500} - - 1", "1,500", id="long"
        ),
        ("bo@example.net evoq clock 3d", "like 7d+2d/14d"),
        ("bo@example.net evoq\nfrom 5/6 w - - - 1", "9 columns"),
        ("bo@example.net evoq from 5/6/7/8/1E7/8/7/6/5 w - - - 1", "already over"),
    ],
)
def test_a_bad_challenge_is_refused_with_the_cause(club, arguments, reason):
    (refused,) = club.deliver(write(ADA, f"challenge {arguments}"))
    assert (refused.kind, club.state()) == ("refused", [[]] * 5)
    assert reason in refused.text


def test_a_challenge_by_name_reveals_no_address(club):
    _, bo = club.start()
    invite, told = club.reply(bo, "challenge ada vocare")
    assert invite.kind == "invite"
    assert "ada@" not in told.text


@pytest.mark.parametrize(
    ("display_name", "name"),
    [
        ("Zoë  O'Brien", "Zoë-OBrien"),
        ("<b>www.spam.example</b>", "b-www-spam-example-b"),
        ("山田 太郎", "山田-太郎"),
        ("ada@example.com", ""),
        ("Bot", ""),
        ("player7", ""),
        ("12345", ""),
        ("x" * 100, "x" * 24),
    ],
)
def test_tidy_name(display_name, name):
    assert tidy_name(display_name) == name


def test_names_are_unique_and_never_the_address(club):
    club.reply(club.invite(), "accept", From="ADA <bo@example.net>")
    club.reply(club.invite(opponent="cy@example.net"), "accept")
    assert [player.name for player in club.rows("players")] == ["Ada", "ADA2", "player3"]


def test_a_new_address_is_confirmed_at_both_ends(club):
    ada, _ = club.start()
    (at_old,) = club.reply(ada, "address add ada@work.example")
    _, at_new = club.reply(at_old, "yes")
    assert (at_old.kind, at_new.kind, at_new.to) == ("confirm", "confirm", "ada@work.example")
    assert kinds(club.reply(ada, "C@e3", From="ada@work.example")) == ["info"]

    club.reply(at_new, "yes")
    receipt, _ = club.reply(ada, "C@e3", From="ada@work.example")
    assert (receipt.to, club.turns()) == ("ada@work.example", ["C@e3"])


def test_the_keys_of_a_removed_address_die(club):
    ada, _ = club.start()
    _, at_new = club.reply(club.reply(ada, "address add ada@work.example")[0], "yes")
    (joined,) = club.reply(at_new, "yes")
    (removed,) = club.reply(club.reply(joined, "address remove ada@example.com")[0], "yes")
    assert kinds(club.reply(ada, "C@e3")) == ["refused"]
    assert "only address" in club.reply(removed, "address remove ada@work.example")[0].text
    assert sorted(kinds(club.reply(removed, "games"))) == ["info", "turn"]


def test_an_old_invitation_gives_a_removed_address_no_way_back_into_the_game(club):
    invite = club.invite("evoq black")
    _, bo = club.reply(invite, "accept")
    at_new, _ = club.reply(club.reply(bo, "address add bo2@example.net")[0], "yes")
    (joined,) = club.reply(at_new, "yes")
    club.reply(club.reply(joined, "address remove bo@example.net")[0], "yes")
    (refused,) = club.reply(invite, "status")
    assert (refused.kind, refused.fen, len(club.rows("players"))) == ("refused", None, 2)
