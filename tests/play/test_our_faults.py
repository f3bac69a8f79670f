"""Nobody loses time or a game to a relay, a late bounce, a system clock or a restore."""

import io
from datetime import timedelta

import pytest

from pbem.clock import ForwardClock
from pbem.db import StoreError, backup
from pbem.features.archive import indexing
from pbem.features.archive.tables import DERIVED
from pbem.mail.blame import Blame
from pbem.mail.send.transports import DeliveryError
from pbem.play.clocks.pauses import PauseCause
from pbem.play.queues import outbox
from pbem.play.uptime import Pulse, retire
from tests.support.club import kinds
from tests.support.mailapp import ADA, CY, SERVER, Mail, bounce, reply, write


def under_way(club, options=""):
    """Both have moved, and Ada has 9 days."""
    return club.play(club.start(f"evoq white {options}"), "C@e3", "C@e7")


def runs_out_after(club, **time):
    club.after(**time | {"minutes": -5})
    was_running = club.game().is_running
    club.after(minutes=10)
    return was_running and not club.game().is_running


@pytest.mark.parametrize("blame", [Blame.RELAY, Blame.THIS_MAIL])
def test_a_turn_mail_is_never_given_up_and_its_clock_starts_when_it_leaves(club, blame):
    ada, _ = under_way(club)
    club.relay_fault = DeliveryError("550 quota", blame)
    club.reply(ada, "Ud1-d3")
    for _ in range(12):
        club.after(days=1)
        club.reply(ada, "status")
    club.relay_fault = None
    assert "turn" in kinds(club.after(hours=1))
    assert runs_out_after(club, days=9)


def test_the_site_and_the_metrics_say_that_mail_is_stuck(new_club):
    club = new_club(PBEM_METRICS_TOKEN="t" * 32)

    def warnings():
        metrics = club.site.get("/metrics", headers={"Authorization": f"Bearer {'t' * 32}"}).text
        return "held up since" in club.site.get("/").text, "\npbem_mail_stuck 1" in metrics

    ada, _ = under_way(club)
    club.relay_fault = DeliveryError("535")
    club.reply(ada, "Ud1-d3")
    assert warnings() == (False, False)
    club.after(hours=2)
    assert warnings() == (True, True)
    club.relay_fault = None
    club.after(hours=1)
    assert warnings() == (False, False)


def test_a_refusal_that_is_stuck_stops_the_clock_too(club):
    ada, _ = under_way(club)
    club.after(days=8, hours=12)
    club.relay_fault = DeliveryError("later", Blame.THIS_MAIL)
    club.reply(ada, "Ud1-d9")
    club.after(days=2)
    club.relay_fault = None
    assert kinds(club.after(hours=1)) == ["refused"]
    assert runs_out_after(club, hours=12)


def test_a_turn_mail_that_a_filter_objects_to_is_followed_by_one_without_the_talk(club, monkeypatch):
    def send(sender, recipient, message):
        if b"pills" in message:
            raise DeliveryError("the relay answered", Blame.THIS_MAIL, "Rejected as spam", is_permanent=True)
        club.sent.append(Mail(message))

    ada, _ = under_way(club)
    monkeypatch.setattr(club, "send", send)
    club.reply(ada, "Ud1-d3\nsay pills")
    (bo,) = [mail for _ in range(14) for mail in club.after(hours=1)]
    assert (bo.kind, kinds(club.reply(bo, "Sd8-d6"))) == ("turn", ["turn", "receipt"])


def test_a_turn_mail_that_was_refused_for_its_size_is_tried_again(club):
    ada, _ = under_way(club)
    club.relay_fault = lambda to: to.startswith("bo") and DeliveryError("552", Blame.SIZE)
    club.reply(ada, "Ud1-d3")
    club.relay_fault = None
    assert kinds(club.after(hours=1)) == ["turn"]


def test_one_address_that_the_relay_keeps_refusing_stops_nobody_elses_clock(club):
    ada, _ = under_way(club)
    club.relay_fault = lambda to: to.startswith("cy") and DeliveryError("Relay access denied", Blame.RELAY)
    club.deliver(write(CY, "help"))
    club.wait(minutes=1)
    club.reply(ada, "status")
    for _ in range(9):
        club.after(days=1, minutes=5)
    assert not club.game().is_running


def test_a_mailbox_that_is_gone_stops_no_clock(club):
    ada, _ = under_way(club)
    club.relay_fault = lambda to: to.startswith("bo") and DeliveryError("550 no such user", Blame.RECIPIENT)
    club.reply(ada, "Ud1-d3")
    assert runs_out_after(club, days=9)


def test_a_relay_that_is_down_gets_few_tries_and_then_all_mail_at_once(club):
    tries = []
    club.relay_fault = lambda to: tries.append(to) or DeliveryError("535")
    for number in range(20):
        club.store(write(f"new{number}@example.com", "help"))
    for _ in range(300):
        club.after(seconds=2)
    club.relay_fault = None
    assert (len(tries) < 10, len(club.after(minutes=4))) == (True, 20)


def test_a_mail_that_was_sent_is_not_sent_again_while_the_disk_is_full(club, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    club.store(write(ADA, "help"))
    club.worker.handle_next()
    with monkeypatch.context() as broken:
        broken.setattr(outbox, "record_attempt", full)
        for _ in range(5):
            with pytest.raises(StoreError):
                club.outbox_worker.send_next()
    club.run()
    assert (len(club.sent), club.rows("outbox")[0].state) == (1, "sent")


@pytest.mark.parametrize("status", ["5.7.26", "4.4.1"])
def test_a_late_bounce_of_our_own_making_is_sent_again_with_its_time(club, status):
    _, bo = club.reply(under_way(club)[0], "Ud1-d3")
    for _ in range(3):
        club.after(days=1)
        assert club.deliver(bounce(bo, status), envelope_sender="") == []
        (again,) = club.after(hours=2)
        assert again.key == bo.key
    assert runs_out_after(club, days=9)


@pytest.mark.parametrize("turns", [["C@e3"], ["C@e3", "C@e7", "Ud1-d3"]])
def test_a_game_that_was_lost_before_the_bounce_came_goes_on(club, turns):
    _, bo = club.play(club.start("evoq white clock 1d+0d/1d"), *turns)
    assert kinds(club.after(days=3)) == ["finished"] * 2
    _, again = club.deliver(bounce(bo, "4.4.1"), envelope_sender="")
    assert (again.kind, club.game().rated, club.rows("ratings"), club.rows("results")) == (
        "turn",
        True,
        [],
        [],
    )
    club.reply(club.reply(again, "Sd8-d6")[0], "resign")
    kept = [club.rows(table.name) for table in DERIVED]
    with club.database.write() as db:
        indexing.rebuild(db)
    assert (kept, len(club.rows("ratings"))) == ([club.rows(table.name) for table in DERIVED], 2)


def test_a_bounce_reopens_no_game_that_was_resigned(club):
    _, bo = club.play(club.start(), "C@e3")
    club.reply(bo, "resign")
    assert club.deliver(bounce(bo, "5.7.26"), envelope_sender="") == []


@pytest.mark.parametrize("days", [30, -30])
@pytest.mark.parametrize("beats", [0, 2])
def test_a_system_clock_that_is_wrong_for_a_moment_costs_nothing(club, days, beats):
    true_time, club.clock_in_use = club.now, ForwardClock(lambda: club.now)
    pulse = Pulse(club.database, PauseCause.WORKER, club.clock_in_use)
    ada, _ = under_way(club)
    invitation = club.invite(opponent="cy@example.org")
    pulse.beat()

    club.wait(days=days)
    for _ in range(beats):
        pulse.beat()
    assert kinds(club.reply(ada, "Ud1-d3")) == ["receipt", "turn"]
    assert (club.after(seconds=13), club.worker.erase_old_mail() and days > 0) == ([], False)
    club.now = true_time + timedelta(minutes=1)
    pulse.beat()
    retire(club.database, PauseCause.WORKER, club.now)

    assert sorted(kinds(club.reply(invitation, "accept"))) == ["receipt", "turn"]
    assert runs_out_after(club, days=9)


@pytest.fixture
def restored(club, new_club):
    """A club that lost two turns, with each player's newest mail from before that."""
    mails = under_way(club)
    club.wait(days=8)
    backup.write(club.database, file := io.BytesIO())
    lost = club.play(mails, "Ud1-d3", "Sd8-d6")
    moved = new_club()
    moved.now = club.now + timedelta(days=20)
    moved.pbem("restore", "-", stdin=file.getvalue())
    return moved, lost


def test_a_restore_tells_the_players_and_gives_the_time_back(restored):
    club, _ = restored
    told = club.run()
    assert (kinds(told), ["restored from a backup" in mail.text for mail in told]) == (
        ["turn", "receipt"],
        [True] * 2,
    )
    assert runs_out_after(club, days=9)


@pytest.mark.parametrize(
    "route", [{}, {"To": SERVER}, {"To": SERVER, "In_Reply_To": "<rewritten@relay.example>"}], ids=str
)
def test_a_reply_to_a_lost_mail_is_asked_about(restored, route):
    club, (ada, _) = restored
    first = next(iter(ada.headers["References"].split()))
    older = club.rows("keys")[-4].secret  # Ada's last turn mail before the backup
    club.run()
    (asked,) = club.reply(ada, "Sf1-f2", quote=False, References=f"{first} <{older}@example.org>", **route)
    assert (asked.kind, asked.fen, len(club.turns())) == ("confirm", club.game().fen, 2)
    club.reply(asked, "yes")
    assert club.turns()[2:] == ["Sf1-f2"]


@pytest.mark.parametrize("answer", ["accept", "the same", "decline"])
def test_lost_turns_are_put_back_if_both_agree(restored, answer):
    club, (ada, bo) = restored
    club.run()
    (asked,) = club.reply(ada, "Sf1-f2")
    _, offered = club.reply(asked, "yes")
    assert ("has lost: Ud1-d3 Sd8-d6" in offered.text, len(club.turns())) == (True, 2)
    if answer == "the same":
        offered, answer = club.reply(bo, "What happened?")[0], "yes"
    club.reply(offered, answer)
    assert club.turns()[2:] == ([] if answer == "decline" else ["Ud1-d3", "Sd8-d6"])


def test_a_command_that_needs_no_board_is_kept_in_a_reply_to_a_lost_mail(restored):
    club, (ada, _) = restored
    club.run()
    assert "Command: vacation 10" in club.reply(ada, "vacation 10")[0].text


def test_no_turns_are_put_back_without_a_restore(club):
    ada, _ = under_way(club)
    made_up = ada.quoted().replace("1. C@e3 C@e7", "1. C@e3 C@e7 2. Ud1-d3 Sd8-d6").replace(ada.key, "a" * 26)
    (answer,) = club.deliver(reply(ada, f"Sf1-f2\n\n{made_up}", quote=False, To=SERVER, In_Reply_To=None))
    assert "put back" not in answer.text
