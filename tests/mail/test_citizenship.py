"""No loops and no spam: limits, bounces, stop and block."""

import re
from email.message import EmailMessage

import pytest

from tests.mail.test_delivery import through
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, SERVER, reply, write


def answered(club, messages):
    return [len(club.deliver(message)) for message in messages]


def test_an_unconfirmed_address_gets_five_mails_a_day(club):
    assert answered(club, [write(ADA, "help") for _ in range(6)]) == [1] * 5 + [0]
    club.wait(days=1)
    assert answered(club, [write(ADA, "help")]) == [1]


def test_invitations_count_toward_those_five(club):
    ada, _ = club.start()
    outcomes = [kinds(club.reply(ada, "challenge cy@example.net evoq")) for _ in range(6)]
    assert outcomes == [["info", "invite"]] * 5 + [["refused"]]


def test_a_player_invites_ten_new_addresses_a_day(club):
    ada, _ = club.start()
    for number in range(9):
        assert "invite" in kinds(club.reply(ada, f"challenge new{number}@example.net evoq"))
    assert "10 new addresses a day" in club.reply(ada, "challenge cy@example.net evoq")[0].text
    assert "10 new addresses a day" in club.reply(ada, "address add cy@example.net")[0].text
    for known in ("bo", "new0@example.net"):
        assert "invite" in kinds(club.reply(ada, f"challenge {known} evoq"))
    club.wait(days=1)
    assert "invite" in kinds(club.reply(ada, "challenge cy@example.net evoq"))


def test_an_invitation_carries_no_free_text(club):
    (confirm,) = club.deliver(write(ADA, "Buy pills!\n\nchallenge bo@example.net evoq", Subject="pills"))
    _, invite = club.reply(confirm, "yes\n\nLovely pills!")
    assert b"pills" not in confirm.raw + invite.raw


def test_thirty_refusals_and_thirty_keyless_answers_an_hour_and_any_number_of_moves(club):
    ada, _ = club.start()
    club.wait(hours=1)
    forged = [each for _ in range(16) for each in (write(ADA, "help"), reply(ada, "x", From="e@x.example"))]
    assert answered(club, forged) == [1] * 30 + [0, 0]
    assert answered(club, [reply(ada, "C@e5") for _ in range(31)]) == [1] * 30 + [0]
    ada, _ = club.play([ada], "C@e3", "C@e7")
    club.wait(hours=1)
    assert kinds(club.reply(ada, "C@e5")) == ["refused"]


def test_five_mails_without_a_command_get_a_notice_and_then_silence(club):
    ada, _ = club.start()
    answers = [club.reply(ada, "Lovely weather.") for _ in range(7)]
    assert [[("5 in a row" in mail.text) for mail in mails] for mails in answers] == [[False]] * 4 + [
        [True],
        [],
        [],
    ]
    assert answered(club, [reply(ada, "status"), reply(ada, "Lovely weather.")]) == [1, 1]


@pytest.mark.parametrize(
    ("text", "most"),
    [("I am on holiday.", 5), ("I resign", 5), ("Menu:\nHelp", 50), ("T{}", 5), ("C@e{}0", 50)],
)
def test_an_auto_responder_that_sets_no_header_is_left_to_itself(club, text, most):
    _, bo = club.start("evoq white clock 90d+0d/90d")
    pending, sent = [bo], 0
    while pending:
        club.wait(hours=2)
        answers = club.reply(pending.pop(), text.format(sent), quote=False)
        pending, sent = pending + answers, sent + len(answers)
        assert sent <= most
    assert (sent, club.game().is_running) == (most, True)
    assert kinds(club.reply(bo, "status")) == ["receipt"]


def test_legal_moves_are_never_limited(club):
    there_and_back = ["a1a2", "f6f5", "a2a1", "f5f6"]
    ada, _ = club.play(club.start("vocare white from 5s/6/6/6/6/S5 w - - 1"), *there_and_back * 26)
    assert kinds(club.reply(ada, "a1a3")) == ["refused"]


@pytest.mark.parametrize("keeps_headers", [True, False])
def test_two_of_our_servers_stop_by_themselves(new_club, keeps_headers):
    clubs = {address: new_club(PBEM_ADDRESS=address) for address in (SERVER, "play@other.example")}
    pending, rounds = clubs[SERVER].deliver(write("play@other.example", "help")), 0
    while pending:
        mail, rounds = pending.pop(), rounds + 1
        if not keeps_headers:
            del mail.message["Auto-Submitted"]
        pending += clubs[mail.to].deliver(mail.message, envelope_sender=mail.return_path)
        assert rounds <= 10
    assert rounds == 1  # our markers hide all that either says


def bounce(mail, action="failed", quotes_headers=False):
    report = EmailMessage()
    report["From"], report["Subject"] = "MAILER-DAEMON@example.net", "Your mail"
    report.set_content(
        f"Action: {action}\nStatus: 5.1.1\n\n"
        + (mail.raw.partition(b"\r\n\r\n")[0].decode() if quotes_headers else "")
    )
    return report


def three_mails_to_bo(club):
    ada, bo = club.start()
    return ada, [bo, *club.reply(bo, "status"), *club.reply(bo, "status")]


@pytest.mark.parametrize("plus_addressing", [True, False])
def test_an_address_that_keeps_bouncing_is_paused_until_it_writes(new_club, plus_addressing):
    club = new_club(PBEM_PLUS_ADDRESSING=plus_addressing)
    ada, to_bo = three_mails_to_bo(club)
    for mail in to_bo:
        report = bounce(mail, quotes_headers=not plus_addressing)
        assert club.deliver(report, envelope_sender="", recipient=mail.return_path) == []
    assert kinds(club.reply(ada, "C@e3")) == ["receipt"]
    assert kinds(club.deliver(write(BO, "help"))) == ["turn", "info"]


@pytest.mark.parametrize("fake", ["no token", "guessed token", "same mail", "only delayed", "holiday note"])
def test_what_is_no_bounce_of_three_mails_silences_nobody(club, fake):
    ada, to_bo = three_mails_to_bo(club)
    for mail in to_bo:
        report, recipient = {
            "no token": (bounce(mail), SERVER),
            "guessed token": (bounce(mail), re.sub(r"-\w+@", "-aaaaaaaaaaaaaaa@", mail.return_path)),
            "same mail": (bounce(mail), to_bo[0].return_path),
            "only delayed": (bounce(mail, "delayed"), mail.return_path),
            "holiday note": (write(BO, "I am away.", Auto_Submitted="auto-replied"), mail.return_path),
        }[fake]
        club.deliver(report, envelope_sender="", recipient=recipient)
    assert kinds(club.reply(ada, "C@e3")) == ["receipt", "turn"]


def test_the_relay_refusing_an_address_counts_as_a_bounce(club, relay):
    ada, _ = club.start()
    through(club, relay.url)
    relay.refusals["bo@example.net"] = "550 5.1.1 Unknown user"
    for _ in range(4):
        club.reply(ada, "challenge bo evoq")
    assert (len(club.rows("invitations")), relay.take(4)[-1].kind) == (4, "refused")


def test_tokens_are_not_keys(club):
    ada, _ = club.start()
    assert ada.key not in ada.return_path + ada.message["List-Unsubscribe"] + ada.message["X-PBEM-Bounce"]
    assert len(ada.return_path.partition("@")[0]) <= len(ada.message["Reply-To"].partition("@")[0])
    assert kinds(club.deliver(write(ADA, "C@e3", To=ada.return_path))) == ["confirm"]


@pytest.mark.parametrize("has_key", [True, False])
def test_stop_and_start(club, has_key):
    ada, bo = club.start()
    (last,) = club.reply(bo, "stop")
    assert "Game 1: Waiting for Ada, in EVOQ!" in last.text
    assert kinds(club.reply(ada, "C@e3")) == ["receipt"]
    assert club.reply(bo, "help") == club.reply(bo, "stop") == []

    turn, _ = club.reply(last, "start") if has_key else club.command(BO, "start")
    assert kinds(club.reply(turn, "C@e7")) == ["turn", "receipt"]


def test_no_other_limit_keeps_a_stopped_address_from_starting(club):
    invite = club.invite()
    for text in ("help", "help", "help", "stop"):
        club.reply(invite, text)
    assert kinds(club.deliver(write(BO, "Please start"))) == ["confirm"]
    (confirm,) = club.deliver(write(BO, "start"))
    (refused,) = club.reply(confirm, "start what")
    assert answered(club, [write(BO, "start") for _ in range(9)]) == [1] * 8 + [0]
    club.reply(refused, "yes")
    assert kinds(club.reply(invite, "accept")) == ["turn", "receipt"]


@pytest.mark.parametrize(
    ("subject", "text", "counts"),
    [
        ("Undelivered: Ada vs Hathaway", "Unknown user", True),
        ("Undelivered: Ada vs Hathaway", "", False),
        ("Your mail", "550 No such user", True),
        ("Zustellung verzögert: EVOQ!", "", False),
        ("Warning: could not send, no failure yet", "", False),
    ],
)
def test_a_bounce_in_free_text(club, subject, text, counts):
    _, bo = club.start()
    club.deliver(write("MAILER-DAEMON@example.net", text, Subject=subject), recipient=bo.return_path)
    assert club.rows("keys")[-1].has_bounced == counts


def test_a_forged_stop_stops_nothing(club):
    ada, _ = club.start()
    assert kinds(club.deliver(write(BO, "", Subject="stop"))) == ["confirm"]
    assert kinds(club.reply(ada, "C@e3")) == ["receipt", "turn"]


@pytest.mark.parametrize(
    ("text", "accounts"), [("stop", 1), ("block", 2), ("block ADA", 2), ("block Ada@example.com", 2)]
)
def test_an_invitee_can_refuse_further_invitations(club, text, accounts):
    assert kinds(club.reply(club.invite(), text)) == ["info"]
    (refused,) = club.deliver(write(ADA, "challenge bo@example.net evoq"))
    assert ("cannot be invited" in refused.text, len(club.rows("players"))) == (True, accounts)


def test_unblock(club):
    ada, bo = club.start()
    club.reply(bo, "block ada")
    assert kinds(club.reply(bo, "unblock ada") + club.reply(bo, "unblock ada")) == ["info", "refused"]
    assert kinds(club.reply(ada, "challenge bo evoq")) == ["info", "invite"]


def test_one_click_unsubscribe(club):
    ada, bo = club.start()
    path = re.match(r"<https://example.org(/unsubscribe/\S+)>", bo.message["List-Unsubscribe"])[1]
    assert bo.message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    wrong = [path[:-15] + "a" * 15, f"/unsubscribe/u{bo.message['X-PBEM-Bounce'][1:]}"]
    assert [club.site.post(each).status_code for each in wrong] == [404, 404]
    assert "<form" in club.site.get(path).text
    assert not any(row.is_stopped for row in club.rows("mailboxes"))

    for _ in range(2):
        assert club.site.post(path, data={"List-Unsubscribe": "One-Click"}).status_code == 200
    (last,) = club.run()
    assert "Game 1" in last.text
    assert kinds(club.reply(ada, "C@e3")) == ["receipt"]
