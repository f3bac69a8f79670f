"""Draws, undoing, and words between the players."""

import pytest

from tests.support.club import kinds

OUT_AND_BACK = ["Sb1-b2", "Sb8-b7", "Sb2-b1", "Sb7-b8"]
VOCARE = "vocare white from 1ssssss1/8/8/8/8/8/8/1SSSSSS1 w - - 1"


@pytest.fixture
def mails(club):
    return club.play(club.start(), "C@e3", "C@e7")


@pytest.mark.parametrize("answer", ["accept", "draw"])
@pytest.mark.parametrize("offer", ["draw", "Ud1-d3\ndraw", "draw\nUd1-d3"])
def test_a_draw_by_agreement(club, mails, offer, answer):
    _, bo = club.reply(mails[0], offer)
    assert 'Ada offers a draw. Reply "accept"' in bo.text
    assert kinds(club.reply(bo, answer)) == ["finished"] * 2
    assert (club.game().result, club.game().termination) == ("1/2-1/2", "agreement")


def test_a_turn_declines_an_offer_and_the_offerers_own_does_not(club, mails):
    ada, _ = club.reply(mails[0], "draw")
    _, bo = club.reply(ada, "Ud1-d3")
    assert "offers a draw" in bo.text
    ada, receipt = club.reply(bo, "Sd8-d6")
    assert "That declines the offer of a draw." in ada.text
    assert kinds(club.reply(bo, "accept") + club.reply(receipt, "accept")) == ["refused"] * 2


def test_accept_answers_only_the_offer_that_the_mail_showed(club, mails):
    _, offered_draw = club.reply(mails[0], "draw")
    assert kinds(club.reply(mails[1], "accept")) == ["refused"]
    club.reply(mails[0], "undo")
    (refused,) = club.reply(offered_draw, "accept")
    assert (club.game().is_running, len(club.turns())) == (True, 2)
    assert kinds(club.reply(refused, "accept")) == ["turn", "receipt"]
    assert club.turns() == []


def test_nobody_accepts_their_own_offer_or_pesters_with_one(club, mails):
    ada, bo = club.reply(mails[0], "draw")
    assert kinds(club.reply(ada, "accept") + club.reply(ada, "draw")) == ["refused"] * 2
    assert "First answer" in club.reply(bo, "undo")[0].text
    ada, _ = club.reply(bo, "No, thank you")
    assert "Bo declined the offer of a draw." in ada.text
    assert "after the next turn" in club.reply(ada, "draw")[0].text


def test_the_key_that_played_a_turn_still_makes_an_offer(club, mails):
    club.reply(mails[0], "Ud1-d3")
    _, bo = club.reply(mails[0], "undo")
    assert "Ada asks to take back Ud1-d3." in bo.text
    ada, _ = club.reply(bo, "accept")
    assert kinds(club.reply(mails[0], "Ud1-d2")) == ["refused"]
    club.reply(ada, "Ud1-d2")
    assert club.turns() == ["C@e3", "C@e7", "Ud1-d2"]


def test_an_undo_needs_a_turn_and_lapses_with_the_next(club):
    ada, _ = club.start()
    assert "no turn that could be taken back" in club.reply(ada, "undo")[0].text
    assert "without a turn" in club.reply(ada, "C@e3\nundo")[0].text
    ada, _ = club.reply(club.play([ada], "C@e3", "C@e7")[0], "undo")
    _, bo = club.reply(ada, "Ud1-d3")
    assert kinds(club.reply(bo, "accept")) == ["refused"]


def test_an_undo_goes_back_past_a_forced_pass(club):
    ada, _ = club.play(club.start("evoq white from 5/6/7/8/1E5e1/8/7/6/5 w - - up 1"), "Ee2-e3")
    club.reply(club.reply(ada, "undo")[1], "accept")
    assert club.turns() == []


def test_a_repetition_can_be_claimed_in_vocare_the_third_time(club):
    mails = club.play(club.start(VOCARE), *OUT_AND_BACK, *OUT_AND_BACK[:3])
    assert "To claim it" not in mails[1].text
    ada, _ = club.reply(mails[1], "Sb7-b8")
    assert "To claim it" in ada.text
    club.reply(ada, "draw")
    assert (club.game().result, club.game().termination) == ("1/2-1/2", "repetition")


def test_a_repetition_is_no_draw_in_evoq(club):
    ada, _ = club.play(club.start(), *["Ud1-d2", "Sd8-d7", "Ud2-d1", "Sd7-d8"] * 2)
    assert kinds(club.reply(ada, "draw")) == ["turn", "receipt"]


def test_a_winning_turn_is_not_spoilt_by_what_comes_with_it(club):
    ada, _ = club.start("evoq white from 5/6/7/8/E2De4/8/7/6/5 w - - - 1")
    assert kinds(club.reply(ada, "De4xe5\ndraw\nif Ee5-e6 then De5-e4\nsay gg")) == ["finished"] * 2


def test_say_passes_on_its_paragraph_and_nothing_else(club, mails):
    text = "Dear server,\nUd1-d3\nsay Good luck — ゲーム <b>! I will not\nresign\n\nMy phone is 555."
    _, bo = club.reply(club.reply(mails[0], text)[0], "yes")
    assert 'Ada says: "Good luck — ゲーム <b>! I will not resign"' in bo.text
    assert ("is 555" in bo.text, "Dear" in bo.text, "<b>" in bo.html, bo.kind) == (
        False,
        False,
        False,
        "turn",
    )
    assert kinds(club.reply(bo, "Sd8-d6")) == ["turn", "receipt"]
    assert "Good luck" not in club.site.get("/games/1.pgn").text


def test_say_leaks_no_key_address_or_conditional_line(club, mails):
    ada, bo = club.reply(mails[0], f"say Try C@e4. {mails[0].key}\nAda | ada@example.com\nUd1-d3")
    assert 'says: "Try C@e4. KEY Ada | (address left out) Ud1-d3"' in bo.text
    assert "so it was only passed on" in ada.text
    for plan in ("if Sd8-d6 then Ud3-d4", "*if siren d8 to d6\nthen Ud3-d4*", "preview Sd8-d6 Ud3-d4"):
        assert kinds(club.reply(ada, f"Ud1-d3\nsay hi\n{plan}")) == ["refused"]


def test_no_line_of_a_say_is_obeyed_and_the_mail_apps_line_is_not_passed_on(club, mails):
    text = "say Sorry.\nMy plan for 2027 is simple:\nresign\nand golf\nOn 1 March 2026, pbem wrote:\n> Hello"
    ada, bo = club.reply(mails[0], text, quote=False)
    assert 'says: "Sorry. My plan for 2027 is simple: resign and golf"' in bo.text
    assert 'Take care: "resign"' in ada.text
    assert "30 lines" in club.reply(ada, "say a\n" + "b\n" * 40 + "resign")[0].text


def test_a_turn_inside_a_sentence_is_played(club, mails):
    ada, _ = club.reply(mails[0], "Ud1-d3 good luck\ndraw")
    assert (club.turns()[2:], "Your offer of a draw waits" in ada.text) == (["Ud1-d3"], True)


@pytest.mark.parametrize(
    "line",
    [
        "if Sd8-d6 than Ud3-d4",
        "if Sd8-d6, Ud3-d4",
        "vacation two weeks",
        "vacation until 20 March",
        "resign game 1 now",
        "undo C@e3",
        "receipts no",
        "vacaton 3",
        "accept\ndecline",
        "preview Ud1-d3 Sd8-d6",
    ],
)
def test_a_near_command_under_a_turn_holds_up_the_mail(club, mails, line):
    before = club.state()
    (answer,) = club.reply(mails[0], f"Ud1-d3\n\n{line}")
    assert (answer.kind in ("refused", "confirm"), club.state()) == (True, before)


def test_the_order_of_a_mails_lines_does_not_undo_them(club, mails):
    _, bo = club.reply(mails[0], "vacation 20\nUd1-d3\ndraw")
    ada, bo = club.reply(bo, "preview Ud3-d4\n\nSd8-d6\ndecline")
    assert ("stopped for a vacation" in ada.text, "In the preview, Ud3-d4" in bo.text) == (True, True)


@pytest.mark.parametrize("line", ["Say, that was quick", "Name: Ada L", "Watch out"])
def test_a_sentence_that_starts_with_a_command_is_not_one(club, mails, line):
    (question,) = club.reply(mails[0], f"{line}\n\nUd1-d3")
    ada, _ = club.reply(question, "yes")
    assert "Carried out from your mail: move Ud1-d3\n" in ada.text


def test_a_condition_in_prose_is_no_conditional_line_and_the_turn_below_it_is_asked(club, mails):
    (asked,) = club.reply(mails[0], "If you like then we stop\n\nUd1-d3")
    assert asked.kind == "confirm"
    assert "Carried out from your mail: move Ud1-d3\n" in club.reply(asked, "yes")[0].text


def test_the_limits_of_say(club, mails):
    for length in (1001, 5000):
        assert "1,000 characters" in club.reply(mails[0], "say " + "a" * length)[0].text
    assert [len(club.reply(mails[0], f"say {number}")) for number in range(21)] == [2] * 20 + [1]
    club.reply(mails[0], "block Bo")
    assert "takes no messages" in club.reply(mails[1], "say hello")[0].text


def test_a_word_after_the_game(club, mails):
    _, bo = club.reply(mails[0], "resign")
    assert kinds(club.reply(bo, "say Well played.")) == ["info"] * 2


@pytest.mark.parametrize("typed", ["Ud1-d3 Sd8-d6", "2. d1 d3, siren d8 to d6", "Ud1-d3\nSd8-d6"])
def test_a_preview_shows_the_board_and_plays_nothing(club, mails, typed):
    before = club.game()
    (shown,) = club.reply(mails[0], f"preview {typed}")
    expected = club.game().position.step("Ud1-d3")[1].step("Sd8-d6")[1]
    assert (expected.text() in shown.text, shown.fen, club.game()) == (True, before.fen, before)


def test_a_preview_names_the_turn_that_fails(club, mails):
    assert "After Ud1-d3, Sd8-d1 is not legal" in club.reply(mails[0], "preview Ud1-d3 Sd8-d1")[0].text


@pytest.mark.parametrize("is_declined", [False, True])
def test_held_news_that_is_sent_later_tells_of_an_offer_only_while_it_stands(club, mails, is_declined):
    ada, bo = mails
    (stopped,) = club.reply(ada, "stop")
    club.reply(bo, "draw\nsay Shall we?")
    if is_declined:
        (bo,) = club.reply(ada, "Ud1-d3")
        club.reply(bo, "Sd8-d6")
    (turn,) = [mail for mail in club.reply(stopped, "start") if mail.kind == "turn"]
    assert ("Shall we?" in turn.text, "offers a draw" in turn.text) == (True, not is_declined)
