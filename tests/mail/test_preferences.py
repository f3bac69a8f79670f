"""Each reader's language and time zone, and `rematch`."""

import re

import pytest

from pbem.mail.understanding.lexicon import language_of
from pbem.play.accounts import zones
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, CY, reply, write

JST = "Sun, 1 Mar 2026 21:00:00 +0900"


def language(mail):
    return re.search(r'<html lang="(\w+)"', mail.html)[1]


def test_each_player_of_a_game_reads_their_own_language(club):
    ada, _ = club.start()
    (answer,) = club.reply(ada, "language ja")
    assert (language(answer), answer.fen) == ("ja", ada.fen)
    ada, bo = club.reply(answer, "C@e3")
    assert (language(ada), language(bo), bo.text.splitlines()[0]) == ("ja", "en", "Your move against Ada")
    assert not ada.text.splitlines()[0].isascii()
    assert ("/games/1?lang=ja" in ada.text, "lang=" in bo.text) == (True, False)
    assert language(club.reply(ada, "language English")[0]) == "en"


@pytest.mark.sqlite_only
@pytest.mark.parametrize("typed", ["language 日本語", "Language Japanese", "language ja-JP", "language jp"])
def test_a_language_has_several_names(club, typed):
    assert language(club.reply(club.start()[0], typed)[0]) == "ja"


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("language klingon", '"language en" or "language ja"'),
        ("timezone Asia/Tokio", '"timezone Asia/Tokyo"'),
        ("timezone ../../etc/passwd", "Name a time zone"),
        ("timezone Estern", '"timezone America/New_York"'),
        ("timezone IST", '"timezone Asia/Kolkata"'),
        ("timezone", "Name a time zone"),
        ("digest maybe", '"digest on" or "digest off"'),
    ],
)
def test_a_wrong_preference_is_refused_with_what_would_do(club, typed, advice):
    (refused,) = club.reply(club.start()[0], typed)
    assert (refused.kind, advice in refused.text) == ("refused", True)


def test_a_first_mail_in_japanese_chooses_it_for_the_writer_and_for_their_invitations(club):
    (confirm,) = club.deliver(write(ADA, "challenge bo@example.net evoq white\n\nよろしくお願いします"))
    sent, invitation = club.reply(confirm, "yes")
    assert list(map(language, (confirm, sent, invitation))) == ["ja"] * 3
    assert 'Ada invites you to a board game. To read this in English, reply "language en".' in invitation.text
    assert list(map(language, club.reply(invitation, "accept"))) == ["ja", "ja"]


@pytest.mark.sqlite_only
def test_an_invitation_can_be_read_in_the_other_language_before_it_is_answered(club):
    invitation = club.invite()
    assert re.search(r"[ぁ-ん].*language ja", invitation.text)
    (again,) = club.reply(invitation, "language ja")
    assert (language(again), len(club.rows("players"))) == ("ja", 1)
    assert list(map(language, club.reply(again, "accept"))) == ["en", "ja"]


@pytest.mark.sqlite_only
def test_a_later_word_in_japanese_changes_nobodys_language(club):
    ada, _ = club.start()
    club.deliver(write(ADA, "こんにちは、元気ですか"))
    assert list(map(language, club.reply(ada, "C@e3\nsay ありがとうございます"))) == ["en", "en"]


@pytest.mark.sqlite_only
def test_on_a_japanese_server_only_english_prose_gets_english(new_club):
    club = new_club(PBEM_LANGUAGE="ja")
    assert language(club.deliver(write(ADA, "challenge bot evoq"))[0]) == "ja"
    assert language(club.deliver(write(CY, "Hello, what is this?"))[0]) == "en"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("ﾖﾛｼｸ", "ja"),
        ("Bo と対局したいです", "ja"),
        ("Hello, I would like to play the bot. ありがとう", "en"),
        ("challenge bot evoq\n山田太郎", None),
        ("Hi,\nchallenge bot evoq\nBest regards,\nジョン・スミス / John Smith", "en"),
        ("help ¯\\_(ツ)_/¯", None),
        ("対局希望", "ja"),
        ("Ud1-d3", None),
    ],
)
def test_what_language_a_mail_shows(text, code):
    assert language_of(text.split("\n")) == code


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("zone", "deadline"),
    [
        ("Asia/Tokyo", "Sun, Mar 8, 2026 at 21:00 JST"),
        ("new york", "Sun, Mar 8, 2026 at 08:00 EDT"),  # summer time begins that morning
        ("EST", "Sun, Mar 8, 2026 at 08:00 EDT"),
        ("pacific/auckland", "Mon, Mar 9, 2026 at 01:00 NZDT"),
        ("Asia/Dubai", "Sun, Mar 8, 2026 at 16:00 UTC+4"),
        ("UTC+5:30", "Sun, Mar 8, 2026 at 17:30 UTC+5:30"),
        ("GMT-10", "Sun, Mar 8, 2026 at 02:00 UTC-10"),
    ],
)
def test_a_deadline_is_in_the_chosen_zone_with_how_long_that_is(club, zone, deadline):
    (answer,) = club.reply(club.start()[0], f"timezone {zone}", Date=JST)
    assert f"The deadline is {deadline}, in 7 days." in answer.text


@pytest.mark.parametrize(
    ("zone", "names"),
    [
        ("America/New_York", "EST, edt, ET, Eastern, Eastern Time, Eastern Standard Time, 米国東部時間"),
        ("America/Chicago", "CST, Central"),
        ("America/Denver", "MST, Mountain time"),
        ("America/Los_Angeles", "PST, PT, Pacific"),
        ("Europe/London", "BST, British Summer Time"),
        ("Europe/Warsaw", "CEST, Central European Time"),
        ("Europe/Moscow", "MSK, Moscow time"),
        ("Australia/Sydney", "AEST, Australian Eastern"),
        ("Asia/Tokyo", "JST, 日本時間, 日本標準時"),
        ("Asia/Seoul", "KST"),
        ("Pacific/Easter", "Easter"),
        ("UTC", "utc"),
    ],
)
def test_a_zone_has_its_everyday_names(zone, names):
    assert {zones.read(name) for name in names.split(", ")} == {zone}


def test_the_zone_is_at_first_that_of_the_players_mail(club):
    ada, bo = club.reply(club.invite("evoq black"), "accept", Date=JST)
    assert "at 21:00 UTC+9, in 7 days" in bo.text
    ada, bo = club.reply(bo, "C@e3", Date="Sun, 1 Mar 2026 12:00:00 +0000")
    assert " UTC, in 7 days" in ada.text
    assert " UTC+9, in " in club.reply(ada, "C@e7", Date="Sun, 99 Mar 2026 12:00:00 +9999")[1].text


@pytest.mark.sqlite_only
def test_a_second_address_keeps_the_language_and_the_zone(club):
    (confirm,) = club.deliver(write(ADA, "challenge bot evoq white\n\nお願いします", Date=JST))
    (turn,) = club.reply(confirm, "yes")
    _, asked = club.reply(club.reply(turn, "address add ada@work.example")[0], "yes")
    (added,) = club.reply(asked, "yes")
    (status,) = club.reply(added, "status 1")
    assert (language(asked), language(status), "UTC+9" in status.text) == ("ja", "ja", True)


def finished(club, terms):
    first = next(mail for mail in club.start(terms) if mail.kind == "turn")
    club.pbem("game", "decide", 1, "1-0")
    assert first.kind == "turn"
    return club.run()


@pytest.mark.parametrize(
    "terms",
    [
        "evoq white",
        "vocare black size 10 clock 3d+1d/5d soft unrated",
        "evoq white from 5/6/7/U6s/1E5e1/S6u/7/6/5 b C - - 4",
    ],
)
def test_a_rematch_has_the_same_terms_with_the_colours_swapped(club, terms):
    ada, _ = finished(club, terms)
    _, invitation = club.reply(ada, "rematch")
    assert invitation.kind == "invite"
    club.reply(invitation, "accept")
    first, second = club.game(1), club.game(2)
    assert (second.white, second.black) == (first.black, first.white)
    for game in (first, second):
        assert (game.clock, game.is_soft, game.white_rating is None) == (
            first.clock,
            first.is_soft,
            first.white_rating is None,
        )
        assert (game.start_fen.split()[0], bool(game.dice)) == (first.start_fen.split()[0], bool(first.dice))


@pytest.mark.sqlite_only
def test_a_rematch_is_offered_once_and_the_same_word_accepts_it(club):
    ada, _ = finished(club, "evoq white")
    _, invitation = club.reply(ada, "rematch")
    assert (invitation.text.splitlines()[0], kinds(club.reply(ada, "rematch"))) == (
        "Ada asks for a rematch at EVOQ!",
        ["info"],
    )
    assert not club.verbs_in(reply(invitation, invitation.text.splitlines()[0], quote=False))
    assert kinds(club.reply(invitation, "rematch")) == ["receipt", "turn"]


def test_if_both_ask_for_a_rematch_one_game_starts(club):
    ada, bo = finished(club, "evoq white")
    club.reply(ada, "rematch")
    assert kinds(club.reply(bo, "rematch")) == ["receipt", "turn"]
    assert (club.game(2).white.name, [row.status for row in club.rows("invitations")]) == (
        "Bo",
        ["accepted"] * 2,
    )


@pytest.mark.sqlite_only
def test_a_rematch_with_the_bot_starts_at_once_and_at_its_level(club):
    (turn,) = club.command(ADA, "challenge bot evoq white level 1")
    assert "still going on" in club.reply(turn, "rematch")[0].text
    club.reply(club.reply(turn, "resign")[0], "rematch")
    assert (club.game(2).white.name, club.game(2).level) == ("bot", 1)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("words", ["block Ada", "delete account"])
def test_a_rematch_does_not_reach_someone_who_takes_no_challenge(club, words):
    ada, _ = finished(club, "evoq white")
    club.command(BO, words)
    (refused,) = club.reply(ada, "rematch")
    assert "cannot be invited" in refused.text


@pytest.mark.sqlite_only
def test_a_game_is_named_in_japanese_as_our_mail_names_it(new_club):
    club = new_club(PBEM_LANGUAGE="ja")
    (first, _), (second, _) = club.start(), club.start()
    for text in ("対局2の手です。\nC@e3", "対局2：C@e3"):
        (asked,) = club.reply(first, text)
        assert (asked.kind, club.turns(1), club.turns(2)) == ("confirm", [], [])
    (asked,) = club.deliver(write(ADA, "C@e3", Subject=f"Re: {second.message['Subject']}"))
    club.reply(asked, "はい")
    assert (club.turns(1), club.turns(2)) == ([], ["C@e3"])


@pytest.mark.sqlite_only
def test_a_copy_of_the_japanese_reference_line_holds_up_no_turn(new_club):
    club = new_club(PBEM_LANGUAGE="ja")
    ada, _ = club.start()
    reference = next(line for line in ada.text.splitlines() if line.startswith("照合キー"))
    club.deliver(write(ADA, f"C@e3\n{reference}"))
    assert club.turns() == ["C@e3"]
