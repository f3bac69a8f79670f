"""What `PBEM_CONTACT` gets: the postmaster's mail, and the server's alarms."""

from datetime import timedelta

import pytest

from pbem.features.club import alarms as club_alarms
from pbem.mail.blame import Blame
from pbem.mail.pipeline import worker
from pbem.mail.send.transports import DeliveryError, RelayTransport
from pbem.play import jobs
from pbem.play.clocks import pauses
from pbem.play.clocks.pauses import PauseCause
from pbem.settings import SettingsError, load_settings
from tests.mail.test_imap import poll
from tests.support.club import kinds
from tests.support.mailapp import ADA, CY, SERVER, reply, write

CONTACT, POSTMASTER = "ada@example.com", "postmaster@example.org"


@pytest.fixture
def club(new_club):
    club = new_club(PBEM_CONTACT=CONTACT, PBEM_NAME='Ō, "Club"')
    club.monitor = club_alarms.Monitor(club.database, CONTACT, club.clock)
    return club


def alarms(club, **duration):
    club.wait(**duration)
    club.monitor.check()
    return [mail.message["Subject"].partition("] ")[2] for mail in club.run() if mail.headers["X-Loop"]]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PBEM_CONTACT", "nobody"),
        ("PBEM_CONTACT", "a@example.org, b@example.org"),
        ("PBEM_CONTACT", "Play+x@localhost"),
        ("PBEM_CONTACT", "postmaster@localhost"),
        ("PBEM_NAME", "a\x1bb"),
        ("PBEM_NAME", "x" * 81),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=name):
        load_settings()


def test_the_postmasters_mail_goes_to_the_contact_alone_once_and_is_not_obeyed(club):
    subject = "=?utf-8?q?=3D=3Futf-8=3Fq=3F=3D0ABcc:_x@example.org=3F=3D?="
    mail = write(CY, "seek evoq\n<b>苦情</b>", To=POSTMASTER, Cc="bo@example.net")
    raw = f"Subject: {subject}\r\n".encode() + mail.as_bytes()
    (passed,) = club.deliver(raw, recipient=POSTMASTER)
    assert (passed.to, passed.headers["Reply-To"], passed.headers["Bcc"]) == (CONTACT, "cy@example.org", None)
    assert "> <b>苦情</b>" in passed.text and "<b>" not in passed.html
    assert passed.message["From"].addresses[0].display_name == 'Ō, "Club"'
    assert (club.deliver(raw, recipient=POSTMASTER), club.rows("players")) == ([], [])
    assert "No mail is waiting" in club.pbem("mail", "list").output


@pytest.mark.sqlite_only
def test_it_carries_no_key_and_reaches_a_contact_who_has_stopped_their_games_mail(club):
    ada, bo = club.start()
    club.reply(ada, "stop")
    (passed,) = club.deliver(reply(bo, "Help!", To=POSTMASTER))
    assert not any(row.secret in passed.text + str(passed.headers.items()) for row in club.rows("keys"))


@pytest.mark.sqlite_only
def test_a_move_with_a_copy_to_the_postmaster_is_still_played(club):
    move = reply(club.start()[0], "C@e3")
    assert kinds(club.deliver(move, recipient=POSTMASTER)) == ["info"]
    assert kinds(club.deliver(move)) == ["receipt", "turn"]


@pytest.mark.sqlite_only
def test_loops_and_spam_are_not_passed_on(club):
    (passed,) = club.deliver(write(CY, "Hello", To=POSTMASTER))
    for mail in (
        passed.raw,
        b"From: MAILER-DAEMON@example.com\r\nSubject: Returned\r\n\r\n" + passed.raw,
        write(ADA, "I am away", Auto_Submitted="auto-replied"),
        write(CY, "pills", X_Spam_Flag="YES"),
    ):
        assert club.deliver(mail, recipient=POSTMASTER) == []


@pytest.mark.sqlite_only
def test_a_flood_is_kept_for_the_operator_with_one_alarm(club):
    for number in range(25):
        club.store(write(f"a{number}@example.net", "Hello", To=POSTMASTER))
    assert len(club.run()) == 20
    assert (alarms(club), alarms(club, days=2)) == (["Mail to postmaster waits"], [])
    club.pbem("mail", "retry", "--all")
    assert len(club.run()) == 5


def test_each_set_aside_mail_is_told_of_once_and_at_most_daily(club, monkeypatch):
    def crash():
        with monkeypatch.context() as broken:
            broken.setattr(worker, "screening", None)
            club.deliver(write(CY, "help"))

    assert alarms(club) == []
    crash()
    assert alarms(club) == ["Mail is set aside"]
    crash()
    assert (alarms(club, hours=23), alarms(club, hours=1)) == ([], ["Mail is set aside"])
    assert "in-1, in-2" in club.sent[-1].text
    club.pbem("mail", "drop", "in-2")
    club.monitor = club_alarms.Monitor(club.database, CONTACT, club.clock)
    assert alarms(club, days=9) == []


@pytest.mark.sqlite_only
def test_a_job_is_told_of_when_it_has_failed_for_good(club):
    with club.database.write() as db:
        jobs.schedule(db, "clock", 99, club.now)  # there is no such game
    assert [alarms(club, hours=1) for _ in range(3)] == [[]] * 3
    assert [each for _ in range(20) for each in alarms(club, hours=2)] == ["Jobs have failed"]
    assert "clock-99" in club.sent[-1].text


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("part", "cause"),
    [(PauseCause.IMAP, "The mailbox cannot be read"), (PauseCause.LISTENER, "No listener is running")],
)
def test_each_outage_is_told_of_once_and_a_restart_is_none(club, part, cause):
    def show_life():
        with club.database.write() as db:
            pauses.show_life(db, part, club.now, timedelta(minutes=1))

    for _ in range(2):
        show_life()
        assert [alarms(club, minutes=59), alarms(club, minutes=1), alarms(club, days=3)] == [[], [cause], []]
    show_life()
    assert alarms(club) == []
    club.wait(days=2)
    club.monitor = club_alarms.Monitor(club.database, CONTACT, club.clock)
    assert alarms(club, seconds=5) == []


@pytest.mark.sqlite_only
def test_a_dead_relay_leaves_one_alarm_for_when_it_is_back(club):
    club.relay_fault = DeliveryError("down")
    club.deliver(write(CY, "help"))
    assert [alarms(club, hours=5) for _ in range(12)] == [[]] * 12
    club.relay_fault = None
    assert (alarms(club, hours=1), alarms(club, days=2)) == (["Mail is stuck"], [])


@pytest.mark.parametrize(("blame", "told"), [(Blame.SIZE, ["Mail could not be sent"]), (Blame.RECIPIENT, [])])
def test_failed_mail_is_an_alarm_unless_its_address_is_to_blame(club, blame, told):
    club.relay_fault = lambda to: to != CONTACT and DeliveryError("refused", blame)
    club.deliver(write(CY, "help"))
    assert alarms(club) == told


@pytest.mark.sqlite_only
def test_the_postmasters_mail_is_known_in_an_imap_mailbox(club, mailbox):
    mailbox.send(write(CY, "help", To=POSTMASTER), msg_time=club.now)
    poll(club, mailbox.url)
    assert [mail.to for mail in club.run()] == [CONTACT]


@pytest.mark.sqlite_only
def test_a_running_server_raises_the_alarm(launch, relay):
    server = launch("pbem", "serve", PBEM_RELAY=relay.url, PBEM_CONTACT=CONTACT)
    server.send(write(None, "help", Sender="cy@example.org"))  # it is set aside, for want of a From
    (alarm,) = relay.take(1)
    assert (alarm.to, "set aside: in-1" in alarm.text) == (CONTACT, True)


@pytest.mark.parametrize(("answer", "is_permanent"), [("554 5.7.1 Spam", True), ("451 5 minutes", False)])
def test_a_refusal_knows_whether_it_is_permanent(relay, answer, is_permanent):
    relay.refusals[CONTACT] = answer
    transport = RelayTransport(relay.url, "example.org")
    with pytest.raises(DeliveryError) as refusal:
        transport.send(SERVER, CONTACT, b"Hello")
    transport.rest()
    assert refusal.value.is_permanent is is_permanent
