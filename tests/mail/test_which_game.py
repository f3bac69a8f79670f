"""A reply acts only on the game that its mail showed, and any command can name its game."""

import pytest

from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, CY, write


@pytest.fixture
def two_games(club):
    """Ada's newest mail of game 1, where she is to move, and Bo's of game 2, where he is."""
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    _, bo = club.play(club.start(), "C@e3", "C@e7", "Ud1-d3")
    return ada, bo


def test_the_answer_to_a_new_game_is_that_games_mail(club, two_games):
    (begun,) = club.reply(two_games[0], "challenge bot evoq white")
    assert (begun.kind, begun.headers["Subject"]) == ("turn", "EVOQ! game 3: Ada vs bot")
    club.reply(begun, "resign")
    assert [club.game(number).is_running for number in (1, 2, 3)] == [True, True, False]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "text",
    [
        "games",
        "name Zed",
        "receipts off",
        "export",
        "seek vocare",
        "challenge cy@example.org evoq",
        "block bo",
        "start",
        "help",
        "rules",
        "moves",
        "vacation 2",
    ],
)
def test_a_turn_is_played_only_in_reply_to_a_mail_that_shows_its_game(club, two_games, text):
    answer = [mail for mail in club.reply(two_games[0], text) if mail.to == "ada@example.com"][-1]
    club.reply(answer, "Ud1-d3")
    assert answer.headers["Subject"]
    assert (
        (len(club.turns()) == 3)
        == (answer.fen is not None)
        == (text in ("help", "rules", "moves", "vacation 2"))
    )


@pytest.mark.parametrize("text", ["status 2", "Status game #2", "game 2: status", "Game 2\nstatus"])
def test_a_lost_mail_comes_back_and_its_offer_can_be_answered(club, two_games, text):
    club.reply(two_games[1], "draw")
    (status,) = club.reply(two_games[0], text)
    assert (status.kind, status.headers["X-PBEM-Game"]) == ("receipt", "2")
    club.reply(status, "accept")
    assert (club.game(1).result, club.game(2).result) == ("*", "1/2-1/2")


def test_status_of_several_games_and_of_a_strangers(club, two_games):
    assert sorted(mail.headers["X-PBEM-Game"] for mail in club.command(ADA, "status 1\nstatus 2")) == [
        "1",
        "2",
    ]
    assert "do not play in game 1" in club.deliver(write(CY, "status 1"))[0].text
    assert "no game 9" in club.reply(two_games[0], "status 9")[0].text


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    "text", ["resign 2", "resign game 2", "game 2: resign", "#2 resign", "resign in game 2"]
)
def test_a_command_for_a_game_that_was_not_shown_is_asked_first(club, two_games, text):
    (confirm,) = club.reply(two_games[0], text)
    assert (confirm.kind, "EVOQ! game 2" in confirm.text, club.game(2).is_running) == ("confirm", True, True)
    club.reply(confirm, "yes")
    assert [club.game(number).is_running for number in (1, 2)] == [True, False]


def test_naming_the_game_that_was_shown_acts_at_once(club, two_games):
    _, bo = club.reply(two_games[0], "game 1: Ud1-d3\ngame 1: say ゲーム 2\n\ndraw 1")
    assert (club.turns()[-1], club.game().offer, 'says: "ゲーム 2"' in bo.text) == ("Ud1-d3", "draw", True)


@pytest.mark.parametrize("text", ["accept 2", "accept"])
def test_an_offer_is_shown_before_it_is_accepted_by_number(club, two_games, text):
    club.reply(two_games[1], "draw")
    (confirm,) = club.deliver(write(ADA, text))
    assert "Bo offers a draw." in confirm.text
    assert kinds(club.reply(confirm, "yes")) == ["finished"] * 2


@pytest.mark.sqlite_only
@pytest.mark.parametrize("text", ["game 2: Sd1-d3", "game 2: resgin", "Ud1-d3\nresign 2", "game 9: C@e5"])
def test_a_better_try_for_another_game_does_not_land_in_this_one(club, two_games, text):
    before = club.state()
    (answer,) = club.reply(two_games[0], text)
    club.reply(answer, "Ud1-d3")
    assert club.state() == before


def test_news_goes_to_the_address_that_confirmed_a_command(club, two_games):
    _, at_new = club.reply(club.reply(two_games[0], "address add ada@work.example")[0], "yes")
    club.reply(at_new, "yes")
    club.command(ADA, "receipts on")
    assert [mail.to for mail in club.reply(two_games[1], "Sd8-d6")] == ["ada@example.com", "bo@example.net"]
    club.command("ada@work.example", "receipts on")
    assert club.command(BO, "game 1: say hi")[0].to == "ada@work.example"


@pytest.mark.sqlite_only
def test_a_new_mail_asks_for_a_rematch_of_the_game_that_ended_last(club):
    first = club.play(club.start(), "C@e3", "C@e7")
    club.start("vocare")
    club.reply(first[0], "resign")
    invitation = next(mail for mail in club.command(ADA, "rematch") if mail.kind == "invite")
    assert "EVOQ!" in invitation.message["Subject"]
