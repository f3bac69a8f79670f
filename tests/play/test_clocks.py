"""Clocks, reminders and vacations, and that nobody loses by our fault."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbem.mail.blame import Blame
from pbem.mail.parse import incoming
from pbem.mail.pipeline import screening
from pbem.mail.receive.imap import ImapPoller
from pbem.mail.send.transports import DeliveryError
from pbem.play.clocks.clocks import Stopwatch
from pbem.play.clocks.pauses import Pause, PauseCause
from pbem.play.queues import backlog
from pbem.play.uptime import Pulse, retire
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, SERVER, reply, write
from tests.support.process import free_port

DAY = 86400


def under_way(club, options=""):
    """Both have moved, and Ada has 9 days."""
    return club.play(club.start(f"evoq white {options}"), "C@e3", "C@e7")


def test_a_turn_costs_its_time_and_gains_up_to_the_cap(club):
    mails = club.start()
    assert "The deadline is Sun, Mar 8, 2026 at 12:00 UTC, in 7 days." in mails[0].text
    club.wait(days=3)
    mails = club.play(mails, "Ud1-d2")
    assert "Ada (White) · 6 days\n" in mails[1].text and "Bo (Black, you) · 7 days\n" in mails[1].text
    club.play(mails, "Sd8-d7", "Ud2-d3", "Sd7-d6", "Ud3-c3", "Sd6-c6", "Uc3-b3", "Sc6-b6")
    assert (club.game().white_seconds, club.game().black_seconds) == (
        pytest.approx(12 * DAY, abs=9),
        14 * DAY,
    )


def test_two_reminders_and_then_a_loss_on_time(club):
    under_way(club)
    assert club.after(days=5, hours=23) == []
    (first,) = club.after(hours=1)
    assert (first.kind, first.to, first.fen) == ("reminder", "ada@example.com", club.game().fen)
    assert first.text.startswith("Still your move against Bo\nEVOQ! game 1 · 3 days left\n")
    assert club.after(days=1) == []
    assert "· 1 day left" in club.after(days=1)[0].text
    assert club.after(hours=23, minutes=59) == []
    ada, bo = club.after(minutes=2)
    assert kinds([ada, bo]) == ["finished"] * 2
    assert b'[Result "0-1"]' in ada.record() and b'[Termination "time forfeit"]' in ada.record()
    assert club.after(days=100) == []


def test_a_reminder_can_be_answered_with_a_turn(club):
    under_way(club)
    (reminder,) = club.after(days=8, hours=1)
    assert kinds(club.reply(reminder, "Ud1-d3")) == ["receipt", "turn"]


def test_a_short_clock_gets_only_the_reminders_that_fit(club):
    club.start("evoq white clock 2d+1d/2d")
    assert [kinds(club.after(hours=13)) for _ in range(3)] == [[], ["reminder"], []]


def test_with_no_clock_there_are_four_weekly_reminders_and_no_loss(club):
    ada, bo = under_way(club, "clock none")
    assert [len(club.after(days=7)) for _ in range(7)] == [1, 1, 1, 1, 0, 0, 0]
    assert "no win to claim" in club.reply(bo, "claim")[0].text
    assert kinds(club.reply(ada, "Ud1-d3")) == ["receipt", "turn"]


@pytest.mark.parametrize("options", ["", "soft", "clock none"])
@pytest.mark.parametrize("turns", [[], ["C@e3"]])
def test_a_game_in_which_a_side_never_moves_is_cancelled(club, options, turns):
    club.play(club.start(f"evoq white {options}"), *turns)
    assert kinds(club.after(days=36)) == ["finished"] * 2
    assert (club.game().status, club.game().rated, club.rows("ratings")) == ("cancelled", False, [])


def test_a_soft_clock_loses_only_on_a_claim(club):
    ada, bo = under_way(club, "soft")
    assert "has not run out" in club.reply(bo, "claim")[0].text
    assert kinds(club.after(days=10)) == ["reminder", "receipt"]
    assert club.after(days=50) == []
    assert "your own turn" in club.reply(ada, "claim")[0].text
    assert kinds(club.reply(bo, "claim")) == ["finished"] * 2
    assert (club.game().result, club.game().termination) == ("0-1", "time forfeit")


def test_a_late_turn_on_a_soft_clock_stands_before_a_claim(club):
    ada, bo = under_way(club, "soft")
    club.after(days=20)
    club.store(reply(ada, "Ud1-d3"))
    club.reply(bo, "claim")
    assert (club.game().is_running, club.game().white_seconds) == (True, 2 * DAY)


def test_a_turn_counts_from_its_arrival(club):
    ada, _ = under_way(club)
    club.wait(days=8)
    club.store(reply(ada, "Ud1-d3"))
    club.wait(days=30)
    assert club.timers.run_next() and club.game().is_running
    assert kinds(club.run()) == ["receipt", "turn"]
    assert club.game().white_seconds == pytest.approx(3 * DAY, abs=9)
    assert club.after(days=5) == []


def test_a_turn_that_arrives_too_late_does_not_count_even_before_the_timer_has_run(club):
    ada, _ = under_way(club)
    club.wait(days=10)
    assert sorted(kinds(club.reply(ada, "Ud1-d3"))) == ["finished", "finished", "refused"]
    assert (club.game().result, len(club.turns())) == ("0-1", 2)


@pytest.mark.parametrize("crashing", [(screening, "handle"), (incoming, "parse")])
@pytest.mark.parametrize(("text", "kind"), [("Ud1-d3", "receipt"), ("Ud1-d9", "refused")])
def test_a_mail_that_is_set_aside_holds_the_clock(club, monkeypatch, crashing, text, kind):
    ada, _ = under_way(club)
    with monkeypatch.context() as broken:
        broken.setattr(*crashing, None)
        club.reply(ada, text, To="play@example.org", In_Reply_To=None, References=None)
    assert club.after(days=30) == []
    with club.database.write() as db:
        backlog.retry(db, backlog.items(db, ["set aside"], 1)[0], club.now)
    assert club.run()[0].kind == kind
    club.after(days=8)
    assert club.game().is_running


@pytest.mark.parametrize("part", [PauseCause.WORKER, PauseCause.LISTENER, PauseCause.IMAP])
def test_the_time_in_which_a_part_was_down_is_given_back(club, part):
    under_way(club)
    club.wait(days=1)
    Pulse(club.database, part, club.clock).beat()
    assert club.after(days=20) == []
    Pulse(club.database, part, club.clock).beat()
    retire(club.database, part, club.now)
    assert kinds(club.after(days=7, hours=23)) == ["reminder"]
    assert kinds(club.after(hours=2)) == ["finished"] * 2


def test_a_part_that_keeps_beating_gives_no_time_back(club):
    under_way(club, "clock 1m+0d/1m")
    pulse = Pulse(club.database, PauseCause.LISTENER, club.clock)
    for _ in range(9):
        pulse.beat()
        club.after(seconds=10)
    assert club.game().result == "0-1"


def test_no_clock_runs_out_before_the_mailbox_has_been_looked_at(club):
    under_way(club, "clock 30m+0d/30m")
    pulse = Pulse(club.database, PauseCause.IMAP, club.clock, every_seconds=3600)
    pulse.beat()
    assert club.after(minutes=59) == []
    pulse.beat()
    assert kinds(club.after(minutes=1)) == ["finished"] * 2


@pytest.mark.parametrize("blame", [Blame.RELAY, Blame.THIS_MAIL])
def test_the_time_in_which_the_relay_took_no_mail_is_given_back(club, blame):
    ada, _ = under_way(club)
    club.relay_fault = DeliveryError("down", blame)
    club.reply(ada, "Ud1-d3")
    club.after(days=4)
    club.relay_fault = None
    club.after(hours=1)
    assert kinds(club.after(days=8, hours=23)) == ["reminder"]
    assert kinds(club.after(hours=2)) == ["finished"] * 2


def test_a_turn_mail_that_cannot_be_drawn_stops_its_readers_clock(club, monkeypatch):
    ada, _ = under_way(club)
    with monkeypatch.context() as broken:
        broken.setattr("notation.to_png", None)
        assert club.reply(ada, "Ud1-d3") == []
    assert club.after(days=50) == []


def test_mail_that_is_put_off_for_someone_else_stops_no_clock(club):
    _, bo = under_way(club)
    club.relay_fault = DeliveryError("later", Blame.THIS_MAIL)
    club.reply(bo, "status")
    club.after(days=4)
    club.relay_fault = None
    club.after(days=5, hours=1)
    assert club.game().result == "0-1"


def test_a_vacation_stops_the_clock_and_tells_the_opponent(club):
    ada, _ = under_way(club)
    answer, bo = club.reply(ada, "vacation 20")
    assert "10 days of vacation left" in answer.text
    assert (bo.kind, "Ada is on vacation until Sat, Mar 21, 2026" in bo.text) == ("receipt", True)
    assert club.after(days=25) == []
    assert kinds(club.after(days=3, hours=23)) == ["reminder"]
    assert kinds(club.after(hours=2)) == ["finished"] * 2


def test_a_turn_ends_a_vacation_in_every_game(club):
    ada, _ = under_way(club)
    club.start()
    club.reply(ada, "vacation 30")
    assert club.after(days=9, hours=1) == []
    told = [mail for mail in club.reply(ada, "Ud1-d3") if "Ada is back from vacation" in mail.text]
    assert [mail.message["X-PBEM-Game"] for mail in told if mail.to == "bo@example.net"] == ["1", "2"]
    club.after(days=7, hours=1)
    assert club.game(2).status == "cancelled"
    assert "You have 20 days of this year's" in club.deliver(write(ADA, "vacation 21"))[0].text


def test_thirty_days_a_year(club):
    (answer,) = club.command(BO, "vacation 30 days")
    club.wait(days=31)
    assert "You have 0 days" in club.reply(answer, "vacation 1")[0].text
    assert "not on vacation" in club.reply(answer, "vacation off")[0].text
    club.wait(days=300)
    assert kinds(club.reply(answer, "vacation 30") + club.reply(answer, "vacation off")) == ["info"] * 2


def test_stop_and_games_give_the_deadlines(club):
    ada, _ = under_way(club)
    for text in ("games", "stop"):
        assert (
            "Your move against Bo, in EVOQ! · The deadline is Tue, Mar 10, 2026 at 12:00 UTC,"
            in club.reply(ada, text)[-1].text
        )


@pytest.mark.parametrize("clock", ["0d+1d/2d", "7d+2d/5d", "1d+9d/5d", "7d+2d/999d", "7+2/14", "7d"])
def test_a_bad_clock_is_refused(club, clock):
    assert kinds(club.deliver(write(ADA, f"challenge bo@example.net evoq clock {clock}"))) == ["refused"]


@given(st.lists(st.tuples(st.integers(-5, 30), st.integers(0, 10)), max_size=5), st.integers(1, 40))
def test_pauses_that_overlap_count_once(spans, hours):
    def at(hour):
        return datetime(2026, 1, 2, tzinfo=UTC) + timedelta(hours=hour)

    watch = Stopwatch(at(0), [Pause(0, "", at(start), at(start + n)) for start, n in sorted(spans)], at(0))
    running = [hour for hour in range(200) if not any(start <= hour < start + n for start, n in spans)]
    assert watch.spent_by(at(hours)) == timedelta(hours=sum(hour < hours for hour in running))
    assert watch.when_spent(timedelta(hours=hours)) == at(running[hours - 1] + 1)


def test_a_vacation_that_came_in_time_by_another_games_mail_counts(club):
    under_way(club)
    other, _ = club.start("evoq white clock none")
    club.after(days=8, hours=23)
    club.store(reply(other, "vacation 7"))
    club.wait(hours=2)
    assert club.timers.run_next()
    club.after(days=6)
    assert club.game().is_running


def test_the_confirm_mail_for_a_turn_gives_the_deadline(club):
    under_way(club)
    assert "The deadline is Tue, Mar 10, 2026" in club.deliver(write(ADA, "Ud1-d3"))[0].text


def test_a_mailbox_that_cannot_be_reached_stops_the_clocks(club):
    under_way(club)
    ImapPoller(club.database, f"imap://a:b@127.0.0.1:{free_port()}", SERVER, club.clock, lambda: None).poll()
    club.after(days=20)
    retire(club.database, PauseCause.IMAP, club.now)
    assert kinds(club.after(days=8, hours=23)) == ["reminder"]


@pytest.mark.sqlite_only
def test_a_real_server_shows_that_it_is_up_and_keeps_the_clocks(club, launch, relay):
    club.now = datetime.now(UTC) - timedelta(days=8)
    under_way(club)
    launch("pbem", "serve", PBEM_DATA=str(club.settings.data), PBEM_RELAY=relay.url).expect("Mail out")
    assert kinds(relay.take(1)) == ["reminder"]
    assert {row.cause for row in club.rows("pauses")} == {"worker", "listener"}


@pytest.mark.parametrize("opponent_moves", [False, True])
def test_a_turn_that_is_undone_loses_its_gain(club, opponent_moves):
    mails = club.start()
    for _ in range(3):
        ada, _ = club.play(mails, *["C@e3", "C@e7"][: 1 + opponent_moves])
        mails = club.reply(club.reply(ada, "undo")[1], "accept")
    game = club.game()
    assert (game.ply, game.white_seconds, game.black_seconds) == (0, *[pytest.approx(7 * DAY, abs=30)] * 2)


def test_only_the_gain_that_the_cap_allowed_is_taken_back(club):
    ada, _ = club.play(club.start("evoq white clock 7d+2d/8d"), "C@e3")
    club.reply(club.reply(ada, "undo")[1], "accept")
    assert club.game().white_seconds == pytest.approx(7 * DAY, abs=9)


def test_a_reverted_turn_loses_its_gain(club):
    mails = club.play(club.start("evoq white clock 1d+1d/30d"), "Ud1-d2", "Sd8-d7", "Ud2-d1", "Sd7-d8")
    before = club.game().white_seconds
    club.play(mails, "Ud1-d2", "revert")
    assert club.game().white_seconds == pytest.approx(before, abs=9)


def test_an_undo_never_loses_the_game_for_someone_who_has_spent_the_gain(club):
    ada, _ = under_way(club)
    club.after(days=8, hours=12)
    club.reply(club.reply(ada, "undo")[1], "accept")
    assert club.game().white_seconds == pytest.approx(DAY / 2, abs=9)
