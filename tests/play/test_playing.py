"""Turns, and the ways in which a game ends."""

from io import BytesIO

import pytest

import notation
from notation.game import Outcome
from notation.messages import msg
from tests.support.club import kinds

# Under Delay and Clock an Elf has no speed, and with an empty deck it cannot evoke.
BLACK_STUCK = "evoq white from 5/6/7/8/1E5e1/8/7/6/5 w - - up 1"
# Under Delay no Cerberus can move, so four of them shut an Elf in. White has one hex left to evoke on.
BOTH_STUCK = "evoq white from cE3/1cc3/7/8/9/8/7/1CC3/CeC2 w C - CUu 1"
THERE_AND_BACK = ["Ud1-d2", "Sd8-d7", "Ud2-d1", "Sd7-d8"]


def test_a_turn_is_recorded_and_both_get_the_board(club):
    ada, bo = club.play(club.start(), "evoke cerberus e3")
    assert (ada.kind, bo.kind, club.turns()) == ("receipt", "turn", ["C@e3"])
    assert ada.fen == bo.fen == notation.position("evoq").step("C@e3")[1].fen()
    assert "Carried out from your mail: move C@e3" in ada.text


def test_an_illegal_turn_is_explained_and_the_refusal_can_be_answered(club):
    ada, _ = club.start()
    before = club.state()
    (refused,) = club.reply(ada, "Sd1-d3")
    assert (refused.kind, club.state()) == ("refused", before)
    assert "is your Unicorn, not a Siren. Did you mean Ud1-d3?" in refused.text
    assert kinds(club.reply(refused, "Ud1-d3")) == ["receipt", "turn"]


def test_a_turn_out_of_turn_is_refused(club):
    _, bo = club.start()
    for text in ("C@e7", "C@e3"):
        (refused,) = club.reply(bo, text)
        assert "It is Ada's turn" in refused.text
    assert club.turns() == []


@pytest.mark.parametrize(
    ("earlier", "text", "is_played"),
    [
        ([], "1. C@e3", True),
        ([], "move 1.C@e3.", True),
        ([], "2. C@e3", False),
        ([], "1... C@e3", False),
        (["C@e3"], "1… C@e7", True),
        (["C@e3"], "1. C@e7", True),
        (["C@e3"], "2... C@e7", False),
    ],
)
def test_a_move_number_is_checked(club, earlier, text, is_played):
    mails = club.play(club.start(), *earlier)
    club.reply(mails[len(earlier)], text)
    assert len(club.turns()) == len(earlier) + is_played


def test_status_is_a_turn_or_a_receipt_for_the_asker_alone(club):
    ada, bo = club.start()
    assert kinds(club.reply(ada, "status") + club.reply(bo, "status")) == ["turn", "receipt"]
    assert kinds(club.reply(ada, "C@e3")) == ["receipt", "turn"]


def test_moves(club):
    ada, _ = club.start()
    (listing,) = club.reply(ada, "moves")
    assert all(str(turn) in listing.text for turn in notation.position("evoq").legal_turns())
    (listing,) = club.reply(ada, "moves D1")
    assert ("Ud1-d3" in listing.text, "Sf1-" in listing.text) == (True, False)
    assert "no hex z9" in club.reply(ada, "moves z9")[0].text
    assert kinds(club.reply(listing, "Ud1-d3")) == ["receipt", "turn"]


def test_moves_stays_short_with_a_sovereign_and_a_huge_city(club):
    ada, _ = club.start("vocare white from 11s/12/12/12/12/5V6/12/12/12/12/12/12 w k11,k12,l11 - 1")
    (listing,) = club.reply(ada, "moves")
    assert "may chain up to 4 actions" in listing.text
    assert len(listing.text) < 5000


def test_a_win_on_the_board_sends_both_the_record(club):
    mails = club.play(club.start("vocare white from 6/6/6/6/1s4/K5 w - - 7"), "a1 attack b2")
    assert kinds(mails) == ["finished", "finished"]
    assert "Ada (White) won: Black has no unit and no city." in mails[1].text
    assert mails[0].record() == mails[1].record() == club.site.get("/games/1.pgn").data
    (record,) = notation.read(BytesIO(mails[0].record()))
    assert (record.tags["Result"], record.tags["EndDate"], record.tags["Mode"]) == ("1-0", "2026.03.01", "EM")
    for text in ("Ka1-a2", "resign", "moves"):
        assert "is over" in club.reply(mails[0], text)[0].text


def test_resigning_out_of_turn(club):
    ada, _ = club.play(club.start(), "C@e3")
    assert kinds(club.reply(ada, "resign")) == ["finished", "finished"]
    assert (club.game().result, club.game().termination) == ("0-1", "resignation")


def test_resigning_before_your_first_turn_cancels(club):
    _, bo = club.play(club.start(), "C@e3")
    assert kinds(club.reply(bo, "resign")) == ["finished", "finished"]
    assert (club.game().status, club.game().result, club.game().rated) == ("cancelled", "*", False)


def test_the_commands_of_a_mail_take_effect_together_or_not_at_all(club):
    ada, _ = club.start()
    before = club.state()
    assert kinds(club.reply(ada, "C@e3\nchallenge cy@example.net evoq\nrevert")) == ["refused"]
    assert club.state() == before
    answer, _ = club.reply(ada, "C@e3\nhelp")
    assert "Carried out from your mail: move C@e3; help" in answer.text


def test_the_server_passes_for_a_stuck_player_and_each_gets_one_mail(club):
    ada, bo = club.play(club.start(BLACK_STUCK), "Ee2-e3")
    assert (ada.kind, bo.kind, club.turns()) == ("turn", "receipt", ["Ee2-e3", "pass"])
    assert "Ada played Ee2-e3" in bo.text
    assert "You had no legal turn and passed" in bo.text


def test_the_server_passes_at_the_start_too(club):
    assert kinds(club.start(BLACK_STUCK.replace(" w ", " b "))) == ["turn", "receipt"]
    assert club.turns() == ["pass"]


def test_two_passes_draw(club):
    mails = club.play(club.start(BOTH_STUCK), "C@a3")
    assert (kinds(mails), club.game().result) == (["finished", "finished"], "1/2-1/2")
    assert mails[0].record().endswith(b"1. C@a3 pass 2. pass 1/2-1/2\n\n")


def test_only_a_repetition_can_be_reverted(club):
    ada, bo = club.play(club.start(), *THERE_AND_BACK)
    assert "revert" not in ada.text
    assert kinds(club.reply(ada, "revert")) == ["refused"]
    ada, bo = club.play([ada], "Ud1-d2")
    assert '"revert"' in bo.text
    assert kinds(club.reply(ada, "revert")) == ["refused"]


def test_reverted_turns_stay_barred_until_a_turn_stands(club):
    other_way = ["Ud1-c1", "Sd8-d7", "Uc1-d1", "Sd7-d8"]
    ada, _ = club.play(club.start(), *THERE_AND_BACK, *other_way, "Ud1-d2", "revert", "Ud1-c1", "revert")
    assert (ada.kind, club.turns()) == ("turn", THERE_AND_BACK + other_way)
    assert "You may not play Ud1-d2 or Ud1-c1" in ada.text
    assert "Sd7-d8: Black moves the Siren" in ada.text
    for text in ("d1 d2", "Ud1-c1", "revert"):
        assert kinds(club.reply(ada, text)) == ["refused"]
    assert "Ud1-d2" not in club.reply(ada, "moves d1")[0].text.partition("Unicorn on d1")[2].splitlines()[0]

    club.play([ada], "Sf1-f2", "Sd8-d7", "Ud1-d2")
    assert club.turns()[-3:] == ["Sf1-f2", "Sd8-d7", "Ud1-d2"]


def test_a_mail_from_before_a_revert_is_outdated_although_the_board_is_the_same(club):
    ada, _ = club.play(club.start(), *THERE_AND_BACK)
    again, _ = club.play([ada], "Ud1-d2", "revert")
    assert again.fen == ada.fen
    assert kinds(club.reply(ada, "C@e3")) == ["refused"]


def test_nothing_is_played_for_you_in_answer_to_a_repetition(club):
    _, bo = club.play(club.start(BLACK_STUCK), "Ee2-e3", "Ee3-e2", "Ee2-e3")
    assert (bo.kind, club.turns()[-1]) == ("turn", "Ee2-e3")
    assert "For example, pass is legal" in bo.text
    ada, _ = club.reply(bo, "pass")
    assert kinds(club.reply(ada, "revert")) == ["refused"]


def test_a_turn_with_no_alternative_cannot_be_reverted(club):
    two_hexes = "evoq white from cE1c1/1ccc2/7/8/9/8/7/1CC3/CeC2 w - - Uu 1"
    ada, _ = club.play(club.start(two_hexes), "Ea2-a3", "Ea3-a2", "Ea2-a3")
    assert (ada.kind, club.turns()[-2:]) == ("turn", ["Ea2-a3", "pass"])


def test_vocare_has_no_revert(club):
    start = club.start("vocare white from 5s/6/6/6/6/S5 w - - 1")
    _, bo = club.play(start, "a1a2", "f6f5", "a2a1", "f5f6", "a1a2")
    assert kinds(club.reply(bo, "revert")) == ["refused"]


def test_a_turn_that_draws_by_the_rules_ends_the_game_and_gives_the_reason(club, monkeypatch):
    mails = club.play(club.start(), "C@e3")
    last = club.game().position.step("C@e7")[1]
    draw = Outcome(None, msg("nobody can win"))  # neither of today's games has such a rule
    monkeypatch.setattr(type(last), "outcome", lambda position: draw if position == last else None)
    mails = club.reply(mails[1], "C@e7")
    assert kinds(mails) == ["finished"] * 2
    assert all("The game is a draw: nobody can win. The result is 1/2-1/2." in mail.text for mail in mails)
    game = club.game()
    assert (game.status, game.result, game.termination) == ("finished", "1/2-1/2", "normal")
    assert [(row.mu, row.games) for row in club.rows("ratings")] == [(25, 1), (25, 1)]
    assert "nobody can win" in club.site.get("/games/1").text
