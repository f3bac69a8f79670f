"""Time comes back in full for faults that we see, and up to a limit for those that a player could cause."""

from datetime import timedelta

import pytest

from pbem.mail.blame import Blame
from pbem.mail.pipeline import screening
from pbem.mail.send.transports import DeliveryError
from pbem.play.clocks import credits
from pbem.play.notices.game_status import GameStatus
from tests.features.reviews.test_reviews import BLANK, run_reviews
from tests.mail.test_delivery import through
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, CY, bounce, reply, write
from tests.support.tournaments import Members

sqlite_only = pytest.mark.sqlite_only
CONTACT, POSTMASTER = "secretary@example.org", "postmaster@example.org"
CLOCK = "clock 2d+1d/3d"
LIMIT_REACHED = "has reached the limit for one game"


def under_way(club, options=CLOCK):
    """Both have moved, and each has 3 days. The limit is 2."""
    return club.play(club.start(f"evoq white {options}"), "C@e3", "C@e7")


def deadline(club, number=1):
    game = club.game(number)
    with club.database.read() as db:
        return GameStatus(db, game, club.now).summary(None).clock.deadline


def days_until_the_end(club, meanwhile=lambda mails: None, most=20):
    """Lets time pass until the first game is over, to the half day. Returns None if it does not end."""
    club.wait(minutes=5)
    for step in range(1, 2 * most):
        meanwhile(club.after(hours=12))
        if not club.game().is_running:
            return step / 2
    return None


def refuse(club, who, words="450 Later"):
    club.relay_fault = lambda to: to in who and DeliveryError(words, Blame.THIS_MAIL)


def bounces(club, mail):
    return club.deliver(bounce(mail, "5.7.1", "blocked"), envelope_sender="")


def told(club, words):
    return sorted({mail.key: mail.to for mail in club.sent if words in " ".join(mail.text.split())}.values())


def given(club):
    game = club.game()
    with club.database.read() as db:
        return [each.cause for each in credits.of_game(db, game) if each.cause not in ("queued", "prompt")]


def test_a_players_own_bounces_give_the_starting_time_and_everyone_is_told_once(new_club):
    club = new_club(PBEM_CONTACT=CONTACT)
    ada, _ = under_way(club)
    assert days_until_the_end(club, lambda _: bounces(club, ada)) == 3 + 2
    assert told(club, LIMIT_REACHED) == ["ada@example.com", "bo@example.net"]
    (alarm,) = (mail for mail in club.sent if mail.to == CONTACT)
    assert "pbem game time 1 Ada DAYS" in alarm.text


@sqlite_only
def test_the_contact_is_told_at_half_and_the_opponent_at_the_limit(new_club):
    club = new_club(PBEM_CONTACT=CONTACT)
    ada, _ = under_way(club)
    refuse(club, BO)
    club.reply(ada, "Ud1-d3")
    heard = [[mail.to for mail in club.after(**wait)] for wait in [{"hours": 23}, {"hours": 1}] * 2]
    assert heard == [[], [CONTACT], [], ["ada@example.com"]]


@sqlite_only
@pytest.mark.parametrize(
    "words", ["450 4.2.0 Later", "550 5.7.1 No", "421 Closing", "550 Daily quota exceeded"]
)
def test_refusing_our_mail_in_any_words_stops_one_clock_up_to_the_limit(club, relay, words):
    ada, bo = under_way(club)
    club.reply(club.invite("evoq white clock 4d+0d/4d", "cy@example.org"), "accept", From=CY)
    others = deadline(club, 2)
    through(club, relay.url)
    relay.refusals["bo@example.net"] = words
    club.reply(ada, "Ud1-d3")
    club.after(seconds=5)
    club.after(days=1)
    club.reply(bo, "status")  # each answer is a new mail to refuse
    club.after(days=1)
    assert deadline(club, 2) == others
    assert days_until_the_end(club, lambda _: club.reply(bo, "status")) == 3


@sqlite_only
def test_the_limit_is_for_all_turns_and_causes_together(club):
    ada, _ = under_way(club)
    club.wait(days=1, hours=12)
    bounces(club, ada)
    club.after(minutes=5)
    _, bo = club.reply(ada, "Ud1-d3")
    refuse(club, ADA)
    club.reply(bo, "Sd8-d6")
    assert days_until_the_end(club) == 3 + 0.5
    assert given(club)[:2] == ["bounced", "refused"]


@sqlite_only
def test_a_call_that_waits_behind_a_bounced_mail_counts_against_the_limit(club):
    ada, _ = under_way(club)
    (listing,) = club.reply(ada, "moves")
    bounces(club, listing)
    assert club.reply(ada, "status") == []
    assert given(club) == ["refused"]


@pytest.mark.parametrize("receipts", ["on", "off"])
def test_a_relay_that_refuses_everyone_in_unclear_words_is_given_back_in_full(club, receipts):
    ada, _ = under_way(club)
    club.reply(ada, f"receipts {receipts}")
    refuse(club, ADA + BO, "554 Rejected")
    club.reply(ada, "Ud1-d3")
    for _ in range(6):
        club.after(days=2)
    club.relay_fault = None
    assert "turn" in kinds(club.after(hours=1))
    assert days_until_the_end(club) == 3


@sqlite_only
def test_against_the_bot_any_other_players_refused_mail_shows_that_it_is_the_relay(club):
    club.command(ADA, f"challenge bot evoq white {CLOCK}")
    (named,) = club.command(BO, "name Bob")
    refuse(club, ADA + BO)
    club.reply(club.sent[1], "status")
    club.reply(named, "games")
    assert days_until_the_end(club, most=6) is None


@sqlite_only
def test_a_second_account_that_refuses_mail_too_does_not_lift_the_limit(club):
    ada, _ = under_way(club)
    (named,) = club.command(CY, "name Cyan")
    refuse(club, BO + CY)
    club.reply(ada, "Ud1-d3")
    assert days_until_the_end(club, lambda _: club.reply(named, "games")) == 3 + 2


@sqlite_only
def test_one_mail_that_the_relay_always_fails_on_holds_up_no_other(club):
    ada, _ = under_way(club)
    club.relay_fault = lambda to: to in BO and DeliveryError("550 quota", Blame.RELAY)
    club.reply(ada, "Ud1-d3")
    assert kinds(club.after(minutes=5)) == ["receipt"]


@sqlite_only
def test_a_recipient_who_is_refused_again_and_again_delays_nobody(club, relay):
    through(club, relay.url)
    relay.refusals["bo@example.net"] = "450 Rate limit"
    club.deliver(write(BO, "help"))
    for _ in range(9):
        club.after(minutes=10)
    club.deliver(write(ADA, "help"))
    assert [row.state for row in club.rows("outbox")] == ["waiting", "sent"]


@sqlite_only
def test_a_vacation_uses_none_of_the_limit(club):
    ada, _ = under_way(club)
    refuse(club, ADA)
    club.reply(ada, "vacation 3")
    assert days_until_the_end(club) == 3 + 2 + 3


def test_a_mail_that_bounced_stays_listed_until_its_reader_moves(club):
    ada, _ = under_way(club)
    bounces(club, ada)
    assert kinds(club.after(hours=1)) == ["turn"]
    listed = club.pbem("mail", "list").output
    assert all(words in listed for words in ("sent again", "ada@example.com", "it bounced: 5.7.1 blocked"))
    club.reply(ada, "Ud1-d3")
    assert "No mail is waiting" in club.pbem("mail", "list").output


@sqlite_only
def test_a_ban_starts_a_clock_that_waited_for_mail(club):
    ada, _ = under_way(club)
    club.store(reply(ada, "Ud1-d3"))
    club.worker.handle_next()
    club.pbem("ban", "Bo")
    assert days_until_the_end(club) == 3


def test_a_past_opponent_who_deletes_their_account_takes_no_time_away(club):
    under_way(club, "clock 9d+0d/9d")
    _, cy = club.reply(club.invite("evoq white", "cy@example.org"), "accept", From=CY)
    _, cy = club.reply(cy, "resign", From=CY)
    club.command(ADA, "digest on")
    refuse(club, ADA)
    club.after(days=1)
    club.after(days=3)
    club.relay_fault = None
    assert "digest" in kinds(club.after(hours=1))
    before = deadline(club)
    assert before > club.now + timedelta(days=7)
    club.reply(club.reply(cy, "delete account", From=CY)[0], "yes", From=CY)
    assert (club.game(2).black.name != "Cy", deadline(club)) == (True, before)


@sqlite_only
def test_erasing_old_mail_takes_no_time_away(club):
    ada, _ = under_way(club, "clock 90d+0d/90d")
    club.wait(days=3)
    bounces(club, ada)
    club.after(hours=1)
    before = deadline(club)
    club.wait(days=31)
    assert (club.worker.erase_old_mail(), club.rows("outbox"), deadline(club)) == (True, [], before)


# The operator's gift


@pytest.mark.parametrize(("who", "days"), [("Ada", 3 + 4), ("bo@example.net", 3)])
def test_the_operator_gives_time_and_both_players_are_told(club, who, days):
    under_way(club)
    assert "has 4 days more in game 1" in club.pbem("game", "time", 1, who, 4).output
    assert ["The operator has added 4 days to" in mail.text for mail in club.run()] == [True, True]
    assert (days_until_the_end(club), given(club)) == (days, ["operator"])
    assert club.game().black_seconds // 86400 >= (6 if who != "Ada" else 2)


@sqlite_only
def test_time_given_on_a_soft_clock_counts_from_now_with_new_reminders(club):
    _, bo = under_way(club, f"{CLOCK} soft")
    club.after(days=30)
    club.pbem("game", "time", 1, "Ada", 2)
    club.run()
    assert "has not run out" in club.reply(bo, "claim")[0].text
    assert kinds(club.after(days=1, minutes=1)) == ["reminder"]
    assert kinds(club.after(days=1)) == ["reminder", "receipt"]


@sqlite_only
@pytest.mark.parametrize(
    ("options", "arguments", "reason"),
    [
        ("clock none", [1, "Ada", 1], "Ada has no clock in game 1"),
        (CLOCK, [1, "Cyan", 1], "Cyan has no clock in game 1"),
        (CLOCK, [1, "Zed", 1], "Zed"),
        (CLOCK, [9, "Ada", 1], "no game 9"),
        (CLOCK, [1, "Ada", 0], "range"),
    ],
)
def test_time_that_cannot_be_given_gets_the_reason(club, options, arguments, reason):
    under_way(club, options)
    club.command(CY, "name Cyan")
    before, result = club.state(), club.pbem("game", "time", *arguments)
    assert (result.exit_code != 0, reason in result.output, club.state()) == (True, True, before)


# Reopening


def lost_on_time(club, thinking_days=0):
    """Ada has lost. Returns the mail that called her to that turn."""
    mails = under_way(club, "clock 3d+0d/3d")
    club.wait(days=thinking_days)
    ada, _ = club.play(mails, "Ud1-d3", "Sd8-d6")
    club.after(days=3, minutes=1)
    assert club.game().result == "0-1"
    return ada


def why_it_stays_lost(club, mail):
    assert (bounces(club, mail), club.game().is_running) == ([], False)
    (failed,) = (row for row in club.rows("outbox") if row.state == "failed")
    assert "stays lost on time" in club.pbem("mail", "list").output
    return failed.note


def test_a_bounce_reopens_a_game_once_for_each_player(club):
    again, _ = bounces(club, lost_on_time(club, thinking_days=2))
    assert (days_until_the_end(club), given(club)) == (1, ["reopened"])
    assert "reopened it before" in why_it_stays_lost(club, again)


@sqlite_only
def test_the_opponent_has_a_reopening_of_their_own(club):
    again, _ = bounces(club, lost_on_time(club))
    _, bo = club.reply(again, "Sf1-f2")
    club.after(days=4)
    assert club.game().result == "1-0"
    assert kinds(bounces(club, bo)) == ["receipt", "turn"]


@sqlite_only
@pytest.mark.parametrize(("days_back", "days_more"), [(1.5, 0.5), (2, None)])
def test_a_reopened_game_gets_only_what_is_left_of_the_limit(club, days_back, days_more):
    ada, _ = under_way(club)
    club.wait(days=days_back)
    bounces(club, ada)
    club.after(minutes=5)
    days_until_the_end(club)
    if days_more:
        bounces(club, ada)
        assert days_until_the_end(club) == days_more
    else:
        assert "all the time" in why_it_stays_lost(club, ada)


def test_no_bounce_reopens_a_game_whose_review_could_be_seen(club):
    ada = lost_on_time(club)
    assert club.site.get("/games/1.pgn?review=yes").status_code == 503
    run_reviews(club, lambda _: BLANK)
    assert "its review is public" in why_it_stays_lost(club, ada)


@sqlite_only
def test_a_bounce_after_a_week_reopens_nothing(club):
    ada = lost_on_time(club)
    club.wait(days=5)
    assert "too late" in why_it_stays_lost(club, ada)


def test_no_bounce_reopens_a_finished_tournament(club):
    members = Members(club, 2)
    (turn,) = (mail for mail in members.start(f"round-robin evoq {CLOCK}") if mail.kind == "turn")
    club.after(days=3)
    assert ("tournament is over" in why_it_stays_lost(club, turn), members.json()["status"]) == (
        True,
        "finished",
    )


@sqlite_only
def test_a_bounce_does_not_move_a_tournaments_end(club):
    members = Members(club, 3)
    mails = members.start("round-robin evoq at-once 1 clock 4d+1d/5d ends 2026-03-10")
    (turn,) = (mail for mail in mails if mail.kind == "turn")
    club.after(days=4, minutes=1)
    before = club.rows("tournaments")[0].ends_at
    bounces(club, turn)
    assert (club.game().is_running, club.rows("tournaments")[0].ends_at) == (True, before)


# Mail that is set aside


def crash(club, monkeypatch, mail, **envelope):
    with monkeypatch.context() as broken:
        broken.setattr(screening, "handle", None)
        club.deliver(mail, **envelope)
    assert club.rows("inbox")[-1].state == "set aside"


@sqlite_only
@pytest.mark.parametrize("crashes", [False, True])
def test_a_reply_to_the_postmaster_holds_no_clock(club, monkeypatch, crashes):
    mail = reply(under_way(club)[0], "Ud1-d3", To=POSTMASTER)
    if crashes:
        crash(club, monkeypatch, mail)
    else:
        club.deliver(mail)
    assert days_until_the_end(club) == 3


@sqlite_only
@pytest.mark.parametrize("writer", ["opponent", "watcher", "another address", "a program", "no key"])
def test_a_mail_that_crashed_holds_no_clock_unless_it_could_be_the_move(club, monkeypatch, writer):
    ada, bo = under_way(club)
    watching = next(mail for mail in club.command(CY, "watch 1") if mail.fen)
    mail = {
        "opponent": reply(bo, "status"),
        "watcher": reply(watching, "status"),
        "another address": reply(ada, "Ud1-d3", From=CY),
        "a program": reply(ada, "I am away", Auto_Submitted="auto-replied"),
        "no key": write(ADA, "Ud1-d3"),
    }[writer]
    crash(club, monkeypatch, mail)
    assert days_until_the_end(club) == 3


@pytest.mark.parametrize("answers_a_digest", [False, True])
def test_a_move_that_crashed_and_is_dropped_costs_no_time(club, monkeypatch, answers_a_digest):
    ada, _ = under_way(club)
    if answers_a_digest:
        club.reply(ada, "digest on")
        (ada,) = club.after(days=1)
    crash(club, monkeypatch, reply(ada, "Ud1-d3"))
    number = club.rows("inbox")[-1].id
    club.reply(ada, "status")
    club.after(days=20)
    club.pbem("mail", "drop", f"in-{number}")
    assert (days_until_the_end(club), given(club)) == (3 - answers_a_digest, ["set aside"])


@sqlite_only
def test_a_clock_runs_again_once_the_move_that_crashed_is_refused(club, monkeypatch):
    crash(club, monkeypatch, reply(under_way(club)[0], "Ud1-d9"))
    club.after(days=20)
    club.pbem("mail", "retry", "--all")
    assert (kinds(club.run()), days_until_the_end(club)) == (["refused"], 3)


@sqlite_only
def test_mail_that_leaves_at_once_leaves_no_history(club):
    under_way(club)
    club.wait(days=31)
    club.worker.erase_old_mail()
    assert [row.revision for row in club.rows("credits")] == [club.game().revision]
