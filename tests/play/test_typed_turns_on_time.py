"""A turn that was typed in notation, and only waits for a yes, is played in place of a loss on time."""

import pytest

from pbem.play.queues.keys import REQUESTS
from tests.support.club import kinds
from tests.support.mailapp import ADA, reply, write
from tests.support.tournaments import Members, to

DAY = 86400
OPENING = ["C@e3", "C@e7"]
WHY = "we played the turn that you had typed"


def under_way(club, options=""):
    """Both have moved, and by default Ada has 9 days."""
    return club.play(club.start(f"evoq white {options}"), *OPENING)


def asked(club, mail, text="Ud1-d3?", **changes):
    """The question that a reply gets, with any changes made to its stored request."""
    (question,) = club.reply(mail, text)
    assert question.kind == "confirm"
    request = club.rows("requests")[-1]
    marked = request.question | changes
    with club.database.write() as db:
        db.execute(REQUESTS.update().filter_by(id=request.id).values(question=marked))
    return question


def test_the_turn_is_played_and_only_its_writer_is_told_why(club):
    asked(club, under_way(club)[0])
    club.after(days=8, hours=23)
    assert club.turns() == OPENING
    ada, bo = club.after(hours=2)
    assert (kinds([ada, bo]), club.turns()) == (["receipt", "turn"], [*OPENING, "Ud1-d3"])
    assert WHY in " ".join(ada.text.split()) and "You played Ud1-d3." in " ".join(ada.text.split())
    assert "Ada played Ud1-d3." in bo.text and "question" not in bo.text
    assert kinds(club.reply(bo, "Sd8-d7")) == ["turn", "receipt"]


def test_the_clocks_are_as_after_a_turn_at_the_last_moment(club):
    asked(club, under_way(club)[0])
    club.after(days=10)
    game = club.game()
    assert (game.white_seconds, game.black_seconds) == (2 * DAY, pytest.approx(9 * DAY, abs=9))
    club.after(days=8, hours=23)
    assert club.game().is_running
    assert kinds(club.after(hours=2)) == ["finished", "finished"]
    assert club.game().result == "1-0"


def test_the_question_saves_only_its_own_turn(club):
    asked(club, under_way(club)[0])
    club.reply(club.after(days=10)[1], "Sd8-d7")
    club.after(days=3)
    assert (club.game().result, len(club.turns())) == ("0-1", 4)


@pytest.mark.parametrize("options", ["", "soft", "clock none"])
def test_a_first_turn_is_played_in_place_of_cancelling(club, options):
    asked(club, club.start(f"evoq white {options}")[0])
    club.after(weeks=5, hours=1)
    assert (club.game().is_running, club.turns()) == (True, ["Ud1-d3"])


def test_on_a_soft_clock_the_turn_meets_the_claim(club):
    asked(club, under_way(club, "soft")[0])
    _, may_claim = club.after(days=10)
    assert club.turns() == OPENING
    ada, bo = club.reply(may_claim, "claim")
    assert (kinds([ada, bo]), club.turns()[-1]) == (["receipt", "turn"], "Ud1-d3")
    assert "Your claim does not count: your opponent" in " ".join(bo.text.split())


def test_in_a_tournament(club):
    members = Members(club, 2)
    mails = members.start()
    game = members.running()[0]
    asked(club, next(mail for mail in to(game.to_move.name, mails) if mail.kind == "turn"))
    club.after(days=7, hours=1)
    assert (club.game(game.id).is_running, club.turns(game.id)) == (True, ["Ud1-d3"])


def test_the_opponents_conditional_line_answers_it(club):
    ada, bo = under_way(club)
    club.reply(bo, "if Ud1-d3 then Sd8-d7")
    asked(club, ada)
    assert kinds(club.after(days=10)) == ["turn", "receipt"]
    assert club.turns()[2:] == ["Ud1-d3", "Sd8-d7"]


def test_nothing_but_the_turn_is_carried_out(club):
    asked(club, under_way(club)[0], "Ud1-d3?\ndraw\nsay Zebra")
    assert len(club.rows("requests")[-1].readings[0]) == 3
    _, bo = club.after(days=10)
    assert (club.turns()[-1], club.game().offer, "Zebra" in bo.text) == ("Ud1-d3", None, False)


@pytest.mark.parametrize("late", ["yes", "no", "Sf1-f4"])
def test_an_answer_after_the_deadline_changes_nothing(club, late):
    question = asked(club, under_way(club)[0])
    club.wait(days=10)
    club.deliver(reply(question, late))
    assert (club.game().is_running, club.turns()) == (True, [*OPENING, "Ud1-d3"])


def test_a_no_that_came_in_time_counts_however_late_it_is_handled(club):
    club.store(reply(asked(club, under_way(club)[0]), "no"))
    club.wait(days=10)
    while club.timers.run_next():
        pass
    club.run()
    club.after(days=10)
    assert (club.game().result, club.turns()) == ("0-1", OPENING)


@pytest.mark.parametrize(
    "changes",
    [
        {"is_typed_turn": False},
        {"options": [{"commands": [f"move {turn}"], "turn": turn} for turn in ("Ud1-d3", "Ud1-d2")]},
        {"options": [{"commands": ["resign"]}]},
        {"options": [{"commands": ["move C@e5"], "turn": "C@e5"}]},
    ],
    ids=["in words", "two readings", "no turn", "illegal"],
)
def test_any_other_question_leaves_the_loss(club, changes):
    asked(club, under_way(club)[0], **changes)
    club.after(days=10)
    assert (club.game().result, club.turns()) == ("0-1", OPENING)


def test_a_later_question_takes_its_place(club):
    ada, _ = under_way(club)
    asked(club, ada)
    asked(club, ada, "I might move my siren to f4", is_typed_turn=False)
    club.after(days=10)
    assert (club.game().result, club.turns()) == ("0-1", OPENING)


@pytest.mark.parametrize("forged", ["Sf1-f2", "resign", "game 1: draw"])
def test_a_question_that_a_mail_without_a_key_caused_does_not_take_its_place(club, forged):
    asked(club, under_way(club)[0])
    assert kinds(club.deliver(write(ADA, forged))) == ["confirm"]
    club.after(days=10)
    assert (club.game().is_running, club.turns()) == (True, [*OPENING, "Ud1-d3"])


def test_a_question_lapses_when_the_game_changes_though_its_position_comes_back(club):
    ada, bo = under_way(club)
    asked(club, ada)
    club.play(club.reply(club.reply(bo, "undo")[0], "accept"), "C@e7")
    club.after(days=10)
    assert (club.game().result, club.turns()) == ("0-1", OPENING)
