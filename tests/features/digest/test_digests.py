"""Many games: the daily digest, gathered reminders, and one reply that moves in several."""

import re
from dataclasses import replace

import pytest

from pbem.features.digest import FEATURE
from pbem.mail.blame import Blame
from pbem.mail.send.transports import DeliveryError
from pbem.play.queues import tokens
from tests.mail.understanding.situations import read
from tests.mail.understanding.test_wordings import TURN, told
from tests.support.club import kinds
from tests.support.mailapp import ADA, bounce


def games_against_bo(club, *clocks, apart=None):
    """Ada is to move in each. Returns Bo's mails."""
    firsts = []
    for clock in clocks:
        firsts.append(club.start(f"evoq white clock {clock}")[-1])
        club.after(**apart or {"seconds": 1})
    return firsts


def to_ada(mails):
    return [mail for mail in mails if mail.to in ADA]


def hourly(club, hours):
    return to_ada([mail for _ in range(hours) for mail in club.after(hours=1)])


def numbers(mail):
    return [int(number) for number in re.findall(r"^== EVOQ! game (\d+):", mail.text, re.MULTILINE)]


@pytest.fixture
def digest(club):
    def three_games_and_a_day():
        games_against_bo(club, "9d+1d/9d", "5d+1d/9d", "7d+1d/9d")
        club.command(ADA, "digest on")
        return club.after(days=1)

    (mail,) = club.opening("digest of three games", three_games_and_a_day)
    return mail


def test_one_mail_each_morning_has_every_waiting_board_with_the_most_urgent_first(club):
    games_against_bo(club, "9d+1d/9d", "none", "7d+1d/9d")
    club.command(ADA, "digest on\ntimezone Asia/Tokyo")
    assert club.after(hours=9, minutes=55) == []
    (mail,) = club.after(minutes=5)  # 07:00 there
    assert (mail.kind, numbers(mail), mail.text.splitlines()[0]) == (
        "digest",
        [3, 1, 2],
        "3 games wait for your move",
    )
    assert [part.get_content_type() for part in mail.message.walk()].count("image/png") == 3
    assert kinds(hourly(club, 5 * 24)) == ["digest"] * 5


def test_turns_and_words_wait_for_the_digest_and_a_result_does_not(club, digest):
    _, *bo = club.reply(digest, "game 1: C@e3\ngame 2: C@e3\ngame 3: C@e3")
    assert (
        to_ada(club.reply(bo[0], "C@e7\nsay Nice weather")) == to_ada(club.reply(bo[1], "say Thinking")) == []
    )
    assert kinds(to_ada(club.reply(bo[2], "resign"))) == ["finished"]
    (mail,) = to_ada(club.after(days=1))
    assert all(
        words in mail.text for words in ("1 game waits", "Bo played C@e7.", "Nice weather", "Thinking")
    )
    assert "Nice weather" not in to_ada(club.after(days=1))[0].text


@pytest.mark.sqlite_only
def test_no_digest_comes_with_nothing_to_tell_or_on_vacation_or_after_stop(club, digest):
    club.reply(digest, "vacation 2")
    assert hourly(club, 40) == []
    club.command(ADA, "stop")
    assert hourly(club, 48) == []


def test_a_deadline_before_the_next_digest_gets_its_own_mail(club):
    club.start()
    club.command(ADA, "digest on")
    assert kinds(to_ada(club.start("evoq white clock 6h+1h/6h"))) == ["turn"]
    assert to_ada(club.start("evoq white clock 30h+1h/30h")) == []
    assert [(mail.kind, mail.headers["X-PBEM-Game"]) for mail in hourly(club, 32)] == [
        ("reminder", "3"),
        ("finished", "2"),
        ("digest", None),
        ("finished", "3"),
    ]


@pytest.mark.sqlite_only
def test_digest_off_sends_what_was_held_and_then_each_turn(club, digest):
    _, bo = club.reply(digest, "game 1: C@e3")
    club.reply(bo, "C@e7")
    assert any("Bo played C@e7." in mail.text for mail in club.reply(digest, "digest off"))
    assert "digest" not in kinds(hourly(club, 25))
    assert kinds(to_ada(club.start())) == ["turn"]


@pytest.mark.parametrize(
    "typed",
    [
        "game 1: C@e3\ngame 3: Ud1-d3",
        "Hi!\n\n1: C@e3\n3: Ud1-d3\n\nThanks,\nAda",
        "Game 1\nC@e3\n\nGame 3\n\nUd1-d3",
        "#1 C@e3\nUd1-d3 in game 3",
        "対局１：Ｃ＠ｅ３\nゲーム3 Ud1-d3",
        "game 1: C@e3, game 3: Ud1-d3",
        "対局1はC@e3、対局3はUd1-d3でお願いします",
        "== EVOQ! game 1: Ada vs Bo ==\nC@e3\n\nEVOQ! 対局3：Ada 対 Bo\nUd1-d3",
        "game 1: I evoke a Cerberus on e3\ngame 3: unicorn from d1 to d3",
    ],
)
@pytest.mark.sqlite_only
def test_one_reply_moves_in_several_games_and_gets_one_receipt(club, digest, typed):
    mails = club.reply(digest, typed)
    assert [club.turns(number) for number in (1, 2, 3)] == [["C@e3"], [], ["Ud1-d3"]]
    assert (kinds(mails), numbers(mails[0])) == (["receipt", "turn", "turn"], [1, 3])


def test_a_digest_serves_each_game_once(club, digest):
    _, bo = club.reply(digest, "game 1: C@e3")
    club.reply(bo, "C@e7")
    mails = to_ada(club.reply(digest, "game 1: Ud1-d3\ngame 2: Ud1-d2"))
    assert (club.turns(1), club.turns(2), kinds(mails)) == (
        ["C@e3", "C@e7"],
        ["Ud1-d2"],
        ["refused", "receipt"],
    )


@pytest.mark.sqlite_only
def test_a_bad_turn_holds_up_no_other_and_its_refusal_takes_a_better_one(club, digest):
    refused, _ = to_ada(club.reply(digest, "game 1: Ud1-d8\ngame 2: C@e3"))
    assert (refused.kind, refused.headers["X-PBEM-Game"], club.turns(2)) == ("refused", "1", ["C@e3"])
    club.reply(refused, "Ud1-d3")
    assert club.turns(1) == ["Ud1-d3"]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "typed",
    [
        "C@e3",
        "resign",
        "1. C@e3\n2. Ud1-d3",
        "game 1: C@e3\ngame 2: C@e3\nWait, don't play these yet.",
        "Would these be legal?\n\ngame 1: C@e3\ngame 2: C@e3",
        "game 1: C@e3\ngame 1: Ud1-d3",
        "game 1: C@e3\nUd1-d3",
        "game 1: C@e3\ngame 2: resign\nOops, wrong game, that should be game 3",
        "game 2: resign\nSorry, I meant game 3",
        "game 2: resign\ngame 3 I mean, not 2",
        "game 2: C@e3\nSorry, C@e3 was for game 3",
        "game 2: C@e3\nすみません、対局3の間違いです",
        "game 1: C@e3\nsay Good luck!\n2. Sf1-f3",
        "game 1: C@e3\nsay Good luck!\nSf1-f3 in game 2",
        "game 2: resign\ngame 3, rather",
        "game 2: resign\ngame 3: this one",
        "game 9: resign",
        "",
    ],
)
def test_what_is_not_clear_changes_no_game(club, digest, typed):
    before = club.state()
    mails = club.reply(digest, typed)
    assert (club.state(), set(kinds(mails)) - {"refused", "confirm"}, bool(mails)) == (before, set(), True)


@pytest.mark.sqlite_only
def test_a_game_that_the_digest_did_not_show_is_asked_about(club, digest):
    club.start()
    confirm, _ = to_ada(club.reply(digest, "game 4: C@e3\ngame 2: C@e3"))
    assert (confirm.kind, club.turns(4), club.turns(2)) == ("confirm", [], ["C@e3"])


@pytest.mark.sqlite_only
def test_words_go_only_to_the_game_that_they_stand_under(club, digest):
    *_, first, second = club.reply(digest, "game 1: C@e3\nsay for the first\ngame 2: C@e3")
    assert ("for the first" in first.text, "for the first" in second.text) == (True, False)


@pytest.mark.sqlite_only
def test_a_digest_with_one_board_needs_no_number(club):
    club.start()
    club.command(ADA, "digest on")
    club.reply(club.after(days=1)[0], "C@e3")
    assert club.turns() == ["C@e3"]


def test_each_board_has_a_link_for_its_game_alone_until_links_are_off(club, digest):
    links = re.findall(r"/games/(\d)/move\S+\.(p\S+)", digest.text)

    def found():
        with club.database.read() as db:
            return [(each := tokens.find_link(db, token)) and each[1].game_id for _, token in links]

    assert found() == [int(number) for number, _ in links] == [2, 3, 1]
    club.reply(digest, "links off")
    assert ".p" not in "".join(re.findall(r"/move\S+", club.after(days=1)[0].text))
    club.reply(digest, "links on")
    assert found() == [None] * 3


def test_the_reminders_of_many_games_come_together(club):
    games_against_bo(club, *["7d+2d/14d"] * 6, apart={"hours": 3})
    first, last = hourly(club, 6 * 24)
    assert (kinds([first, last]), numbers(first), numbers(last)) == (
        ["reminder"] * 2,
        *[[1, 2, 3, 4, 5, 6]] * 2,
    )
    club.reply(last, "game 1: C@e3\ngame 6: C@e3")
    assert club.turns(1) == club.turns(6) == ["C@e3"]


@pytest.mark.sqlite_only
def test_a_turn_that_has_only_begun_keeps_its_own_reminder(club):
    games_against_bo(club, "7d+2d/14d")
    club.after(days=3, hours=23)
    games_against_bo(club, "2d+1d/2d")
    assert [mail.headers["X-PBEM-Game"] for mail in hourly(club, 25)] == ["1", "2"]


def test_no_clock_runs_while_the_mail_for_several_games_is_with_us(club):
    games_against_bo(club, "2d+1d/2d", "2d+1d/2d")
    club.relay_fault = lambda to: to in ADA and DeliveryError("451 later", Blame.THIS_MAIL)
    club.after(days=1, minutes=1)
    assert club.after(days=1, hours=22) == []
    club.relay_fault = None
    assert kinds(hourly(club, 23)) == ["reminder"]
    assert kinds(hourly(club, 3)) == ["finished"] * 2


def test_games_that_ran_out_go_on_if_their_gathered_reminder_bounces(club):
    games_against_bo(club, "2d+1d/2d", "2d+1d/2d")
    (reminder,) = club.after(days=1, minutes=1)
    club.after(days=3)
    assert not club.game(1).is_running
    club.deliver(bounce(reminder, "5.7.1", "550 5.7.1 blocked by a list"), envelope_sender="")
    assert [club.game(number).is_running for number in (1, 2)] == [True, True]


@pytest.mark.sqlite_only
def test_games_lists_the_nearest_deadline_first_and_sends_them_in_that_order(club):
    games_against_bo(club, "none", "9d+1d/9d", "5d+1d/9d")
    club.start("evoq black clock 1d+1d/1d")
    mails = club.command(ADA, "games")
    listed = next(mail for mail in mails if mail.kind == "info")
    assert re.findall(r"^Game (\d):", listed.text, re.MULTILINE) == ["3", "2", "1", "4"]
    assert [mail.headers["X-PBEM-Game"] for mail in mails if mail.kind == "turn"] == ["3", "2", "1"]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("gap", [" ", "\nC@e3\n"])
@pytest.mark.parametrize(
    "words", ["Thanks for game 2", "You are my #2 rival", "Bye, game 2: resign", "対局2のときはありがとう"]
)
def test_words_that_mention_another_game_stay_with_their_own(club, digest, words, gap):
    _, bo = club.reply(digest, f"game 1:{gap}say {words}")
    assert (bo.headers["X-PBEM-Game"], words in bo.text) == ("1", True)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("typed", ["game 2: Ud1-d3 (same idea as in game 1)", "2局目はUd1-d3", "G2: Ud1-d3"])
def test_a_yes_plays_in_the_game_that_the_line_starts_with(club, digest, typed):
    (asked,) = club.reply(digest, typed)
    club.reply(asked, "yes")
    assert (club.turns(1), club.turns(2)) == ([], ["Ud1-d3"])


@pytest.mark.sqlite_only
def test_while_a_turn_is_held_the_last_mail_serves_for_all_that_needs_no_board(club, digest):
    receipt, bo = club.reply(digest, "game 1: C@e3")
    assert to_ada(club.reply(bo, "C@e7")) == []
    assert kinds(club.reply(receipt, "Ud1-d3")) == kinds(club.reply(receipt, "resign")) == ["refused"]
    assert "Thanks" in club.reply(receipt, "say Thanks")[-1].text
    club.reply(receipt, "vacation 5")
    assert len(club.rows("pauses")) == 1


@pytest.mark.sqlite_only
def test_a_reply_needs_no_number_where_only_one_game_calls_for_it(club, digest):
    _, first, _ = club.reply(digest, "game 1: C@e3\ngame 2: C@e3")
    club.reply(first, "draw")
    (digest,) = to_ada(club.after(days=1))
    assert (numbers(digest), kinds(club.reply(digest, "resign"))) == ([3, 1], ["refused"])
    club.reply(digest, "Ud1-d3")
    (asked,) = club.reply(digest, "accept")
    club.reply(asked, "yes")
    assert (club.turns(3), club.game(1).result) == (["Ud1-d3"], "1/2-1/2")


@pytest.mark.sqlite_only
def test_an_offer_that_has_been_declined_is_no_news(club, digest):
    _, bo = club.reply(digest, "game 1: C@e3")
    club.reply(bo, "C@e7\ndraw")
    (board,) = club.reply(digest, "status 1")
    club.reply(board, "Ud1-d3")
    assert "offers a draw" not in to_ada(club.after(days=1))[0].text


def test_the_digest_comes_at_the_chosen_hour_in_the_players_zone(club):
    ada, _ = club.start("evoq white clock none")
    (answer,) = club.reply(ada, "digest at 19:30\ntimezone New York")
    assert "each day at 19:30" in answer.text
    club.reply(ada, "digest off")
    club.reply(ada, "digest on")
    sent_at = [
        f"{club.now:%d %H}" for _ in range(9 * 24) for mail in club.after(hours=1) if mail.kind == "digest"
    ]
    assert (sent_at[0], sent_at[-1], len(sent_at)) == ("02 01", "10 00", 9)  # summer time begins on the 8th


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("digest at 19:00", "act digest at 19:00"),
        ("digest on at 7pm", "act digest at 19:00"),
        ("Digest 0:05", "act digest at 00:05"),
        ("digest at 12 am", "act digest at 00:00"),
        ("digest at 25:00", "refuse"),
        ("digest at noon", "refuse"),
        ("Could you send my digest at 7 in the evening?", "ask digest at 19:00"),
        ("Please send the daily digest at 18:30", "ask digest at 18:30"),
        ("The digest showed game 12 at 7pm", "nothing"),
        ("まとめメールは19時にお願いします", "ask digest at 19:00"),
        ("ダイジェストを夜8時半にしてください", "ask digest at 20:30"),
    ],
)
def test_the_hour_is_read_exactly_or_in_words(text, expected):
    finder = FEATURE.wish_finder(None, None)
    assert told(read(text, replace(TURN, finders=[finder]))) == expected


def test_after_an_outage_one_digest_comes_with_all_the_news_and_no_time_is_lost(club, digest):
    _, bo = club.reply(digest, "game 1: C@e3")
    club.reply(bo, "C@e7\nsay Before the outage")
    club.relay_fault = DeliveryError("421 down", Blame.RELAY)
    for day in range(12):
        club.after(days=1)
        if day == 8:
            club.reply(bo, "say During the outage")
    club.relay_fault = None
    (mail,) = to_ada(club.after(hours=2))
    assert [mail.text.count(words) for words in ("Bo played C@e7", "Before the", "During the")] == [1, 1, 1]
    assert "14 Mar" in mail.headers["Date"]
    club.reply(mail, "game 1: Ud1-d3\ngame 2: C@e3")
    assert (club.turns(1)[-1], club.turns(2)) == ("Ud1-d3", ["C@e3"])
