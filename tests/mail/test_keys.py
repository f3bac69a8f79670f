"""A forged, outdated or repeated mail changes nothing."""

from urllib.parse import unquote

import pytest

from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, CY, SERVER, reply, write

NO_THREAD = {"In_Reply_To": None, "References": None}


@pytest.mark.parametrize(
    "route",
    [
        {"quote": False, **NO_THREAD},
        {"quote": False, "To": SERVER, "References": None},
        {"quote": False, "To": SERVER, "In_Reply_To": None},
        {"To": SERVER, **NO_THREAD},
    ],
    ids=["envelope", "In-Reply-To", "References", "reference line"],
)
def test_each_place_of_the_key_is_enough(club, route):
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    assert kinds(club.reply(ada, "Ud1-d3", **route)) == ["receipt", "turn"]


def test_letter_case_is_ignored_in_key_and_address(club):
    ada, _ = club.start()
    club.reply(
        ada,
        "C@e3",
        quote=False,
        To=f"PLAY+{ada.key.upper()}@EXAMPLE.ORG",
        From="ADA@Example.com",
        **NO_THREAD,
    )
    assert club.turns() == ["C@e3"]


def test_a_rewritten_message_id_does_not_bring_back_an_older_key(club):
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    rewritten = "<0100018e@relay.example>"
    club.reply(
        ada, "Ud1-d3", To=SERVER, In_Reply_To=rewritten, References=f"{ada.message['References']} {rewritten}"
    )
    assert club.turns()[-1] == "Ud1-d3"


@pytest.mark.parametrize("to", [SERVER, f"play+{'a' * 26}@example.org"])
@pytest.mark.parametrize("text", ["C@e3", "resign"])
def test_a_forged_from_only_earns_its_owner_a_question(club, to, text):
    club.start()
    before = club.state()
    (confirm,) = club.deliver(write(ADA, text, To=to))
    assert (confirm.kind, confirm.to, club.state()) == ("confirm", "ada@example.com", before)
    assert "EVOQ! game 1" in confirm.text
    assert len(club.reply(confirm, "yes")) == 2
    assert club.state() != before


def test_a_yes_does_not_play_a_move_on_a_board_that_has_changed(club):
    mails = club.start()
    (confirm,) = club.deliver(write(ADA, "Ud1-d3"))
    club.play(mails, "C@e3", "C@e7")
    assert kinds(club.reply(confirm, "yes")) == ["refused"]
    assert club.turns() == ["C@e3", "C@e7"]


def test_a_keyless_move_is_not_guessed_among_games(club):
    club.start()
    club.start()
    (refused,) = club.deliver(write(ADA, "C@e3"))
    assert sorted(kinds(club.reply(refused, "games"))) == ["info", "turn", "turn"]
    (confirm,) = club.deliver(write(ADA, "C@e3", Subject="Re: EVOQ! game 2: Ada vs Bo"))
    club.reply(confirm, "yes")
    assert (club.turns(1), club.turns(2)) == ([], ["C@e3"])


@pytest.mark.parametrize(
    ("sender", "advice"),
    [
        ("eve@example.com", "address add eve@example.com"),
        (BO, "address add ADDRESS"),
        (None, "address add ADDRESS"),
    ],
)
def test_a_key_from_another_address_does_nothing_and_its_owner_is_told(club, sender, advice):
    ada, _ = club.start()
    before = club.state()
    (told,) = club.reply(ada, "resign", From=sender)
    assert (told.to, club.state()) == ("ada@example.com", before)
    assert advice in told.text


def test_your_own_key_does_not_work_under_the_opponents_name(club):
    _, bo = club.start()
    (told,) = club.reply(bo, "C@e3", From=ADA)
    assert (told.to, club.turns()) == ("bo@example.net", [])


@pytest.mark.parametrize(
    "text", ["Ud1-d3", "resign", "challenge cy@example.net evoq", "address add a@b.example"]
)
def test_an_outdated_mail_changes_nothing_and_gets_a_fresh_key(club, text):
    old, _ = mails = club.start()
    club.play(mails, "C@e3", "C@e7")
    before = club.state()
    (refused,) = club.reply(old, text)
    assert (refused.kind, refused.fen, club.state()) == ("refused", club.game().fen, before)
    assert kinds(club.reply(refused, "Ud1-d3")) == ["receipt", "turn"]


@pytest.mark.parametrize("text", ["status", "help"])
def test_a_question_under_an_outdated_key_gets_the_present_state(club, text):
    old, _ = mails = club.start()
    club.play(mails, "C@e3", "C@e7")
    (answer,) = club.reply(old, text)
    assert answer.fen == club.game().fen


def test_a_receipt_cannot_play_the_next_turn(club):
    receipt, bo = club.play(club.start(), "C@e3")
    club.reply(bo, "C@e7")
    assert kinds(club.reply(receipt, "Ud1-d3")) == ["refused"]


def test_the_key_that_played_a_turn_still_serves_for_all_but_a_turn(club):
    ada, _ = club.start()
    (unused,) = club.reply(ada, "status")
    club.reply(ada, "C@e3")
    assert kinds(club.reply(ada, "Ud1-d3") + club.reply(unused, "resign")) == ["refused", "refused"]
    assert kinds(club.reply(ada, "resign")) == ["finished", "finished"]


@pytest.mark.parametrize("message_id", ["<one@app.example>", None])
def test_a_second_delivery_does_nothing(club, message_id):
    ada, _ = club.start()
    message = reply(ada, "C@e3", Message_ID=message_id)
    assert len(club.deliver(message)) == 2
    by_another_way = b"Received: from elsewhere\r\n" + message.as_bytes()
    assert club.deliver(message) == club.deliver(by_another_way, recipient=SERVER) == []
    assert club.turns() == ["C@e3"]


def test_a_reused_message_id_is_not_a_second_delivery(club):
    ada, _ = club.start()
    same = {"Message_ID": "<one@app.example>", "Date": "Sun, 01 Mar 2026 12:00:00 +0000"}
    club.reply(ada, "C@e5", **same)
    club.reply(ada, "C@e3", **same)
    assert club.turns() == ["C@e3"]


def test_of_two_waiting_moves_the_first_to_arrive_is_played(club):
    ada, _ = club.start()
    club.store(reply(ada, "C@e3"))
    club.store(reply(ada, "U@e3"))
    assert kinds(club.run()) == ["receipt", "refused", "turn"]
    assert club.turns() == ["C@e3"]


def test_keys_and_addresses_reach_nobody_else(club, caplog):
    caplog.set_level("INFO", "pbem")
    invitation = club.invite()
    about_her_challenge = [mail for mail in club.sent if mail.to == "ada@example.com"]
    ada, bo = club.play(club.reply(invitation, "accept"), "C@e3", "C@e7")
    club.command(CY, "watch 1")
    for mail in (bo, ada):
        for text in ("games", "export", "help", "say Good luck"):
            club.reply(mail, text)
    club.reply(club.reply(ada, "resign")[0], "rematch")
    assert len({mail.key for mail in club.sent}) == len(club.sent)
    assert {mail.to for mail in club.sent if mail.kind == "info"} == {mail.to for mail in club.sent}
    public = (
        "".join(club.site.get(path).text for path in ("/", "/games", "/games/1", "/games.pgn")) + caplog.text
    )
    assert [mail for mail in club.sent if mail.key in public or mail.to in public] == []
    for mail in club.sent:
        parts = (part.get_payload(decode=True) or b"" for part in mail.message.walk())
        shown = unquote(f"{mail.message.items()}{b''.join(parts).decode(errors='replace')}")
        others = [other for other in club.sent if other.to != mail.to]
        typed_by_its_reader = {"bo@example.net"} if mail in about_her_challenge else set()
        assert [other for other in others if other.key in shown] == []
        assert {other.to for other in others if other.to in shown} <= typed_by_its_reader, mail


def test_the_composers_reference_line_is_not_among_the_players_words(club):
    ada, _ = club.start()
    receipt, _ = club.deliver(write(ADA, f"C@e3\n\nReference: {ada.key}\n"))
    assert (club.turns(), "other words" in receipt.text) == (["C@e3"], False)
