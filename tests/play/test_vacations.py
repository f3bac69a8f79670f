"""Vacations that are booked ahead. The clock starts on Sunday, 1 March 2026, at noon in UTC."""

from datetime import UTC, datetime, timedelta

import pytest

from pbem.play import uptime
from pbem.play.notices.game_status import GameStatus
from tests.support.club import kinds
from tests.support.mailapp import ADA, write


def under_way(club):
    """Returns Ada's and Bo's mails of a game in which Ada is to move, with 9 days on her clock."""
    return club.play(club.start(), "C@e3", "C@e7")


def deadline(club):
    with club.database.read() as db:
        return GameStatus(db, club.game(), club.now).summary(None).clock.deadline


def vacations(club):
    rows = (row for row in club.rows("pauses") if row.cause == "vacation" and row.started_at < row.ended_at)
    return [(f"{row.started_at:%m-%d %H}", f"{row.ended_at:%m-%d %H}") for row in rows]


def test_only_the_booked_days_are_charged_and_stop_the_clock(club):
    ada, _ = under_way(club)
    before = deadline(club)
    answer, bo = club.reply(ada, "timezone Tokyo\nvacation 2026-03-05 to 2026-03-15")
    assert "from Thu, Mar 5, 2026 at 00:00 JST to Sun, Mar 15, 2026 at 23:59 JST" in answer.text
    assert "takes 11 days, and leaves you 19 days for 2026" in answer.text
    assert "as the clock will stop for a vacation before then" in answer.text
    assert "Ada will be on vacation from Wed, Mar 4, 2026 at 15:00 UTC" in bo.text
    assert deadline(club) == before + timedelta(days=11)
    assert club.after(days=16) == []
    assert kinds(club.after(days=1, minutes=5)) == ["reminder"]
    assert kinds(club.after(days=3)) == ["finished"] * 2


def test_a_turn_before_the_days_keeps_them_and_one_within_them_ends_them(club):
    ada, _ = under_way(club)
    club.reply(ada, "vacation 2026-03-05 to 2026-03-15")
    mails = club.play([ada], "Ud1-d3", "Sd8-d6")
    assert (vacations(club), "is stopped" in mails[0].text) == ([("03-05 00", "03-16 00")], False)
    club.after(days=5)
    _, bo = club.reply(mails[0], "Ud3-d4")
    assert (vacations(club), "Ada is back" in bo.text) == ([("03-05 00", "03-06 12")], True)


def test_a_booking_is_listed_and_can_be_cancelled_at_no_cost(club):
    ada, _ = under_way(club)
    before = deadline(club)
    club.reply(ada, "vacation 2026-03-05 to 2026-03-25")
    club.after(days=2)
    assert any(
        "Vacation: Thu, Mar 5, 2026 at 00:00 UTC to Wed, Mar 25" in each.text
        for each in club.reply(ada, "games")
    )
    answer, bo = club.reply(ada, "vacation off")
    assert ("is cancelled" in answer.text, "Ada has cancelled the vacation" in bo.text) == (True, True)
    assert (deadline(club), vacations(club)) == (before, [])
    assert any("this year: 30 days" in each.text for each in club.reply(ada, "games"))
    assert kinds(club.after(days=7, hours=1)) == ["finished"] * 2


def test_bookings_stand_side_by_side_unless_they_overlap(club):
    (answer,) = club.command(ADA, "vacation 2026-04-01 to 2026-04-20")
    assert "Apr 20, 2026 at 23:59 UTC still stands" in club.reply(answer, "vacation 3")[0].text
    assert "takes the place of" in club.reply(answer, "vacation 2026-03-30 to 2026-04-22")[0].text
    assert "still stands" in club.reply(answer, "vacation off")[0].text
    assert vacations(club) == [("03-01 12", "03-01 12"), ("03-30 00", "04-23 00")]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("zone", "dates", "told"),
    [
        ("New York", "2026-10-25 to 2026-11-03", "takes 10 days"),  # one of them has 25 hours
        ("Tokyo", "2027-01-01 to 2027-01-30", "leaves you 0 days for 2027"),  # in UTC it starts in 2026
        ("UTC", "2026-02-20 to 2026-03-02", "takes 2 days"),
    ],
)
def test_days_are_counted_in_the_players_zone(club, zone, dates, told):
    (answer,) = club.command(ADA, f"timezone {zone}\nvacation 1")
    assert told in club.reply(answer, f"vacation {dates}")[0].text


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("dates", "why"),
    [
        ("2026-04-10 to 2026-04-01", "cannot be before its first"),
        ("2026-04-10 to 2026-04-31", "does not exist"),
        ("2026-02-10 to 2026-02-20", "must not be over already"),
        ("2027-04-10 to 2027-04-20", "within a year"),
        ("0001-01-01 to 9999-12-31", "within a year"),
        ("2026-04-01 to 2026-05-01", "30 days of this year's 30 days"),
        ("2027-01-01 to 2027-01-31", "of vacation for 2027 left"),
    ],
)
def test_dates_that_cannot_be_booked_are_refused_and_the_earlier_booking_stays(club, dates, why):
    (answer,) = club.command(ADA, "vacation 2026-04-05 to 2026-04-06")
    assert why in club.reply(answer, f"vacation {dates}")[0].text
    assert vacations(club) == [("04-05 00", "04-07 00")]


@pytest.mark.sqlite_only
def test_booking_and_cancelling_cannot_flood_an_opponent(club):
    ada, _ = under_way(club)
    for _ in range(5):
        club.reply(ada, "vacation 2026-04-05 to 2026-04-06\nvacation off")
    (refused,) = club.reply(ada, "vacation 2026-04-05 to 2026-04-06")
    assert "5 times a day" in refused.text


@pytest.mark.sqlite_only
def test_words_are_asked_about_with_the_writers_own_today_and_a_late_yes_books_the_same_days(club):
    ada, _ = club.start("evoq white clock none")
    club.reply(ada, "timezone Auckland")  # where it is 2 March
    (asked,) = club.reply(ada, "I'm away from the day after tomorrow to the 20th")
    assert "17 days, from Wed, Mar 4, 2026 at 00:00 NZDT to Fri, Mar 20, 2026 at 23:59 NZDT" in asked.text
    club.wait(days=1)
    club.reply(asked, "yes")
    assert vacations(club) == [("03-03 11", "03-20 11")]


@pytest.mark.sqlite_only
def test_a_first_mail_has_the_zone_of_its_date_and_its_question_lasts_until_the_last_day(club):
    (asked,) = club.deliver(write(ADA, "明日から10日まで旅行です", Date="Mon, 2 Mar 2026 01:00:00 +1300"))
    assert "vacation 2026-03-03 to 2026-03-10" in asked.text
    club.wait(days=6)
    club.reply(asked, "yes")
    assert vacations(club) == [("03-07 12", "03-10 11")]


@pytest.mark.sqlite_only
def test_a_clock_that_is_set_back_does_not_start_a_booked_vacation(club):
    club.command(ADA, "vacation 2026-04-05 to 2026-04-20")
    club.wait(hours=1)
    with club.database.write() as db:
        uptime._clamp_timestamps(db, club.now)
    assert [row.started_at for row in club.rows("pauses")] == [datetime(2026, 4, 5, tzinfo=UTC)]
