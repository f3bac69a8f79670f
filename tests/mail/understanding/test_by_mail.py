"""Everyday words through the whole server, where the answered mail decides what they mean."""

import pytest
import sqlalchemy as sa

from pbem.features.tournaments import store
from pbem.play.accounts.players import PLAYERS
from pbem.play.queues.keys import REQUESTS
from tests.support.mailapp import ADA, write
from tests.support.tournaments import ORGANISER, Members, address, to

pytestmark = pytest.mark.sqlite_only


def entered(club, name):
    with club.database.read() as db:
        player = db.execute(PLAYERS.select().filter_by(name=name)).first()
        return bool(player and store.entered_by(db, player))


@pytest.fixture
def members(club):
    members = Members(club, 2)
    members.open(joining=[])
    return members


def invitation(members, who="Ada"):
    return next(
        each for each in members.send(ORGANISER, f"tournament invite 1 {who}") if each.kind == "invite"
    )


@pytest.mark.parametrize(
    ("text", "joins"), [("I'd like to join", True), ("はい", True), ("no thanks", False)]
)
def test_the_answer_to_an_invitation(club, members, text, joins):
    (answer,) = to("Ada", club.reply(invitation(members), text))
    assert (answer.kind, entered(club, "Ada")) == ("info", joins)


def test_a_newcomer_asks_first_and_then_joins(club, members):
    (rules,) = club.reply(invitation(members, "zed@example.com"), "What are the rules?")
    club.reply(rules, "Count me in!", From="Zed <zed@example.com>")
    assert entered(club, "Zed")


def test_thanks_for_news_joins_nobody_and_is_no_fault(club, members):
    invitation(members)
    (table,) = members.send("Ada", "standings 1")
    for text in ("OK", "Sounds good, thanks", "no"):
        (answer,) = club.reply(table, text)
        assert (answer.kind, answer.headers["X-PBEM-Tournament"]) == ("info", "1")
    assert not entered(club, "Ada")
    club.reply(answer, "参加希望です")
    assert entered(club, "Ada")


@pytest.mark.parametrize("text", ["accept", "Please sign me up for the Spring Cup"])
def test_a_new_mail_joins_after_one_yes(club, members, text):
    invitation(members)
    (confirm,) = club.deliver(write(address("Ada"), text))
    assert (confirm.kind, entered(club, "Ada")) == ("confirm", False)
    club.reply(confirm, "Yes, count me in")
    assert entered(club, "Ada")


def test_an_organiser_starts_and_a_player_withdraws_after_a_yes(club, members):
    for name in members.names:
        members.send(name, "join 1")
    (confirm,) = members.send(ORGANISER, "Could you start the tournament?")
    assert "tournament start 1" in confirm.text
    board = next(each for each in to("Ada", club.reply(confirm, "yes")) if each.headers["X-PBEM-Game"])
    (confirm,) = club.reply(board, "Sorry, I have to drop out")
    assert ("leave 1" in confirm.text, club.game().is_running) == (True, True)
    club.reply(confirm, "Yes, I want to drop out")
    assert not entered(club, "Ada")


def test_another_game_after_one_is_over(club):
    finished, _ = club.reply(club.start()[0], "resign")
    assert "invite" in [each.kind for each in club.reply(finished, "Well played! Another game?")]


def test_giving_up_a_puzzle_shows_its_solution(club):
    (puzzle,) = club.command(ADA, "Send me a puzzle, please")
    (exact,), (worded,) = club.reply(puzzle, "resign"), club.reply(puzzle, "Too hard. I give up.")
    assert ["The solution" in mail.text for mail in (puzzle, exact, worded)] == [False, True, True]


@pytest.mark.parametrize("is_of_a_release", [False, True])
def test_a_question_on_a_vacation_lasts_as_long_as_the_vacation(club, is_of_a_release):
    club.start("evoq white clock none")
    (confirm,) = club.deliver(write(ADA, "vacation 10"))
    with club.database.write() as db:
        for row in db.execute(REQUESTS.select()).all() if is_of_a_release else ():
            question = {
                name: value for name, value in row.question.items() if name not in ("days", "is_urgent")
            }
            db.execute(sa.update(REQUESTS).filter_by(id=row.id).values(question=question))
    club.wait(days=6)
    assert "refused" not in [each.kind for each in club.reply(confirm, "yes")]


def test_a_request_or_a_refusal_names_its_tournament_in_the_header(club, members):
    def header(text):
        return club.deliver(write(address("Ada"), text))[0].headers["X-PBEM-Tournament"]

    texts = ("join 1", "tournament start 1", "join 7", "tournament new ladder evoq named Next")
    assert list(map(header, texts)) == ["1", "1", None, None]


def test_an_organiser_invites_and_writes_in_everyday_words(club, members):
    members.send("Ada", "join 1")
    (table,) = members.send(ORGANISER, "standings 1")
    (asked,) = club.reply(table, "Please invite zed@example.com")
    assert "invite" in [each.kind for each in club.reply(asked, "yes")]
    (asked,) = club.reply(table, "Tell everyone that we start on Monday.")
    assert "we start on Monday." in to("Ada", club.reply(asked, "yes"))[0].text


def test_start_in_reply_to_an_open_tournament_is_about_that_tournament(club, members):
    for name in ("Ada", "Bo"):
        members.send(name, "join 1")
    (table,) = members.send(ORGANISER, "standings 1")
    (question,) = club.reply(table, "start")
    assert ("Command: tournament start 1" in question.text, "mail again" in question.text) == (True, False)


@pytest.mark.parametrize("text", ["skip", "Next", "次へ"])
def test_skip_in_reply_to_a_lesson_brings_the_next_lesson(club, text):
    (lesson,) = club.command(ADA, "learn vocare")
    assert "lesson 2 of" in club.reply(lesson, text)[0].text


def test_a_word_that_looks_like_a_command_is_not_offered_to_the_opponent(club):
    (answer,) = club.reply(club.start()[0], "agenda")
    assert (answer.kind, "There is no such command" in answer.text) == ("refused", True)


def test_the_hourly_limit_on_answers_counts_only_replies_that_ask_for_nothing_new(club):
    mail, _ = club.start()

    def counted_after(*texts):
        for text in texts:
            club.reply(mail, text)
        return sum(row.quota == "answers" for row in club.rows("tallies"))

    before = counted_after()
    assert (counted_after("moves", "help", "moves"), counted_after("moves")) == (before, before + 1)
